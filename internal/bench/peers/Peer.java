import java.io.File;
import java.util.Arrays;
import org.apache.hadoop.fs.FileUtil;

/** Runs one job: "make SHAPE RECORDS FORM OUT", or "JOB IN OUT [ARG...]", which is timed. */
public class Peer {
  static final int RUNS = Integer.getInteger("runs", 4);
  static final int CORES = Runtime.getRuntime().availableProcessors();

  interface Job {
    void run() throws Exception;
  }

  public static void main(String[] args) throws Exception {
    String name = args[0];
    if (name.equals("make")) {
      Inputs.make(args[1], Integer.parseInt(args[2]), args[3], args[4]);
      System.exit(0);
    }
    String in = args[1], out = args[2];
    String[] rest = Arrays.copyOfRange(args, 3, args.length);
    Job job = switch (name) {
      case "read" -> () -> HadoopJobs.read(in, false);
      case "keep" -> () -> HadoopJobs.keep(in);
      case "copy" -> () -> HadoopJobs.copy(in, out, rest[0], CORES);
      case "merge" -> () -> HadoopJobs.copy(in, out, rest[0], 1);
      case "to-avro" -> () -> AvroJobs.write(in, out);
      case "from-avro" -> () -> AvroJobs.read(in, out);
      default -> SparkJobs.named(name, in, out, rest);
    };
    long best = Long.MAX_VALUE;
    for (int i = 0; i < RUNS; i++) {
      FileUtil.fullyDelete(new File(out));
      long start = System.nanoTime();
      job.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(best + " " + (name.equals("read") || name.equals("keep") ? HadoopJobs.read(in, true) : 0));
    System.exit(0);
  }
}
