# A Netty client, with pooled direct buffers and Unsafe, calls a Jetty server over the loopback interface.
java -cp "$CLASSES:$(cat "$CLASSES/path")" Main
