"""Prints each query of a file with Spark's answer to it. Arguments: the table t as CSV, the file, a scratch directory."""
import sys

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

COLUMNS = """id int, big bigint, f double, g float, p decimal(10,2), w decimal(30,2), digits string, word string,
    day date, at timestamp, flag boolean, spelled string"""

table, answers, scratch = sys.argv[1:]
spark = (SparkSession.builder.master("local[1]").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false")
         .config("spark.sql.shuffle.partitions", "1").config("spark.sql.session.timeZone", "UTC")
         .config("spark.sql.warehouse.dir", scratch).getOrCreate())
spark.sparkContext.setLogLevel("OFF")
spark.read.schema(COLUMNS).csv(table).createTempView("t")
for line in open(answers, encoding="utf-8"):
    query = line.rstrip("\n").split(" => ")[0]
    try:
        result = spark.sql(query)
        names = [f"c{i}" for i in range(len(result.columns))]
        rows = result.toDF(*names).selectExpr(*[f"string({name})" for name in names]).collect()
        answer = "; ".join(",".join("null" if cell is None else cell for cell in row) for row in rows)
    except (PySparkException, Py4JJavaError):
        answer = "error"
    print(query, "=>", answer)
