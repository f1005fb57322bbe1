package com.example;

import static com.example.Fixtures.map;
import static com.example.Fixtures.write;

import com.example.StandIn.Fields;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.DeflaterOutputStream;
import org.apache.hadoop.io.*;

/** Writes the bytes of classes that are not on the class path, field by field. */
class Foreign {
  static final long NOON = 1577880000000L; // of 2020-01-01, in UTC
  static final String HOME = "http://example.com/";

  static void writeAll() throws IOException {
    custom();
    nutch();
    oldNutch();
    mahout();
    hbase();
    streams();
  }

  static void custom() throws IOException {
    write("events", new Text("a"), event(7, "login", "web", "eu"), new Text("b"), event(300, "logout"));
    write("orders",
        new LongWritable(0), StandIn.of("com.example.Orders", out -> {
          out.writeBoolean(false); out.writeInt(1);
          out.writeBoolean(false); Text.writeString(out, "quince");
          out.writeBoolean(false); out.writeInt(2); out.writeBoolean(true); out.writeLong(1250);
          out.writeBoolean(false); out.writeLong(NOON + 250); out.writeInt(250_000_000);
        }),
        new LongWritable(1), StandIn.of("com.example.Orders", out -> {
          out.writeBoolean(false); out.writeInt(2);
          out.writeBoolean(true);
          out.writeBoolean(false); out.writeInt(2); out.writeBoolean(false); Text.writeString(out, "-123456789012345678901");
          out.writeBoolean(true);
        }));
    write("words", new IntWritable(1), StandIn.of("com.example.TextArray",
        new ArrayWritable(Text.class, new Writable[] {new Text("quince"), new Text("fig")})::write));
  }

  static Writable event(long id, String name, String... tags) {
    return StandIn.of("com.example.Event", out -> {
      WritableUtils.writeVLong(out, id);
      Text.writeString(out, name);
      out.writeInt(tags.length);
      texts(out, tags);
    });
  }

  static void nutch() throws IOException {
    Writable status = StandIn.of("org.apache.nutch.protocol.ProtocolStatus", out -> {
      out.writeByte(2); out.writeByte(1); out.writeLong(0); out.writeInt(-1);
    });
    write("nutch-crawldb", new Text(HOME), StandIn.of("org.apache.nutch.crawl.CrawlDatum", out -> {
      out.writeByte(7); out.writeByte(2); out.writeLong(NOON); out.writeByte(0); out.writeInt(2592000); out.writeFloat(1.5f);
      out.writeLong(0); out.writeByte(2); out.write(new byte[] {1, 2});
      out.writeBoolean(true); map("_pst_", status).write(out);
    }));
    write("nutch-content", new Text(HOME), StandIn.of("org.apache.nutch.protocol.Content", out -> {
      out.writeInt(-1); texts(out, HOME, HOME); blob(out, ascii("<p>hi")); texts(out, "text/html");
      out.writeInt(1); texts(out, "Server"); out.writeInt(1); texts(out, "nginx");
    }));
    write("nutch-parse-data", new Text(HOME), parseData(true), new Text(HOME + "old"), parseData(false));
    write("nutch-parse-text",
        new Text(HOME), StandIn.of("org.apache.nutch.parse.ParseText", out -> { out.writeByte(2); texts(out, "héllo"); }),
        new Text(HOME + "old"), StandIn.of("org.apache.nutch.parse.ParseText", out -> {
          out.writeByte(1); WritableUtils.writeCompressedString(out, "héllo");
        }));
    write("nutch-linkdb",
        new Text(HOME + "new"), inlinks(out -> { texts(out, HOME, "home"); out.writeBoolean(false); }),
        new Text(HOME + "usual"), inlinks(out -> texts(out, HOME, "home")),
        new Text(HOME + "old"), inlinks(out -> { out.writeUTF(HOME); out.writeUTF("home"); }));
  }

  static Writable parseData(boolean linkMetadata) {
    return StandIn.of("org.apache.nutch.parse.ParseData", out -> {
      out.writeByte(5);
      out.writeByte(2); out.writeByte(1); out.writeShort(0); WritableUtils.writeStringArray(out, new String[] {"ok"});
      texts(out, "Home");
      out.writeInt(1); texts(out, HOME + "a", "first");
      if (linkMetadata) {
        out.writeBoolean(true); map("rel", new Text("next")).write(out);
      }
      out.writeInt(0); out.writeInt(0);
    });
  }

  static Writable inlinks(Fields link) {
    return StandIn.of("org.apache.nutch.crawl.Inlinks", out -> { out.writeInt(1); link.write(out); });
  }

