import java.io.*;
import java.security.MessageDigest;
import java.util.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapred.lib.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Runs the commands on stdin, one a line, on files of (Text, BytesWritable), and answers each in one line.
 *
 * <pre>
 * digest FILE SPLITSIZE       the count and the MD5 of the records, read by splits
 * copy FROM TO MODE [CODEC]   writes the records anew, or appends them if TO exists
 * copymap FROM TO             writes the records as a MapFile
 * lookup FILE MAP             how many of the records are found in a MapFile
 * lookupparts FILE DIR        the same in a job's output, looking only in each key's own part
 * </pre>
 */
public class SequenceFiles {
  static final JobConf conf = new JobConf();
  static final Text key = new Text();
  static final BytesWritable value = new BytesWritable();

  interface Visitor {
    void visit() throws IOException;
  }

  public static void main(String[] args) throws Exception {
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    var in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split("\t");
      try {
        System.out.println(run(words));
      } catch (Exception e) {
        System.out.println(e.toString().replace('\n', ' '));
      }
    }
  }

  static String run(String[] words) throws Exception {
    return switch (words[0]) {
      case "digest" -> digest(words[1], Long.parseLong(words[2]));
      case "copy" -> copy(words[1], words[2], words[3], words.length > 4 ? words[4] : null);
      case "copymap" -> copyMap(words[1], words[2]);
      case "lookup" -> lookup(words[1], new MapFile.Reader[] {new MapFile.Reader(new Path(words[2]), conf)});
      case "lookupparts" -> lookup(words[1], parts(words[2]));
      default -> throw new IllegalArgumentException(words[0]);
    };
  }

  static void each(String file, long splitSize, Visitor visitor) throws IOException {
    long size = new File(file).length();
    for (long start = 0; start < size; start += splitSize) {
      var split = new FileSplit(new Path(file), start, Math.min(splitSize, size - start), new String[0]);
      try (var reader = new SequenceFileRecordReader<Text, BytesWritable>(conf, split)) {
        while (reader.next(key, value)) visitor.visit();
      }
    }
  }

  static void each(String file, Visitor visitor) throws IOException {
    each(file, Integer.MAX_VALUE, visitor);
  }

  static String digest(String file, long splitSize) throws Exception {
    var md5 = MessageDigest.getInstance("MD5");
    long[] count = {0};
    each(file, splitSize, () -> {
      count[0]++;
      md5.update(key.getBytes(), 0, key.getLength());
      md5.update(value.getBytes(), 0, value.getLength());
    });
    return count[0] + " " + HexFormat.of().formatHex(md5.digest());
  }

  static String copy(String from, String to, String mode, String codecClass) throws Exception {
    var codec = codecClass == null ? null : (CompressionCodec) ReflectionUtils.newInstance(Class.forName(codecClass), conf);
    try (Writer w = SequenceFile.createWriter(conf, Writer.file(new Path(to)), Writer.appendIfExists(true),
        Writer.keyClass(Text.class), Writer.valueClass(BytesWritable.class),
        Writer.compression(CompressionType.valueOf(mode.toUpperCase()), codec))) {
      each(from, () -> w.append(key, value));
    }
    return "done";
  }

  static String copyMap(String from, String to) throws Exception {
    try (var w = new MapFile.Writer(conf, new Path(to), MapFile.Writer.keyClass(Text.class),
        MapFile.Writer.valueClass(BytesWritable.class), MapFile.Writer.compression(CompressionType.NONE))) {
      each(from, () -> w.append(key, value));
    }
    return "done";
  }

  static MapFile.Reader[] parts(String dir) throws IOException {
    return org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat.getReaders(new Path(dir), conf);
  }

  static String lookup(String file, MapFile.Reader[] parts) throws Exception {
    long[] found = {0};
    var got = new BytesWritable();
    each(file, () -> {
      if (MapFileOutputFormat.getEntry(parts, new HashPartitioner<Text, BytesWritable>(), key, got) != null && got.equals(value)) found[0]++;
    });
    return found[0] + " found";
  }
}
