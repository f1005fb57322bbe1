"""Prints, as JSON, the partitions that Spark makes of the pairs that package dataset saved."""
import json
import sys
from operator import add

from pyspark import SparkConf, SparkContext

PARTS = 7
directory = sys.argv[1]
settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}


def parts_of(rdd):
    return [sorted(json.dumps(e, separators=(",", ":")) for e in part) for part in rdd.glom().collect()]


with SparkContext("local[1]", "dataset", conf=SparkConf().setAll(settings.items())) as sc:
    pairs = sc.sequenceFile(directory + "/pairs").coalesce(1)
    rows = sc.pickleFile(directory + "/rows").map(lambda row: (row.word, row.size)).coalesce(1)
    slices = sc._jsc.parallelize(list(range(40)), PARTS).glom().collect()
    print(json.dumps({
        "Parallelize": [sorted(str(n) for n in part) for part in slices],
        "ReduceByKey": parts_of(pairs.reduceByKey(add, PARTS)),
        "GroupByKey": parts_of(pairs.groupByKey(PARTS).mapValues(sorted)),
        "FullOuterJoin": parts_of(pairs.fullOuterJoin(rows, PARTS)),
        "tuple keys": parts_of(pairs.map(lambda pair: (pair, 1)).reduceByKey(add, PARTS)),
    }))
