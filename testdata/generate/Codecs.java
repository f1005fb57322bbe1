import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Runs Hadoop's codecs on files. Each line of stdin is a job, with tabs between its fields:
 *
 * <pre>
 * compress   CLASS FROM TO WRITE_SIZE
 * decompress CLASS FROM TO
 * </pre>
 *
 * To compress, CLASS may also be an OutputStream that wraps another.
 */
public class Codecs {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = jobs.readLine()) != null; ) {
      String[] job = line.split("\t");
      Class<?> type = Class.forName(job[1]);
      try (InputStream in = Files.newInputStream(Path.of(job[2]));
          OutputStream out = Files.newOutputStream(Path.of(job[3]))) {
        if (job[0].equals("compress")) {
          write(compressing(type, conf, out), in.readAllBytes(), Integer.parseInt(job[4]));
        } else {
          try (InputStream plain = codec(type, conf).createInputStream(in)) {
            plain.transferTo(out);
          }
        }
      } catch (Exception e) {
        throw new RuntimeException(line, e);
      }
    }
  }

  static CompressionCodec codec(Class<?> type, Configuration conf) {
    return (CompressionCodec) ReflectionUtils.newInstance(type, conf);
  }

  static OutputStream compressing(Class<?> type, Configuration conf, OutputStream out) throws Exception {
    if (OutputStream.class.isAssignableFrom(type)) {
      return (OutputStream) type.getConstructor(OutputStream.class).newInstance(out);
    }
    return codec(type, conf).createOutputStream(out);
  }

  // The size of each write decides how Hadoop cuts blocks and chunks.
  static void write(OutputStream out, byte[] data, int size) throws Exception {
    for (int i = 0; i < data.length; i += size) {
      out.write(data, i, Math.min(size, data.length - i));
    }
    out.close();
  }
}
