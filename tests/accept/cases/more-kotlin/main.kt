data class Point(val x: Int, val y: Int) {
    operator fun plus(other: Point) = Point(x + other.x, y + other.y)
}

fun main() {
    val walk = sequence {
        var at = Point(0, 1)
        while (true) {
            yield(at)
            at += Point(at.y, at.x)
        }
    }
    println(walk.take(6).groupBy { it.x % 3 })
}
