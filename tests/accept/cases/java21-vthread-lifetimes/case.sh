java -Xmx48m -Djdk.trackAllThreads=false -cp "$CLASSES" Main
