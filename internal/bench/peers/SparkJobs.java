import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.*;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;

/** Spark on the JVM, with one partition for each core. */
class SparkJobs {
  static final String LOGS = "key long, value string";

  static Peer.Job named(String name, String in, String out, String[] args) throws Exception {
    var spark = SparkSession.builder().master(System.getProperty("spark.master", "local[*]")).config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.log.level", "ERROR").config("spark.sql.shuffle.partitions", Peer.CORES)
        .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .config("spark.hadoop.fs.local.block.size", 1L << 40).config("spark.hadoop.io.file.buffer.size", 64 << 10)
        .getOrCreate();
    var sc = JavaSparkContext.fromSparkContext(spark.sparkContext());
    FileSystem.getLocal(sc.hadoopConfiguration()).setWriteChecksum(false); // hfmt writes no .crc either
    return switch (name) {
      case "table" -> () -> logs(spark, sc, in, args[0]).write().option("header", true).format(args[1]).save(out);
      case "word-count" -> () -> sc.textFile(in, Peer.CORES)
          .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
          .mapToPair(word -> new Tuple2<>(word, 1)).reduceByKey(Integer::sum).saveAsTextFile(out);
      case "sort" -> () -> sc.sequenceFile(in, Text.class, IntWritable.class, Peer.CORES)
          .mapToPair(p -> new Tuple2<>(p._1.toString(), p._2.get())).sortByKey()
          .mapToPair(p -> new Tuple2<>(new Text(p._1), new IntWritable(p._2)))
          .saveAsHadoopFile(out, Text.class, IntWritable.class, SequenceFileOutputFormat.class);
      case "sql" -> () -> {
        spark.read().schema("name string, level string, age int").option("sep", " ").csv(in).createOrReplaceTempView("staff");
        spark.sql(args[0]).write().option("header", true).csv(out);
      };
      default -> throw new IllegalArgumentException(name);
    };
  }

  static Dataset<Row> logs(SparkSession spark, JavaSparkContext sc, String in, String format) {
    if (!format.equals("sequencefile")) return spark.read().schema(LOGS).option("header", true).format(format).load(in);
    var rows = sc.sequenceFile(in, LongWritable.class, Text.class, Peer.CORES).map(p -> RowFactory.create(p._1.get(), p._2.toString()));
    return spark.createDataFrame(rows, StructType.fromDDL(LOGS));
  }
}
