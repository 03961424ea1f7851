ulimit -c 0
run() { "$CLASSES/$1" "$JAVA_HOME/lib/server/libjvm.so" "$2" -Djava.class.path="$CLASSES" "${@:3}"; }
echo "a host that has taken the first gigabyte"
run host-large threads
echo "a host with large thread-local variables"
run host-tls threads -XX:+AdjustStackSizeForTLS
echo "libjsig from the VM's own folder"
LD_PRELOAD=$JAVA_HOME/lib/server/libjsig.so run host threads 2>&1
run host bus
echo "mlockall, with a large heap that is not used"
run host resident -Xms16m -Xmx2g
