import java.io.*;
import java.lang.reflect.Array;
import java.math.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.sql.Timestamp;
import java.util.*;
import java.util.function.Supplier;
import java.util.stream.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.common.type.*;
import org.apache.hadoop.hive.serde2.io.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * "write DIR" writes NAME.seq of seeded random values for each case, and NAME.facts with each
 * value's toString (in base64), hashCode and order against the one before; "-" where there is none.
 * "read FILE..." writes FILE.txt, which describes the values whatever their widths and order.
 */
public class Writables {
  static final int COUNT = 400;
  static final Random random = new Random(20);
  static final Configuration conf = new Configuration();
  static String directory;

  public enum Colour { RED, GREEN, BLUE }

  public static class TextArray extends ArrayWritable {
    public TextArray() { super(Text.class); }
  }

  public static class IntGrid extends TwoDArrayWritable {
    public IntGrid() { super(IntWritable.class); }
  }

  public static class TextOrLong extends GenericWritable {
    @SuppressWarnings("unchecked")
    protected Class<? extends Writable>[] getTypes() { return new Class[] {Text.class, LongWritable.class}; }
  }

  /** Keeps one map object, as a program's own classes do. */
  public static class Event implements Writable {
    long id;
    String name, note;
    final MapWritable attributes = new MapWritable();

    public void write(DataOutput out) throws IOException {
      WritableUtils.writeVLong(out, id);
      out.writeUTF(name);
      WritableUtils.writeCompressedString(out, note);
      attributes.write(out);
    }

    public void readFields(DataInput in) throws IOException {
      id = WritableUtils.readVLong(in);
      name = in.readUTF();
      note = WritableUtils.readCompressedString(in);
      attributes.readFields(in);
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.currentThread().setContextClassLoader(Writables.class.getClassLoader());
    conf.setClassLoader(Writables.class.getClassLoader());
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    if (args[0].equals("write")) {
      directory = args[1];
      writeScalars();
      writeContainers();
      writeHive();
    } else {
      for (String file : Arrays.copyOfRange(args, 1, args.length)) {
        read(file);
      }
    }
  }

  static void writeScalars() throws IOException {
    write("null", "shc", NullWritable::get);
    write("boolean", "shc", () -> new BooleanWritable(random.nextBoolean()));
    write("byte", "shc", () -> new ByteWritable((byte) number()));
    write("short", "shc", () -> new ShortWritable((short) number()));
    write("int", "shc", () -> new IntWritable((int) number()));
    write("long", "shc", () -> new LongWritable(number()));
    write("vint", "shc", () -> new VIntWritable((int) number()));
    write("vlong", "shc", () -> new VLongWritable(number()));
    write("float", "shc", () -> new FloatWritable((float) (fraction() / 1024)));
    write("double", "shc", () -> new DoubleWritable(fraction()));
    // Before JDK 19, toString gives other digits for some of these.
    write("float-bits", "hc", () -> new FloatWritable(Float.intBitsToFloat(random.nextInt() & ~(1 << 23))));
    write("double-bits", "hc", () -> new DoubleWritable(Double.longBitsToDouble(random.nextLong() & ~(1L << 52))));
    write("text", "shc", () -> new Text(string()));
    write("text-bytes", "shc", () -> new Text(nearlyUtf8()));
    write("utf8", "shc", () -> new UTF8(string()));
    write("bytes", "shc", () -> new BytesWritable(bytes(random.nextInt(6))));
    write("md5", "shc", () -> new MD5Hash(bytes(16)));
  }

