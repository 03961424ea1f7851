import static jdk.incubator.vector.VectorOperators.*;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.function.LongSupplier;
import jdk.incubator.vector.*;

/** Typical loops of the Vector API make no object for each iteration, once they are optimized. */
public class VectorKernels {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_256, FEW_BYTES = ByteVector.SPECIES_64;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    static final IntVector START = IntVector.broadcast(INTS, 3);
    static final VectorShuffle<Integer> BACKWARD = VectorShuffle.fromOp(INTS, lane -> 7 - lane);
    static final int LENGTH = 1024;
    static final int[] ints = new int[LENGTH], results = new int[LENGTH];
    static final byte[] bytes = new byte[LENGTH];
    static final float[] floats = new float[LENGTH];

    static long dot() {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < LENGTH; i += FLOATS.length()) sum = FloatVector.fromArray(FLOATS, floats, i).fma(FloatVector.fromArray(FLOATS, floats, 0), sum);
        return (long) sum.reduceLanes(ADD);
    }

    static long widen() {
        IntVector sum = START;
        for (int i = 0; i < LENGTH; i += FEW_BYTES.length()) sum = sum.add(ByteVector.fromArray(FEW_BYTES, bytes, i).convertShape(B2I, INTS, 0));
        return sum.reduceLanes(ADD);
    }

    static long count() {
        long count = 0;
        for (int i = 0; i < LENGTH; i += BYTES.length()) {
            ByteVector chunk = ByteVector.fromArray(BYTES, bytes, i);
            count += chunk.lt((byte) 9).and(chunk.eq((byte) 0).not()).trueCount();
        }
        return count;
    }

    static long reverseAndClamp() {
        for (int i = 0; i < LENGTH; i += INTS.length()) {
            IntVector lanes = IntVector.fromArray(INTS, ints, i).rearrange(BACKWARD);
            lanes.blend(500, lanes.compare(GT, 500)).lanewise(LSHL, 1).intoArray(results, i);
        }
        return results[5] + results[LENGTH - 1];
    }

    static void check(String name, LongSupplier kernel) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (int call = 0; call < 300; call++) kernel.getAsLong();
        long before = threads.getCurrentThreadAllocatedBytes(), result = 0;
        for (int call = 0; call < 1000; call++) result += kernel.getAsLong();
        long bytesPerCall = (threads.getCurrentThreadAllocatedBytes() - before) / 1000;
        // Without such vectors, the API's own code runs.
        boolean isAsExpected = bytesPerCall < 200 || IntVector.SPECIES_PREFERRED.vectorBitSize() < 256;
        System.out.println(name + " " + result + (isAsExpected ? "" : " makes " + bytesPerCall + " bytes"));
    }

    public static void main(String[] arguments) {
        Arrays.setAll(ints, i -> i * 37 % 1000);
        for (int i = 0; i < LENGTH; i++) floats[i] = bytes[i] = (byte) (ints[i] % 50);
        check("dot", VectorKernels::dot);
        check("widen", VectorKernels::widen);
        check("count", VectorKernels::count);
        check("reverse and clamp", VectorKernels::reverseAndClamp);
    }
}
