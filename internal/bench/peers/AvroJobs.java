import java.io.File;
import org.apache.avro.*;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.io.*;

/** The logs to and from Avro, with Avro's Java library. */
class AvroJobs {
  static final Schema SCHEMA = SchemaBuilder.record("pair").fields().requiredLong("key").requiredString("value").endRecord();

  static void write(String in, String out) throws Exception {
    new File(out).mkdirs();
    HadoopJobs.inTasks(Peer.CORES, in, (index, records) -> {
      try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(SCHEMA))) {
        writer.setCodec(CodecFactory.snappyCodec()).create(SCHEMA, new File(out, "part-" + index + ".avro"));
        var row = new GenericData.Record(SCHEMA);
        while (records.next()) {
          var line = (Text) records.value();
          row.put(0, ((LongWritable) records.key()).get());
          row.put(1, new Utf8(line.copyBytes()));
          writer.append(row);
        }
      }
    });
  }

  static void read(String in, String out) throws Exception {
    HadoopJobs.inParallel(Peer.CORES, core -> {
      try (var reader = new DataFileReader<GenericRecord>(new File(in, "part-" + core + ".avro"), new GenericDatumReader<>());
          var output = new HadoopJobs.Output(out + "/part-" + core, "none")) {
        var key = new LongWritable();
        var value = new Text();
        for (GenericRecord row = null; reader.hasNext(); ) {
          row = reader.next(row);
          var line = (Utf8) row.get(1);
          key.set((Long) row.get(0));
          value.set(line.getBytes(), 0, line.getByteLength());
          output.write(key, value);
        }
      }
    });
  }
}
