import java.util.ArrayList;
import java.util.List;

/** A ray tracer: small immutable vectors, floating point, and results that are often null. */
public class Main extends Bench {
    record Vec(double x, double y, double z) {
        Vec plus(Vec o) { return new Vec(x + o.x, y + o.y, z + o.z); }
        Vec minus(Vec o) { return new Vec(x - o.x, y - o.y, z - o.z); }
        Vec times(double f) { return new Vec(x * f, y * f, z * f); }
        double dot(Vec o) { return x * o.x + y * o.y + z * o.z; }
        Vec unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Ray(Vec from, Vec toward) {}

    record Hit(double distance, Vec normal, Solid solid) {}

    interface Solid {
        Hit hit(Ray ray);
        Vec colour(Vec at);
    }

    record Ball(Vec centre, double radius, Vec tint) implements Solid {
        public Hit hit(Ray ray) {
            Vec offset = centre.minus(ray.from);
            double along = offset.dot(ray.toward), square = radius * radius - offset.dot(offset) + along * along;
            if (along < 0 || square < 0) return null;
            double distance = along - Math.sqrt(square);
            return distance < 1e-6 ? null : new Hit(distance, ray.from.plus(ray.toward.times(distance)).minus(centre).unit(), this);
        }

        public Vec colour(Vec at) { return tint; }
    }

    record Floor(double height) implements Solid {
        public Hit hit(Ray ray) {
            double distance = (height - ray.from.y) / ray.toward.y;
            return distance > 1e-6 ? new Hit(distance, new Vec(0, 1, 0), this) : null;
        }

        public Vec colour(Vec at) { return (Math.round(at.x) + (long) Math.floor(at.z)) % 2 == 0 ? new Vec(1, 1, 1) : new Vec(0.1, 0.1, 0.1); }
    }

    private static final Vec LIGHT = new Vec(1, 3, -2).unit();
    private final List<Solid> scene = new ArrayList<>();

    Main() {
        Dice dice = new Dice(11);
        scene.add(new Floor(-1));
        for (int i = 0; i < 20; i++) {
            Vec centre = new Vec(dice.fraction() * 8 - 4, dice.fraction() * 3 - 0.5, dice.fraction() * 6 + 4);
            scene.add(new Ball(centre, 0.3 + dice.fraction() / 2, new Vec(dice.fraction(), dice.fraction(), dice.fraction())));
        }
    }

    private Hit nearest(Ray ray) {
        Hit best = null;
        for (Solid solid : scene) {
            Hit hit = solid.hit(ray);
            if (hit != null && (best == null || hit.distance < best.distance)) best = hit;
        }
        return best;
    }

    private Vec trace(Ray ray, int depth) {
        Hit hit = nearest(ray);
        if (hit == null) return new Vec(0.4, 0.6, Math.min(1, 0.8 + Math.abs(ray.toward.y)));
        Vec at = ray.from.plus(ray.toward.times(hit.distance));
        double light = nearest(new Ray(at, LIGHT)) != null ? 0.1 : Math.max(0.1, hit.normal.dot(LIGHT));
        Vec colour = hit.solid.colour(at).times(light);
        if (depth == 0) return colour;
        return colour.plus(trace(new Ray(at, ray.toward.minus(hit.normal.times(2 * ray.toward.dot(hit.normal)))), depth - 1).times(0.4));
    }

    @Override
    long iterate() {
        int side = size(300, 60);
        long checksum = 0;
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                Vec colour = trace(new Ray(new Vec(0, 0, 0), new Vec((double) x / side - 0.5, 0.5 - (double) y / side, 1).unit()), 3);
                checksum = mix(checksum, Math.round(colour.x * 255) << 16 | Math.round(colour.y * 255) << 8 | Math.round(colour.z * 255));
            }
        }
        return checksum;
    }

    public static void main(String[] args) throws Exception {
        new Main().peak(25, 21);
    }
}