  static void writeContainers() throws IOException {
    write("map", "h", () -> map(new MapWritable(), 2, false));
    write("small-map", "sh", () -> map(new MapWritable(), 0, true));
    write("shorts", "", () -> single(new ShortWritable((short) number())));
    write("doubles", "", () -> single(new DoubleWritable(fraction())));
    write("nested-tables", "", () -> single(single(pick(new ShortWritable((short) 1), new DoubleWritable(1), new ByteWritable((byte) 1)))));
    write("sorted-map", "h", () -> map(new SortedMapWritable<Text>(), 1, false));
    write("array", "s", () -> with(new TextArray(), a -> a.set(some(() -> new Text(string())).toArray(Writable[]::new))));
    write("grid", "", () -> with(new IntGrid(), g -> g.set(some(() -> some(() -> new IntWritable((int) number())).toArray(Writable[]::new)).toArray(Writable[][]::new))));
    write("generic", "s", () -> with(new TextOrLong(), g -> g.set(pick(new Text(string()), new LongWritable(number())))));
    write("primitive-array", "", () -> new ArrayPrimitiveWritable(pick(
        new int[] {(int) number()}, new long[] {1, number()}, new double[] {fraction(), 1}, new boolean[] {true}, new char[] {'é', 'a'}, new byte[] {-1}, new short[0])));
    write("object", "s", () -> pick(new ObjectWritable(string()), new ObjectWritable(int.class, (int) number()), new ObjectWritable(char.class, 'é'),
        new ObjectWritable(double.class, fraction()), new ObjectWritable(String.class, null), new ObjectWritable(Colour.GREEN),
        new ObjectWritable(Writable.class, new Text(string())), new ObjectWritable(single(new IntWritable(1)))));
    write("object-array", "", () -> new ObjectWritable(pick(new long[] {number()}, new String[] {string(), null}, new int[][] {{1}, {}})));
    write("enum-set", "s", () -> new EnumSetWritable<>(pick(null, EnumSet.noneOf(Colour.class), EnumSet.of(Colour.RED, Colour.BLUE)), Colour.class));
    write("short-events", "", () -> event(new ShortWritable((short) number())));
    write("double-events", "", () -> event(new DoubleWritable(fraction())));
    writeInsertionOrder();
  }

  /** Writes maps as PySpark would, and beside them as JSON in the order that they were filled. */
  static void writeInsertionOrder() throws IOException {
    StringBuilder json = new StringBuilder();
    write("filled-map", "", () -> {
      MapWritable map = new MapWritable();
      StringJoiner members = new StringJoiner(",", "{", "}\n");
      for (int n = random.nextInt(60); n > 0; n--) {
        long number = number();
        Writable value = pick(number == (int) number ? new IntWritable((int) number) : new LongWritable(number), new DoubleWritable(n + 0.5));
        Text key = new Text(Long.toString(random.nextLong(), 36));
        map.put(key, value);
        members.add("\"" + key + "\":" + value);
      }
      json.append(members);
      return map;
    });
    Files.writeString(Paths.get(directory, "filled-map.json"), json);
  }

  static void writeHive() throws IOException {
    write("hive-byte", "shc", () -> new org.apache.hadoop.hive.serde2.io.ByteWritable((byte) number()));
    write("hive-short", "shc", () -> new org.apache.hadoop.hive.serde2.io.ShortWritable((short) number()));
    write("hive-double", "shc", () -> new org.apache.hadoop.hive.serde2.io.DoubleWritable(random.nextInt(4000) / 8.0));
    write("hive-date", "shc", () -> new DateWritable(random.nextInt(200_000) - 100_000));
    write("hive-timestamp", "shc", () -> {
      Timestamp t = new Timestamp(1000 * (random.nextLong() % 10_000_000_000L));
      t.setNanos(pick(0, 120_000_000, random.nextInt(1_000_000_000)));
      return new TimestampWritable(t);
    });
    write("hive-decimal", "shc", () -> new HiveDecimalWritable(HiveDecimal.create(
        new BigDecimal(BigInteger.valueOf(number()).multiply(BigInteger.valueOf(pick(1L, 100L, number() >> 8))), random.nextInt(20)))));
    write("hive-varchar", "shc", () -> new HiveVarcharWritable(new HiveVarchar(string(), 20)));
    write("hive-char", "shc", () -> new HiveCharWritable(new HiveChar(string(), 6)));
    write("hive-months", "shc", () -> new HiveIntervalYearMonthWritable(new HiveIntervalYearMonth((int) (number() % 100_000))));
    write("hive-seconds", "shc", () -> {
      int sign = pick(1, -1);
      return new HiveIntervalDayTimeWritable(new HiveIntervalDayTime(sign * pick(0L, (long) random.nextInt(10_000_000)), sign * random.nextInt(1_000_000_000)));
    });
  }

