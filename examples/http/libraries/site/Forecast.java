public class Forecast implements Runnable {
    @Override
    public void run() {
        System.out.println("client: the forecast starts");
        System.out.println("client: it will be " + Thermometer.read() + " degrees");
    }
}

class Thermometer {
    static int read() {
        return 24;
    }
}
