"""Writes the same few rows as JSON, as Hive tables, as CSV and as show() draws them."""
import contextlib
import glob
import os
import shutil
import sys
from datetime import date, datetime
from decimal import Decimal

from pyspark.sql import SparkSession
from pyspark.sql.functions import expr

COLUMNS = (
    "id int, name string, score double, price decimal(8,2), paid boolean, day date, seen timestamp, raw binary, "
    "tags array<string>, stock map<string,array<int>>, home struct<city:string,zips:array<int>>"
)
ROWS = [
    (1, "李三", 1e10, Decimal("1.50"), True, date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5, 120000), b"\x01\xab",
     ["a", None, ""], {"k": [2, None], "l": []}, ("Oslo", [4, 5])),
    (2, "", -0.001, Decimal("-7.00"), False, date(1969, 12, 31), datetime(1969, 12, 31, 23, 59, 59), b"", [], {}, (None, None)),
    (None,) * 11,
    (4, 'say "hi", a|b\\c\ttwice over', 0.1, Decimal("0.05"), True, None, None, bytes(range(9)), ["x,y"], {"m": None}, ("", [])),
    (5, "😀 half of one p😀😀 is cut", float("nan"), None, None, None, None, None, None, None, None),
]
STAFF = [("张三", 15), ("李四", 17), ("Ann", 21)]

out = sys.argv[1]
spark = (
    SparkSession.builder.master("local[1]").enableHiveSupport()
    .config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false").config("spark.sql.session.timeZone", "UTC").getOrCreate()
)
orders = spark.createDataFrame(ROWS, COLUMNS).coalesce(1)
orders = orders.withColumn("stock", expr("map_from_entries(array_sort(map_entries(stock)))"))
orders.createTempView("orders")


def keep(name):
    """Moves the one part in the directory "part" to the fixture of this name."""
    [part] = glob.glob("part/part-*")
    shutil.move(part, os.path.join(out, name))
    shutil.rmtree("part")


def hive(name, storage):
    spark.sql(f"INSERT OVERWRITE LOCAL DIRECTORY '{os.getcwd()}/part' {storage} SELECT * FROM orders")
    keep(name)


def show(name, frame, **options):
    with open(os.path.join(out, name), "w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
        frame.show(**options)


with open(os.path.join(out, "orders.columns"), "w") as file:
    print(COLUMNS, file=file)
orders.write.json("part", ignoreNullFields=False)
keep("orders.json")
orders.select("id", "name", "score", "price", "paid", "day", "seen").write.csv("part", header=True)
keep("orders-spark.csv")
hive("orders-hive.txt", "STORED AS TEXTFILE")
hive("orders-hive.seq", "STORED AS SEQUENCEFILE")
hive("orders-hive-custom.txt", r"""ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' ESCAPED BY '\\'
     COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY '=' STORED AS TEXTFILE""")

show("orders.show", orders)
show("orders-whole.show", orders, truncate=False)
show("orders-vertical.show", orders, n=2, vertical=True)
show("orders-top.show", orders, n=1)
show("orders-none.show", orders.limit(0))
show("orders-none-vertical.show", orders.limit(0), vertical=True)

with open(os.path.join(out, "staff.txt"), "w", encoding="utf-8") as file:
    file.writelines(f"{name} {age}\n" for name, age in STAFF)
show("staff.show", spark.read.csv(os.path.join(out, "staff.txt"), "name string, age int", sep=" "))
