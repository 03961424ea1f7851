set -e
javac -g -nowarn -XDignore.symbol.file -d "$CLASSES" "$CASE"/*.java
host() { gcc -pthread -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" "$CASE/host.c" "$@" -ldl; }
host -o "$CLASSES/host"
host -no-pie -DLARGE -o "$CLASSES/host-large"
echo '__thread char large_thread_local[2 << 20];' | host -x c - -o "$CLASSES/host-tls"
