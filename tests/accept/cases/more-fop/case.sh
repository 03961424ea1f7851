# Saxon turns a stylesheet into XSL-FO, and FOP lays that out and paints it with Java 2D and Batik.
java -cp /usr/share/java/Saxon-HE.jar net.sf.saxon.Transform -it:main -xsl:"$CASE/primes.xsl" -o:primes.fo
sha256sum <primes.fo
export HOME=$PWD JAVA_ARGS="-Djava.awt.headless=true -Duser.home=$PWD"
fop -q primes.fo -txt primes.txt && tr -s ' \r\n' ' ' <primes.txt | head -c 300 && echo
fop -q primes.fo -pdf primes.pdf && grep -ac '/Type /Page$' primes.pdf
fop -q primes.fo -png primes.png && head -c 4 primes.png | tail -c 3 && echo
