public class Report implements Runnable {
    @Override
    public void run() {
        System.out.println("the report starts");
        System.out.println("the total is " + Sums.upTo(100));
    }
}