  static void oldNutch() throws IOException {
    write("nutch08-crawldb", new Text(HOME), StandIn.of("org.apache.nutch.crawl.CrawlDatum", out -> {
      out.writeByte(4); out.writeByte(1); out.writeLong(NOON); out.writeByte(0); out.writeFloat(30.5f); out.writeFloat(1);
      out.writeLong(0); out.writeByte(0);
      out.writeBoolean(true); out.writeInt(1); out.writeByte(0);
      out.writeByte(-125); out.writeByte(-126); out.writeUTF("depth"); out.writeLong(3);
    }));
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(new DeflaterOutputStream(packed))) {
      out.writeByte(1); out.writeUTF(HOME); out.writeUTF(HOME); blob(out, ascii("<p>hi")); out.writeUTF("text/html"); out.writeInt(0);
    }
    write("nutch08-content", new Text(HOME), StandIn.of("org.apache.nutch.protocol.Content", out -> blob(out, packed.toByteArray())));
  }

  static void mahout() throws IOException {
    Fields dense = out -> { out.writeByte(3); varints(out, 2); out.writeDouble(1.5); out.writeDouble(-2); };
    Fields gaps = out -> {
      out.writeByte(2 | 4 | 8); varints(out, 1000, 2, 5); out.writeFloat(0.1f); varints(out, 295); out.writeFloat(4); out.writeUTF("doc");
    };
    Fields unordered = out -> { out.writeByte(0); varints(out, Integer.MAX_VALUE, 2, 9); out.writeDouble(1); varints(out, 4); out.writeDouble(2); };
    String vector = "org.apache.mahout.math.VectorWritable";
    write("mahout-vectors", new IntWritable(1), StandIn.of(vector, dense), new IntWritable(2), StandIn.of(vector, gaps),
        new IntWritable(3), StandIn.of(vector, unordered));
    write("mahout-clusters", new IntWritable(0), StandIn.of("org.apache.mahout.clustering.iterator.ClusterWritable", out -> {
      out.writeUTF("org.apache.mahout.clustering.kmeans.Kluster");
      out.writeUTF("Euclidean"); out.writeInt(4); out.writeLong(10); out.writeLong(20);
      dense.write(out); dense.write(out); out.writeDouble(0); dense.write(out); dense.write(out); out.writeBoolean(true);
    }));
  }

  static void hbase() throws IOException {
    Writable row = StandIn.of("org.apache.hadoop.hbase.io.ImmutableBytesWritable", out -> blob(out, ascii("r1")));
    byte[] key = bytes(out -> {
      out.writeShort(2); out.writeBytes("r1"); out.writeByte(1); out.writeBytes("f"); out.writeBytes("name"); out.writeLong(NOON); out.writeByte(4);
    });
    byte[] keyValue = bytes(out -> { out.writeInt(key.length); out.writeInt(3); out.write(key); out.writeBytes("fig"); });
    byte[] cell = bytes(out -> {
      field(out, 1, ascii("r1")); field(out, 2, ascii("f")); field(out, 3, ascii("name"));
      varints(out, 4 << 3, NOON, 5 << 3, 4); field(out, 6, ascii("fig"));
    });
    byte[] message = bytes(out -> { field(out, 1, cell); varints(out, 4 << 3, 0); });
    String result = "org.apache.hadoop.hbase.client.Result";
    write("hbase-0.94", row, StandIn.of(result, out -> blob(out, bytes(cells -> blob(cells, keyValue)))), row, StandIn.of(result, out -> out.writeInt(0)));
    write("hbase", row, StandIn.of(result, out -> { varints(out, message.length); out.write(message); }), row, StandIn.of(result, out -> out.writeByte(0)));
  }

  static void streams() throws IOException {
    String typed = "org.apache.hadoop.typedbytes.TypedBytesWritable";
    byte[] word = bytes(out -> { out.writeByte(7); blob(out, ascii("fig")); });
    byte[] counts = bytes(out -> {
      out.writeByte(10); out.writeInt(1); out.write(word);
      out.writeByte(9); out.writeByte(3); out.writeInt(1); out.writeByte(6); out.writeDouble(2.5); out.writeByte(255);
    });
    write("typed-bytes", StandIn.of(typed, out -> blob(out, word)), StandIn.of(typed, out -> blob(out, counts)));
    write("flume",
        StandIn.of("com.cloudera.flume.handlers.hdfs.WriteableEventKey", out -> { out.writeLong(NOON); out.writeLong(0); }),
        StandIn.of("com.cloudera.flume.handlers.hdfs.WriteableEvent", out -> {
          blob(out, ascii("started")); out.writeLong(NOON); out.writeInt(3); out.writeLong(42); out.writeUTF("web1");
          out.writeInt(1); out.writeUTF("service"); blob(out, ascii("shop"));
        }));
  }

  static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  static byte[] bytes(Fields fields) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    fields.write(out);
    return Arrays.copyOf(out.getData(), out.getLength());
  }

  static void texts(DataOutput out, String... texts) throws IOException {
    for (String text : texts) {
      Text.writeString(out, text);
    }
  }

  static void blob(DataOutput out, byte[] content) throws IOException {
    new BytesWritable(content).write(out);
  }

  static void varints(DataOutput out, long... numbers) throws IOException {
    for (long n : numbers) {
      for (; n > 127; n >>>= 7) {
        out.writeByte((int) n | 128);
      }
      out.writeByte((int) n);
    }
  }

  static void field(DataOutput out, int number, byte[] content) throws IOException {
    varints(out, number << 3 | 2, content.length);
    out.write(content);
  }
}
