# The Kotlin compiler, with IntelliJ's platform inside it, and a program that uses coroutines.
kotlinc -nowarn "$CASE/main.kt" -d classes && kotlin -cp classes MainKt
