"""Prints the word counts that hfmt left in DIR/counts, and saves Spark's own beside them."""
import sys
from operator import add

from pyspark import SparkConf, SparkContext

directory = sys.argv[1]
settings = {"spark.ui.enabled": "false", "spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
with SparkContext("local[2]", "hdfs", conf=SparkConf().setAll(settings.items())) as sc:
    print(sorted(sc.sequenceFile(directory + "/counts").collect()))
    words = sc.textFile(directory + "/words.txt").flatMap(str.split)
    counts = words.map(lambda word: (word, 1)).reduceByKey(add).sortByKey(numPartitions=2).cache()
    counts.saveAsSequenceFile(directory + "/theirs.seq")
    counts.saveAsTextFile(directory + "/theirs.txt")
