import scala.concurrent._
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._

sealed trait Expr
case class Num(value: BigInt) extends Expr
case class Add(left: Expr, right: Expr) extends Expr
case class Mul(left: Expr, right: Expr) extends Expr

object Main extends App {
  def eval(e: Expr): BigInt = e match {
    case Num(value) => value
    case Add(left, right) => eval(left) + eval(right)
    case Mul(left, right) => eval(left) * eval(right)
  }
  lazy val fibs: Stream[BigInt] = BigInt(0) #:: BigInt(1) #:: fibs.zip(fibs.tail).map(p => p._1 + p._2)
  println(eval((1 to 30).map(n => Num(n): Expr).reduce((a, b) => Add(Mul(a, b), Num(1)))))
  println(fibs(200))
  println((1 to 100000).par.map(_.toLong).filter(_ % 3 == 0).sum)
  println(Await.result(Future.traverse((1 to 50).toList)(n => Future(n * n)), 5.minutes).sum)
  val duck: { def length(): Int } = "structural"
  println(duck.length())
}
