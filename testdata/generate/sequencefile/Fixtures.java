import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;

/** Has Hadoop write the SequenceFile fixtures below the directory in its one argument. */
public class Fixtures {
  static final String HADOOP = "org.apache.hadoop.io.compress.";
  static final Map<String, String> CODECS = Map.of(
      "deflate", HADOOP + "DefaultCodec", "gzip", HADOOP + "GzipCodec", "bzip2", HADOOP + "BZip2Codec",
      "snappy", HADOOP + "SnappyCodec", "lz4", HADOOP + "Lz4Codec", "zstd", HADOOP + "ZStandardCodec",
      "lzo", "com.hadoop.compression.lzo.LzoCodec");

  static final Configuration conf = new Configuration();
  static String root;

  /** A class that only this program knows. */
  public static class Point implements Writable {
    int x, y;

    public void write(DataOutput out) throws IOException {
      out.writeInt(x);
      out.writeInt(y);
    }

    public void readFields(DataInput in) throws IOException {
      x = in.readInt();
      y = in.readInt();
    }
  }

  public static void main(String[] args) throws Exception {
    root = args[0] + "/";
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    fruit();
    conf.setInt("io.seqfile.compress.blocksize", 200);
    rows("none.seq", CompressionType.NONE, null);
    for (String codec : CODECS.keySet()) {
      rows("record-" + codec + ".seq", CompressionType.RECORD, codec);
      rows("block-" + codec + ".seq", CompressionType.BLOCK, codec);
    }
    mapFile("mapfile-none", CompressionType.NONE, null);
    mapFile("mapfile-block", CompressionType.BLOCK, "deflate");
    create("sequencefile/empty.seq", Text.class, IntWritable.class, CompressionType.NONE, null).close();
    points();
    checked();
  }

  static CompressionCodec codec(String name) throws Exception {
    return name == null ? null : (CompressionCodec) ReflectionUtils.newInstance(Class.forName(CODECS.get(name)), conf);
  }

  static Writer create(String name, Class<?> key, Class<?> value, CompressionType type, String codec, String... metadata) throws Exception {
    var pairs = new SequenceFile.Metadata();
    for (int i = 0; i < metadata.length; i += 2) pairs.set(new Text(metadata[i]), new Text(metadata[i + 1]));
    return SequenceFile.createWriter(conf, Writer.file(new Path(root + name)), Writer.keyClass(key), Writer.valueClass(value),
        Writer.compression(type, codec(codec)), Writer.metadata(pairs));
  }

  static void fruit() throws Exception {
    String[] names = {"apple", "banana", "cherry", "damson", "quince"};
    int[] counts = {3, 12, 250, 40, 7};
    try (Writer w = create("fruit.seq", Text.class, IntWritable.class, CompressionType.BLOCK, "snappy")) {
      for (int i = 0; i < names.length; i++) w.append(new Text(names[i]), new IntWritable(counts[i]));
    }
  }

  /** Thirty records (i, "row i"), with a mark before every tenth. */
  static void rows(String name, CompressionType type, String codec) throws Exception {
    try (Writer w = create("sequencefile/" + name, IntWritable.class, Text.class, type, codec, "source", "fixture", "Größe", "30")) {
      for (int i = 0; i < 30; i++) {
        if (i > 0 && i % 10 == 0) w.sync();
        w.append(new IntWritable(i), new Text("row " + i));
      }
    }
  }

  /** Even keys from -100 up to 698, each with its half; key 400 comes 200 times. */
  static void mapFile(String name, CompressionType type, String codec) throws Exception {
    conf.setInt("io.seqfile.compress.blocksize", 500);
    try (var w = new MapFile.Writer(conf, new Path(root + "sequencefile/" + name), MapFile.Writer.keyClass(IntWritable.class),
        MapFile.Writer.valueClass(VIntWritable.class), MapFile.Writer.compression(type, codec(codec)))) {
      for (int key = -100; key < 700; key += 2) {
        for (int n = key == 400 ? 200 : 1; n > 0; n--) w.append(new IntWritable(key), new VIntWritable(key / 2));
      }
    }
  }

  static void points() throws Exception {
    try (Writer w = create("sequencefile/points.seq", Text.class, Point.class, CompressionType.NONE, null)) {
      Point p = new Point();
      for (p.x = 1; p.x <= 2; p.x++) {
        p.y = -10 * p.x;
        w.append(new Text("p" + p.x), p);
      }
    }
  }

  /** Two hundred records (i, "row i") with a checksum file beside them. */
  static void checked() throws Exception {
    FileSystem.closeAll();
    conf.unset("fs.file.impl");
    try (Writer w = create("sequencefile/checked.seq", IntWritable.class, Text.class, CompressionType.NONE, null)) {
      for (int i = 0; i < 200; i++) {
        if (i > 0 && i % 50 == 0) w.sync();
        w.append(new IntWritable(i), new Text("row " + i));
      }
    }
  }
}
