"""Prints, as a JSON list, what Spark shows for each query. Arguments: the staff file, a directory for sales, the queries."""
import contextlib
import io
import json
import sys

from pyspark.sql import SparkSession

staff, sales, *queries = sys.argv[1:]
spark = (SparkSession.builder.master("local[1]").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", "false")
         .config("spark.sql.shuffle.partitions", "1").config("spark.sql.session.timeZone", "UTC")
         .config("spark.sql.warehouse.dir", sales + "-warehouse").getOrCreate())
spark.read.schema("name string, sex string, age int").option("sep", " ").csv(staff).createTempView("staff")
spark.sql("""
    select id, cast(id % 50 as int) age, cast(id * 0.07 as decimal(9, 2)) price,
        cast(12345678901234567 + id * 0.01 as decimal(30, 2)) wide, cast(id / 10 as float) weight,
        case when id % 7 = 0 then double('NaN') when id % 7 = 1 then null else id / 4 end score, id % 2 = 0 even,
        date_add(date'2024-02-27', cast(id % 5 as int)) day, timestamp_millis(1700000000000 + id * 250) at,
        binary(string(id)) raw, named_struct('ids', array(id), 'day', date'2020-01-02') nested
    from range(200)""").write.parquet(sales)
spark.read.parquet(sales).createTempView("sales")
shown = []
for query in queries:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        spark.sql(query).show()
    shown.append(text.getvalue())
print(json.dumps(shown))
