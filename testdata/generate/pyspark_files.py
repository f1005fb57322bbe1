"""Has PySpark write small pickle and text files into the folder that is named."""
import collections
import datetime
import decimal
import sys

from pyspark import Row, SparkConf, SparkContext

Point = collections.namedtuple("Point", "x y")


class Reading:
    def __init__(self, level):
        self.level = level


class Polar(Point):
    def size(self):
        return abs(complex(*self))


out = sys.argv[1]
conf = SparkConf().setMaster("local[1]").set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1")
with SparkContext(conf=conf) as sc:
    fruit = sc.parallelize([("quince", 3), ("fig", 12), ("plum", 7)], 4)
    fruit.saveAsPickleFile(f"{out}/fruit")
    fruit.coalesce(1).saveAsTextFile(f"{out}/fruit-text")
    sc.parallelize(range(125), 1).saveAsPickleFile(f"{out}/numbers")
    sc.parallelize([Row(name="Ada", tags={"x"}), Row(name="Bo", tags=set())], 1).saveAsPickleFile(f"{out}/rows")
    sc.parallelize([Point(2, 0.5), Point(1, 1.5)], 1).saveAsPickleFile(f"{out}/points")
    sc.parallelize([Reading(0.5), Polar(3, 4), collections.defaultdict(lambda: 0, a=1)], 1).saveAsPickleFile(f"{out}/by-value")

    numbers = sc.parallelize(range(200), 1)
    numbers.map(lambda i: (f"word{i * 7919 % 1000}", i**3)).saveAsPickleFile(f"{out}/counts")
    numbers.map(lambda i: (f"user{i}", {"id": i * 1000, "page": f"/item/{i * 31}", "score": i / 7, "seen": i % 2 == 0})).saveAsPickleFile(f"{out}/events")
    Person = Row("name", "born", "balance")
    numbers.map(lambda i: Person(f"name{i}", datetime.date(1900 + i, 1, 2), decimal.Decimal(i) / 4)).saveAsPickleFile(f"{out}/people")
