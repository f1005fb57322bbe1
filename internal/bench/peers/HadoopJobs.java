import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Hadoop's own readers and writers: one split for each core, 64 KiB buffers, no .crc sidecars. */
class HadoopJobs {
  static final Map<String, String> CODECS = Map.of(
      "deflate", "org.apache.hadoop.io.compress.DefaultCodec",
      "gzip", "org.apache.hadoop.io.compress.GzipCodec",
      "bzip2", "org.apache.hadoop.io.compress.BZip2Codec",
      "snappy", "org.apache.hadoop.io.compress.SnappyCodec",
      "lz4", "org.apache.hadoop.io.compress.Lz4Codec",
      "zstd", "io.airlift.compress.zstd.ZstdCodec",
      "lzo", "io.airlift.compress.lzo.LzoCodec");
  static final JobConf CONF = new JobConf();

  static {
    CONF.setInt("io.file.buffer.size", 64 << 10);
    CONF.setClass("fs.file.impl", RawLocalFileSystem.class, FileSystem.class);
    CONF.setLong("fs.local.block.size", 1L << 40);
    CONF.set("io.compression.codecs", String.join(",", CODECS.values()));
  }

  interface Records {
    boolean next() throws IOException;
    Writable key();
    Writable value();
  }

  interface Task {
    void run(int index, Records records) throws Exception;
  }

  static boolean isText(String path) {
    return path.contains(".txt");
  }

  /** Each task reads its run of the splits. */
  static void inTasks(int tasks, String in, Task task) throws Exception {
    var conf = new JobConf(CONF);
    FileInputFormat.setInputPaths(conf, in);
    Class<?> formatClass = isText(in) ? TextInputFormat.class : SequenceFileInputFormat.class;
    @SuppressWarnings("unchecked")
    var format = (InputFormat<Writable, Writable>) ReflectionUtils.newInstance(formatClass, conf);
    File[] parts = new File(in).listFiles(); // Hadoop's own listing would start a process for each file
    List<InputSplit> splits = parts == null ? List.of(format.getSplits(conf, tasks))
        : Arrays.stream(parts).sorted().map(f -> (InputSplit) new FileSplit(new Path(f.getPath()), 0, f.length(), new String[0])).toList();
    inParallel(tasks, i -> {
      var mine = splits.subList(i * splits.size() / tasks, (i + 1) * splits.size() / tasks).iterator();
      task.run(i, new Records() {
        RecordReader<Writable, Writable> reader;
        Writable key, value;

        public boolean next() throws IOException {
          while (reader == null || !reader.next(key, value)) {
            if (reader != null) reader.close();
            if (!mine.hasNext()) return false;
            reader = format.getRecordReader(mine.next(), conf, Reporter.NULL);
            key = reader.createKey();
            value = reader.createValue();
          }
          return true;
        }

        public Writable key() { return isLines ? NullWritable.get() : key; }
        public Writable value() { return value; }
        final boolean isLines = isText(in);
      });
    });
  }

  interface Work {
    void run(int core) throws Exception;
  }

  static void inParallel(int tasks, Work work) throws Exception {
    var pool = Executors.newFixedThreadPool(tasks);
    var results = new ArrayList<Future<?>>();
    for (int i = 0; i < tasks; i++) {
      int core = i;
      results.add(pool.submit(() -> { work.run(core); return null; }));
    }
    pool.shutdown();
    for (var result : results) result.get();
  }

  /** Reads every record. The digest is the sum of the CRC-32 of each one's line. */
  static long read(String in, boolean digest) throws Exception {
    var sum = new AtomicLong();
    inTasks(Peer.CORES, in, (index, records) -> {
      while (records.next()) {
        if (!digest) continue;
        var crc = new CRC32();
        crc.update(((isText(in) ? "" : records.key() + "\t") + records.value() + "\n").getBytes(StandardCharsets.UTF_8));
        sum.addAndGet(crc.getValue());
      }
    });
    return sum.get();
  }

  static volatile Object kept;

  /** Reads every value into an object of its own, as a program that keeps values must. */
  static void keep(String in) throws Exception {
    inTasks(Peer.CORES, in, (index, records) -> {
      while (records.next()) {
        kept = records.value() instanceof BytesWritable bytes ? bytes.copyBytes() : records.value().toString();
      }
    });
  }

  static void copy(String in, String out, String form, int parts) throws Exception {
    inTasks(parts, in, (index, records) -> {
      String extension = form.startsWith("text-") ? codec(form).getDefaultExtension() : "";
      try (var output = new Output(out + "/part-" + index + extension, form)) {
        while (records.next()) output.write(records.key(), records.value());
      }
    });
  }

  static CompressionCodec codec(String form) throws Exception {
    int dash = form.indexOf('-');
    return dash < 0 ? null : (CompressionCodec) ReflectionUtils.newInstance(Class.forName(CODECS.get(form.substring(dash + 1))), CONF);
  }

  /** A file in a form such as "none", "block-snappy", "record-gzip", "text" or "text-bzip2". */
  static class Output implements AutoCloseable {
    final String path, form;
    SequenceFile.Writer pairs;
    RecordWriter<Writable, Writable> lines;

    Output(String path, String form) {
      this.path = path;
      this.form = form;
    }

    void write(Writable key, Writable value) throws Exception {
      if (pairs == null && lines == null) open(key, value);
      if (pairs != null) pairs.append(key, value);
      else lines.write(key, value);
    }

    void open(Writable key, Writable value) throws Exception {
      var codec = codec(form);
      new File(path).getParentFile().mkdirs();
      // Hadoop's own create would start a chmod process for each file.
      var file = new FSDataOutputStream(new BufferedOutputStream(new FileOutputStream(path), 64 << 10), null);
      if (form.startsWith("text")) {
        lines = new Lines().writer(codec == null ? file : new DataOutputStream(codec.createOutputStream(file)));
        return;
      }
      var mode = SequenceFile.CompressionType.valueOf(form.split("-")[0].toUpperCase());
      pairs = SequenceFile.createWriter(CONF, SequenceFile.Writer.stream(file), SequenceFile.Writer.keyClass(key.getClass()),
          SequenceFile.Writer.valueClass(value.getClass()), SequenceFile.Writer.compression(mode, codec));
      stream = file;
    }

    OutputStream stream;

    public void close() throws IOException {
      if (lines != null) lines.close(Reporter.NULL);
      if (pairs != null) {
        pairs.close();
        stream.close();
      }
    }
  }

  static class Lines extends TextOutputFormat<Writable, Writable> {
    RecordWriter<Writable, Writable> writer(DataOutputStream out) {
      return new LineRecordWriter<>(out) {};
    }
  }
}
