// Has Spark save (name, value) pairs with saveAsObjectFile and saveAsTextFile, and SequenceFiles with JavaSerialization.
import java.{time => jt, util => ju}
import org.apache.hadoop.io.Text
import org.apache.hadoop.mapred.SequenceFileOutputFormat
import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema
import org.apache.spark.sql.types.StructType
import scala.collection.{immutable, mutable}

case class Person(age: Int, name: String, tags: List[String])
case object Marker
class Link(var next: Link) extends Serializable
class Base(val id: Int) extends Serializable
class Derived(val label: String) extends Base(7) {
  private def writeObject(out: java.io.ObjectOutputStream): Unit = {
    out.defaultWriteObject()
    out.writeShort(258)
    out.writeObject("extra")
  }
}

object ObjectFiles {
  def filled[M <: ju.Map[String, Int]](m: M): M = { m.put("a", 1); m.put("b", 2); m }
  val letters = ju.Arrays.asList("a", "b")
  val shared = List(1, 2)

  // Values whose toString shows their contents.
  val printable: Seq[(String, Any)] = Seq(
    "null" -> null, "boolean" -> true, "byte" -> (-3).toByte, "short" -> 300.toShort, "char" -> '\u4e2d',
    "long" -> (1L << 40), "float" -> 0.1f, "double" -> 1e10, "string" -> "caf\u00e9 \ud83d\ude00",
    "BigInteger" -> new java.math.BigInteger("-123456789012345678901234567890"),
    "BigDecimal" -> new java.math.BigDecimal("-1.50"), "BigDecimal small" -> new java.math.BigDecimal("1.2E-9"),
    "BigInt" -> BigInt(5), "BigInt large" -> BigInt(2).pow(70), "scala BigDecimal" -> BigDecimal("12.340"),
    "sql Date" -> java.sql.Date.valueOf("2020-02-29"), "sql Timestamp" -> java.sql.Timestamp.valueOf("1969-12-31 23:59:58.123456789"),
    "Instant" -> jt.Instant.parse("2020-01-02T03:04:05.120Z"), "LocalDate" -> jt.LocalDate.of(1999, 12, 31),
    "LocalTime" -> jt.LocalTime.of(13, 0), "LocalDateTime" -> jt.LocalDateTime.of(2020, 1, 2, 3, 4, 5, 6000),
    "OffsetDateTime" -> jt.OffsetDateTime.parse("2020-01-02T03:04+05:30"), "OffsetTime" -> jt.OffsetTime.parse("03:04:05-00:20"),
    "ZonedDateTime" -> jt.ZonedDateTime.parse("2020-07-02T03:04:05+02:00[Europe/Paris]"),
    "UUID" -> ju.UUID.fromString("123e4567-e89b-12d3-a456-426614174000"), "enum" -> jt.DayOfWeek.MONDAY,
    "Tuple1" -> Tuple1(1), "Tuple2" -> (1, 2.5), "Tuple2 char" -> ('c', true), "Tuple3" -> (1, "a", (2L, 3L)),
    "Tuple11" -> (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11),
    "Some" -> Some(1), "None" -> None, "Some Some" -> Some(Some(Vector("x"))), "Some None" -> Some(None),
    "case class" -> Person(30, "Ann", List("x", "y")), "case object" -> Marker, "Left" -> Left(1),
    "List" -> List(1, 2, 3), "Nil" -> Nil, "shared" -> List(shared, shared), "Vector" -> Vector(1, 2), "Vector empty" -> Vector(),
    "Vector long" -> (0 until 1100).toVector, "Vector cut" -> (0 until 100).toVector.drop(30).take(5), "Vector grown" -> (0 +: Vector(1) :+ 2),
    "Set" -> Set(1, 2), "Set empty" -> Set(), "Set large" -> (1 to 6).toSet, "TreeSet" -> immutable.TreeSet(2, 1),
    "Map" -> Map("a" -> 1, "b" -> 2), "Map empty" -> Map(), "Map large" -> (1 to 6).map(i => i -> i * i).toMap,
    "TreeMap" -> immutable.TreeMap(2 -> "b", 1 -> "a"), "ListMap" -> immutable.ListMap(2 -> "b", 1 -> "a"), "Queue" -> immutable.Queue(1).enqueue(2).enqueue(3),
    "ArrayBuffer" -> mutable.ArrayBuffer(1, 2), "ListBuffer" -> mutable.ListBuffer(1, 2), "wrapped ints" -> (Array(1, 2): collection.Seq[Int]),
    "wrapped strings" -> Array("a").toSeq, "mutable Map" -> mutable.Map("a" -> 1), "mutable Set" -> mutable.Set(1),
    "LinkedHashMap" -> mutable.LinkedHashMap("b" -> 1, "a" -> 2), "LinkedHashSet" -> mutable.LinkedHashSet(2, 1),
    "java ArrayList" -> new ju.ArrayList(letters), "java LinkedList" -> new ju.LinkedList(letters), "java asList" -> letters,
    "java Vector" -> { val v = new ju.Vector[String](); v.addAll(letters); v }, "java ArrayDeque" -> new ju.ArrayDeque(letters),
    "java HashSet" -> new ju.HashSet(letters), "java LinkedHashSet" -> new ju.LinkedHashSet(letters), "java TreeSet" -> new ju.TreeSet(letters),
    "java HashMap" -> filled(new ju.HashMap[String, Int]), "java LinkedHashMap" -> filled(new ju.LinkedHashMap[String, Int]),
    "java TreeMap" -> filled(new ju.TreeMap[String, Int]), "java Hashtable" -> filled(new ju.Hashtable[String, Int]),
    "java ConcurrentHashMap" -> filled(new ju.concurrent.ConcurrentHashMap[String, Int]),
    "java emptyList" -> ju.Collections.emptyList(), "java emptyMap" -> ju.Collections.emptyMap(), "java singletonList" -> ju.Collections.singletonList(1),
    "java singletonMap" -> ju.Collections.singletonMap(1, 2), "java unmodifiableList" -> ju.Collections.unmodifiableList(letters),
    "java unmodifiableMap" -> ju.Collections.unmodifiableMap[String, Int](filled(new ju.TreeMap[String, Int])),
    "Row" -> Row(1, "a"), "Row with schema" -> new GenericRowWithSchema(Array(1, null), new StructType().add("id", "int").add("name", "string")))

