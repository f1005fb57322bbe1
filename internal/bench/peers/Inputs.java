import java.util.Random;
import java.util.function.IntFunction;
import org.apache.hadoop.io.*;

/** Writes the benchmark's inputs, the same on every run. */
class Inputs {
  static final Random random = new Random(1);
  static final String[] WORDS = words(200_000, 'a', 26);
  static final String[] HAN = words(20_000, '\u4e00', 3000);
  static final String[] LEVELS = {"INFO", "INFO", "INFO", "DEBUG", "WARN", "ERROR"};
  static final int RECORDS_IN_TINY_PART = 10;

  record Shape(IntFunction<Writable> key, IntFunction<Writable> value) {}

  static Shape shape(String name) {
    IntFunction<Writable> time = i -> new LongWritable(1_700_000_000_000L + i * 7L), none = i -> NullWritable.get();
    return switch (name) {
      case "logs", "parts" -> new Shape(time, Inputs::logLine);
      case "small" -> new Shape(i -> new Text(word()), i -> new IntWritable(random.nextInt(1000)));
      case "words" -> new Shape(none, i -> sentence(WORDS, 10));
      case "staff" -> new Shape(none, i -> new Text(WORDS[random.nextInt(100_000)] + " " + LEVELS[i % 6] + " " + random.nextInt(80)));
      case "han" -> new Shape(time, i -> sentence(HAN, 4));
      case "noise" -> new Shape(time, i -> noise(1000));
      case "huge" -> new Shape(time, i -> sentence(WORDS, 1_150_000));
      case "maps" -> new Shape(time, i -> map(1));
      default -> throw new IllegalArgumentException(name);
    };
  }

  static void make(String name, int records, String form, String out) throws Exception {
    Shape shape = shape(name);
    int perFile = name.equals("parts") ? RECORDS_IN_TINY_PART : records;
    for (int first = 0; first < records; first += perFile) {
      String path = perFile == records ? out : String.format("%s/part-%06d", out, first / perFile);
      try (var output = new HadoopJobs.Output(path, form)) {
        for (int i = first; i < first + perFile; i++) output.write(shape.key.apply(i), shape.value.apply(i));
      }
    }
  }

  static String[] words(int count, char first, int letters) {
    var distinct = new java.util.LinkedHashSet<String>();
    while (distinct.size() < count) {
      var word = new StringBuilder();
      for (int n = 4 + random.nextInt(8); n > 0; n--) word.append((char) (first + random.nextInt(letters)));
      distinct.add(word.toString());
    }
    return distinct.toArray(new String[0]);
  }

  static String word() {
    return WORDS[random.nextInt(WORDS.length)];
  }

  /** Early words are the more common, as in real text. */
  static Text sentence(String[] words, int length) {
    var line = new StringBuilder();
    for (int i = 0; i < length; i++) {
      line.append(i > 0 ? " " : "").append(words[(int) (Math.pow(random.nextDouble(), 3) * words.length)]);
    }
    return new Text(line.toString());
  }

  static Text logLine(int i) {
    int second = i / 140;
    return new Text(String.format("2024-03-09 %02d:%02d:%02d %s 10.0.%d.%d GET /api/v1/%s/%d status=%d bytes=%d",
        second / 3600 % 24, second / 60 % 60, second % 60, LEVELS[random.nextInt(6)], random.nextInt(16), random.nextInt(256),
        WORDS[random.nextInt(200)], random.nextInt(1_000_000), random.nextInt(20) == 0 ? 404 : 200, random.nextInt(50_000)));
  }

  static BytesWritable noise(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return new BytesWritable(bytes);
  }

  static MapWritable map(int depth) {
    var map = new MapWritable();
    map.put(new Text("name"), new Text(word()));
    map.put(new Text("count"), new IntWritable(random.nextInt(1000)));
    map.put(new Text("ratio"), new DoubleWritable(random.nextInt(1000) / 8.0));
    if (depth > 0) map.put(new Text("inner"), map(depth - 1));
    return map;
  }
}
