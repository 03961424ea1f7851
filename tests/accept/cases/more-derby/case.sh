# Derby: queries compiled to old-style class files, on a database that is written, closed and opened again.
ij() { java -cp /usr/share/java/derby.jar:/usr/share/java/derbytools.jar org.apache.derby.tools.ij; }
ij <"$CASE/fill.sql"
echo "connect 'jdbc:derby:db'; select count(*), sum(amount) from sale;" | ij
