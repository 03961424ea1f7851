import static jdk.incubator.vector.VectorOperators.*;

import java.util.List;
import jdk.incubator.vector.*;

/** The preferred shape of the Vector API, and the functions for which the JDK looks in its native library. */
public class VectorShapes {
    public static void main(String[] arguments) {
        int bits = VectorShape.preferredShape().vectorBitSize();
        System.out.println("at least 128 bits: " + (bits >= 128));
        for (Class<?> type : List.of(byte.class, short.class, int.class, long.class, float.class, double.class))
            System.out.println(type + " fills it: " + (VectorSpecies.ofLargestShape(type).vectorBitSize() == bits));
        for (var species : List.of(DoubleVector.SPECIES_64, DoubleVector.SPECIES_PREFERRED, DoubleVector.SPECIES_512)) {
            DoubleVector half = DoubleVector.broadcast(species, 0.5);
            System.out.printf("%.9f %.9f %.9f%n", half.lanewise(SIN).lane(0), half.lanewise(LOG).reduceLanes(MAX),
                half.lanewise(HYPOT, half).lane(species.length() - 1));
        }
    }
}
