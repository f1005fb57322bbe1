import com.fasterxml.jackson.databind.*;
import java.io.File;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.util.ReflectionUtils;

/** For each directory of parts, prints how many keys it has, and how many Hadoop or Spark would have put elsewhere. */
public class Partitions {
  static int keys, misplaced;

  public static void main(String[] directories) throws Exception {
    for (String name : directories) {
      File directory = new File(name);
      File[] parts = directory.listFiles((d, file) -> file.startsWith("part-"));
      Arrays.sort(parts);
      keys = misplaced = 0;
      String rule = directory.getName().split("-")[0];
      if (rule.equals("tuples")) checkTuples(parts);
      else checkWritables(rule, parts);
      System.out.println(directory.getName() + " " + keys + " " + misplaced);
    }
  }

  static void judge(boolean right) {
    keys++;
    if (!right) misplaced++;
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  static void checkWritables(String rule, File[] parts) throws Exception {
    var conf = new Configuration();
    var hadoop = new org.apache.hadoop.mapreduce.lib.partition.HashPartitioner<Object, Object>();
    var spark = new org.apache.spark.HashPartitioner(parts.length);
    WritableComparable last = null;
    for (int part = 0; part < parts.length; part++) {
      try (var reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new Path(parts[part].getPath())))) {
        while (true) {
          var key = (WritableComparable) ReflectionUtils.newInstance(reader.getKeyClass(), conf);
          if (!reader.next(key)) break;
          judge(switch (rule) {
            case "hadoop" -> hadoop.getPartition(key, null, parts.length) == part;
            case "spark" -> spark.getPartition(unwrap(key)) == part;
            default -> last == null || last.compareTo(key) <= 0;
          });
          last = key;
        }
      }
    }
  }

  /** Returns what Spark's sequenceFile makes of a Writable. */
  static Object unwrap(Writable key) throws Exception {
    return key instanceof Text || key instanceof UTF8 ? key.toString() : key.getClass().getMethod("get").invoke(key);
  }

  static void checkTuples(File[] parts) throws Exception {
    var spark = new org.apache.spark.HashPartitioner(parts.length);
    var json = new ObjectMapper();
    for (int part = 0; part < parts.length; part++) {
      for (String line : Files.readAllLines(parts[part].toPath())) {
        judge(spark.getPartition(toScala(json.readTree(line).get("key"))) == part);
      }
    }
  }

  static Object toScala(JsonNode node) {
    if (node.isNumber()) return node.numberValue();
    if (node.isBoolean()) return node.booleanValue();
    if (!node.isArray()) return node.textValue();
    if (node.size() == 2) return new scala.Tuple2<>(toScala(node.get(0)), toScala(node.get(1)));
    return new scala.Tuple3<>(toScala(node.get(0)), toScala(node.get(1)), toScala(node.get(2)));
  }
}
