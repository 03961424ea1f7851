# The Scala compiler, and a program of its making with traits, pattern matching, futures and parallel collections.
scalac -nobootcp -d . "$CASE/Main.scala" && scala -nobootcp -nc -cp . Main
