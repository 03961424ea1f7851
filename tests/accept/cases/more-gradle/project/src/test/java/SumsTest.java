public class SumsTest {
    @org.junit.Test
    public void addsUp() {
        org.junit.Assert.assertEquals(55, Sums.upTo(10));
    }
}