  /** facts says which are stable: s for toString, h for hashCode, c for compareTo. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  static void write(String name, String facts, Supplier<Writable> values) throws IOException {
    List<Writable> all = Stream.generate(values).limit(COUNT).collect(Collectors.toList());
    try (PrintWriter out = new PrintWriter(new File(directory, name + ".facts"));
        SequenceFile.Writer writer = SequenceFile.createWriter(conf,
            SequenceFile.Writer.file(new org.apache.hadoop.fs.Path("file://" + directory, name + ".seq")),
            SequenceFile.Writer.keyClass(NullWritable.class), SequenceFile.Writer.valueClass(all.get(0).getClass()),
            SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE))) {
      Writable previous = all.get(0);
      for (Writable value : all) {
        writer.append(NullWritable.get(), value);
        out.printf("%s\t%s\t%s\n",
            facts.contains("s") ? Base64.getEncoder().encodeToString(value.toString().getBytes(StandardCharsets.UTF_8)) : "-",
            facts.contains("h") ? value.hashCode() : "-",
            facts.contains("c") ? Integer.signum(((Comparable) previous).compareTo(value)) : "-");
        previous = value;
      }
    }
  }

  /** Reads every record into one object, as jobs do. */
  static void read(String file) throws IOException {
    try (PrintWriter out = new PrintWriter(file + ".txt", StandardCharsets.UTF_8);
        SequenceFile.Reader reader = new SequenceFile.Reader(conf, SequenceFile.Reader.file(new org.apache.hadoop.fs.Path("file://" + file)))) {
      Writable value = reader.getValueClass() == NullWritable.class ? NullWritable.get() : (Writable) ReflectionUtils.newInstance(reader.getValueClass(), conf);
      while (reader.next(NullWritable.get(), value)) {
        out.println(describe(value));
      }
    }
  }

  static String describe(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream().map(e -> describe(e.getKey()) + "=" + describe(e.getValue())).sorted().toList().toString();
    } else if (value instanceof Event e) {
      return describe(new Object[] {e.id, e.name, e.note, e.attributes});
    } else if (value instanceof ObjectWritable object) {
      return describe(object.get());
    } else if (value instanceof ArrayPrimitiveWritable array) {
      return describe(array.get());
    } else if (value instanceof TwoDArrayWritable grid) {
      return describe(grid.get());
    } else if (value != null && value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value)).mapToObj(i -> describe(Array.get(value, i))).toList().toString();
    }
    return String.valueOf(value);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  static Writable map(Map map, int depth, boolean small) {
    for (int n = random.nextInt(small ? 6 : 30); n > 0; n--) {
      Writable inner = depth > 0 && n < 3 ? map(new MapWritable(), depth - 1, true) : NullWritable.get();
      map.put(new Text(string()), pick(inner, new IntWritable((int) number()), new VLongWritable(number()), new Text(string()),
          new BooleanWritable(true), new DoubleWritable(random.nextInt(4000) / 8.0), new FloatWritable(0.1f)));
    }
    return (Writable) map;
  }

  static MapWritable single(Writable value) {
    return with(new MapWritable(), map -> map.put(new Text("a"), value));
  }

  static Event event(Writable attribute) {
    return with(new Event(), e -> {
      e.id = number();
      e.name = string();
      e.note = pick(null, string());
      e.attributes.put(new Text("a"), attribute);
    });
  }

  static long number() {
    return random.nextLong() >> random.nextInt(64);
  }

  static double fraction() {
    return pick(0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1.0 / 4096, random.nextDouble() * 1e6, -random.nextDouble() * 1e6, random.nextDouble() * 1e3);
  }

  static String string() {
    return some(() -> pick("a", "b", " ", "\0", "é", "小", "～", "😀", "\n", "\"")).collect(Collectors.joining());
  }

  static byte[] bytes(int count) {
    return with(new byte[count], random::nextBytes);
  }

  static byte[] nearlyUtf8() {
    byte[] bytes = new byte[random.nextInt(12)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = pick(0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc3, 0xe0, 0xe2, 0xed, 0xf0, 0xf1, 0xf4, 0xf5, 0xff).byteValue();
    }
    return bytes;
  }

  static <T> Stream<T> some(Supplier<T> values) {
    return Stream.generate(values).limit(random.nextInt(5));
  }

  @SafeVarargs
  static <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static <T> T with(T value, java.util.function.Consumer<T> change) {
    change.accept(value);
    return value;
  }
}