  val unprintable: Seq[(String, Any)] = Seq(
    "bytes" -> Array[Byte](1, -1), "doubles" -> Array(Array(1.5), Array[Double]()), "chars" -> Array('a', 'b'), "booleans" -> Array(true, false),
    "Date" -> new ju.Date(1500), "class" -> classOf[String], "derived" -> new Derived("d"))

  // List.of and its kin came with Java 9.
  def factoryMade: Seq[(String, Any)] = if (sys.props("java.version").startsWith("1.")) Nil else {
    def of(c: Class[_], args: AnyRef*) = c.getMethod("of", args.map(_ => classOf[Object]): _*).invoke(null, args: _*)
    Seq("java List.of" -> of(classOf[ju.List[_]], "a", "b"), "java Set.of" -> of(classOf[ju.Set[_]], "a"), "java Map.of" -> of(classOf[ju.Map[_, _]], "a", "b"))
  }

  def main(args: Array[String]): Unit = {
    val out = args(0)
    val sc = new SparkContext(new SparkConf().setMaster("local[1]").setAppName("fixtures")
      .set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1"))
    sc.setLogLevel("ERROR")
    val groups = sc.parallelize(Seq(1 -> 1, 3 -> 1, 3 -> 2, 3 -> 3), 1).groupByKey().collect().sortBy(_._1).map(g => s"group of ${g._1}" -> g._2)
    val values = sc.parallelize(printable ++ factoryMade ++ groups, 1)
    values.saveAsObjectFile(s"$out/values")
    values.saveAsTextFile(s"$out/values.txt")
    sc.parallelize(unprintable, 1).saveAsObjectFile(s"$out/objects")
    sc.parallelize(1L to 12L, 1).saveAsObjectFile(s"$out/longs")
    sc.parallelize(Seq(Array[Byte](1, 2), Array[Byte]()), 1).saveAsObjectFile(s"$out/bytes")
    val loop = new Link(null)
    loop.next = loop
    sc.parallelize(Seq(new Link(null), loop), 1).saveAsObjectFile(s"$out/cycle")
    sc.hadoopConfiguration.set("io.serializations", "org.apache.hadoop.io.serializer.WritableSerialization,org.apache.hadoop.io.serializer.JavaSerialization")
    val people = sc.parallelize(Seq(2L -> Person(30, "Ann", List("x")), 1L -> Person(4, "Bo", Nil)), 1)
    people.saveAsHadoopFile(s"$out/people.seq", classOf[java.lang.Long], classOf[Person], classOf[SequenceFileOutputFormat[_, _]])
    people.map(p => (new Text(p._2.name), p._2.name.getBytes)).saveAsHadoopFile(
      s"$out/mixed.seq", classOf[Text], classOf[Array[Byte]], classOf[SequenceFileOutputFormat[_, _]])
    sc.stop()
  }
}
