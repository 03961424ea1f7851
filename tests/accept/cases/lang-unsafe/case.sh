java --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED -cp "$CLASSES" Main
