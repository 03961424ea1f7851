javac --add-exports java.base/jdk.internal.vm=ALL-UNNAMED -d "$CLASSES" "$CASE"/*.java
