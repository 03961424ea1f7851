javac -encoding UTF-8 -g -nowarn --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED -d "$CLASSES" "$CASE"/*.java
