"""PySpark's side of the benchmark, with the same command line as Peer.java."""
import json
import os
import shutil
import sys
import time

from pyspark import SparkConf, SparkContext

RUNS = 4
CORES = len(os.sched_getaffinity(0))
CONF = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.log.level": "ERROR",
    "spark.hadoop.fs.local.block.size": str(1 << 40),
}


def user(i):
    mixed = i * 2654435761 % 2**32
    return f"user{mixed % 200000}", {"id": i, "name": f"name{mixed % 9973}", "score": mixed % 1000 / 8, "active": mixed % 3 == 0}


def as_line(pair):
    return json.dumps({"key": pair[0], "value": pair[1]}, separators=(",", ":"))


def main(name, *args):
    sc = SparkContext("local[*]", "bench", conf=SparkConf().setAll(CONF.items()))
    sc._jvm.org.apache.hadoop.fs.FileSystem.getLocal(sc._jsc.hadoopConfiguration()).setWriteChecksum(False)
    if name == "make":
        _, records, _, out = args
        sc.range(int(records), numSlices=CORES).map(user).saveAsPickleFile(out)
        return
    source, out = args
    jobs = {
        "pickle-to-jsonl": lambda: sc.pickleFile(source, CORES).map(as_line).saveAsTextFile(out),
        "save-pickle": lambda: sc.sequenceFile(source, minSplits=CORES).saveAsPickleFile(out),
    }
    times = []
    for _ in range(RUNS):
        shutil.rmtree(out, ignore_errors=True)
        start = time.perf_counter_ns()
        jobs[name]()
        times.append(time.perf_counter_ns() - start)
    print(min(times), 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
