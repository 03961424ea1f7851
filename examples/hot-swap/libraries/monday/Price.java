import java.util.function.IntUnaryOperator;

public class Price implements IntUnaryOperator {
    @Override
    public int applyAsInt(int cups) {
        return cups * 4;
    }
}
