package com.example;

import java.io.IOException;
import java.sql.Timestamp;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritable;
import org.apache.hadoop.io.*;

/** Writes the files of Hadoop's and Hive's own classes, and has Foreign write the rest. */
public class Fixtures {
  static String directory;

  /** Writes keys and values, which alternate. */
  static void write(String name, Writable... records) throws IOException {
    Configuration conf = new Configuration();
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    try (SequenceFile.Writer writer = SequenceFile.createWriter(conf,
        SequenceFile.Writer.file(new Path("file://" + directory, name + ".seq")),
        SequenceFile.Writer.keyClass(records[0].getClass()),
        SequenceFile.Writer.valueClass(records[1].getClass()),
        SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE))) {
      for (int i = 0; i < records.length; i += 2) {
        writer.append(records[i], records[i + 1]);
      }
    }
  }

  static MapWritable map(Object... entries) {
    MapWritable map = new MapWritable();
    for (int i = 0; i < entries.length; i += 2) {
      map.put(new Text((String) entries[i]), (Writable) entries[i + 1]);
    }
    return map;
  }

  public static void main(String[] args) throws IOException {
    directory = args[0];
    write("prices",
        new Text("quince"), map("price", new DoubleWritable(2.5), "stock", new IntWritable(3)),
        new Text("fig"), map("price", new DoubleWritable(0.75), "origin", map("country", new Text("TR"))));
    // Here id 1 is ShortWritable, where prices.seq has DoubleWritable.
    write("shelves",
        new Text("quince"), map("shelf", new ShortWritable((short) 12)),
        new Text("fig"), map("shelf", new ShortWritable((short) 7), "depth", new DoubleWritable(0.4)));
    write("objects",
        new IntWritable(1), new ObjectWritable("quince"),
        new IntWritable(2), new ObjectWritable(long.class, 5L),
        new IntWritable(3), new ObjectWritable(new Text("fig")));
    write("hive",
        new TimestampWritable(Timestamp.valueOf("2020-01-01 00:00:00.12")), new HiveDecimalWritable(HiveDecimal.create("-12.34")),
        new TimestampWritable(Timestamp.valueOf("1969-12-31 23:59:59.5")), new HiveDecimalWritable(HiveDecimal.create("100")));
    Foreign.writeAll();
  }
}
