"""Has PySpark and hfmt shuffle the same records, and prints where they differ."""
import datetime
import random
import subprocess
import sys
from decimal import Decimal
from operator import add

from pyspark import Row, SparkConf, SparkContext

directory, hfmt = sys.argv[1:]
PARTS = 5
random.seed(1)


def word():
    return "".join(random.choice(random.choice(["abc", "aé", "a中", "a😀"])) for _ in range(random.randrange(20)))


def scalar():
    whole = random.randrange(-2**70, 2**70) >> random.randrange(70)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=random.randrange(2**51))
    return random.choice([
        None, True, -1, -1.0, float("inf"), whole, whole * 2.0 ** random.randrange(-90, 90), word(), word().encode(),
        Decimal(whole).scaleb(random.randrange(-9, 9)), moment, moment.date(),
    ])


def key():
    return random.choice([scalar(), scalar(), (scalar(), (scalar(), scalar())), (), Row(a=scalar(), b=scalar())])


def compare(name, source, flags, theirs, arrange=list):
    out = f"{directory}/{name}"
    subprocess.run([hfmt, "convert", source, out, "--partitions", str(PARTS), *flags.split()], check=True)
    ours = [sc.pickleFile(f"{out}/part-{part:05}", 1).collect() for part in range(PARTS)]
    if arrange(ours) != arrange(theirs.glom().collect()):
        print(name, "differs")


def by_value(parts):
    return [sorted(value for _, value in part) for part in parts]


def each_sorted(parts):
    return [sorted(part) for part in parts]


settings = {"spark.ui.enabled": "false", "spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
with SparkContext("local[2]", "shuffle", conf=SparkConf().setAll(settings.items())) as sc:
    keyed = sc.parallelize([(key(), i) for i in range(3000)], 2)
    keyed.saveAsPickleFile(directory + "/keyed")
    compare("placed", directory + "/keyed", "--partitioner pyspark", keyed.partitionBy(PARTS), by_value)

    source = directory + "/pairs"
    pairs = sc.parallelize([(word()[:3], random.randrange(-2**63, 2**63)) for _ in range(3000)], 2)
    pairs.saveAsPickleFile(source)
    compare("sums", source, "--reduce-by-key sum --partitioner pyspark", pairs.reduceByKey(add, PARTS), each_sorted)
    compare("sorted", source, "--sort-by value --desc", pairs.sortBy(lambda pair: pair[1], False), lambda parts: sum(parts, []))
print("done")
