printf '/usr/share/java/%s.jar:' netty-{buffer,codec,codec-http,common,handler,resolver,transport} jctools-core \
  jetty9-{http,io,server,util} servlet-api >"$CLASSES/path"
javac -cp "$(cat "$CLASSES/path")" -d "$CLASSES" "$CASE/Main.java"
