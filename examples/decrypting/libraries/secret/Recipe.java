public class Recipe {
    @Override
    public String toString() {
        return "15 g of coffee, 250 g of water, four minutes";
    }
}
