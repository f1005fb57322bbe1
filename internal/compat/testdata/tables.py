"""Has Spark, pyarrow and Avro's Java library read what hfmt writes, and hfmt read what they write.

Usage: tables.py HFMT SCRATCH. Prints a JSON object with each check's failure, or null.
"""

import contextlib
import datetime as dt
import glob
import io
import json
import os
import pathlib
import random
import runpy
import subprocess
import sys
import types
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

binary, scratch = sys.argv[1:]
generator = types.SimpleNamespace(**runpy.run_path(str(pathlib.Path(__file__).parents[3] / "testdata/generate/tables.py")))
spark = generator.start_spark()
fixtures = generator.Fixtures(spark, scratch + "/theirs")
results = {}


@contextlib.contextmanager
def check(name):
    results[name] = None
    try:
        yield
    except Exception as e:
        results[name] = f"{type(e).__name__}: {e}"[:2000]


def same(got, want):
    if repr(got) != repr(want):  # NaN equals NaN, and -0.0 differs from 0.0
        at = len(os.path.commonprefix([repr(got), repr(want)]))
        raise AssertionError(f"got ...{repr(got)[max(0, at - 80):at + 200]}, want ...{repr(want)[max(0, at - 80):at + 200]}")


def hfmt(*args):
    done = subprocess.run([binary, *args], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise AssertionError(done.stderr)
    return done.stdout


def rewritten(source, name, *flags):
    hfmt("convert", source, f"{scratch}/{name}", "--overwrite", *flags)
    return f"{scratch}/{name}"


def by_spark(path):
    frame = spark.read.parquet(path)
    return frame.schema.simpleString(), frame.collect()


def by_arrow(path):
    return pq.read_table(path, page_checksum_verification=True).to_pylist()


def printed_schema(frame):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        frame.printSchema()
    return out.getvalue()


def by_java(path):
    """Returns a file's schema, and its records in Avro's own JSON encoding."""
    jvm = spark._jvm
    avro = jvm.org.apache.avro
    reader = avro.file.DataFileReader(jvm.java.io.File(path), avro.generic.GenericDatumReader())
    schema, out = reader.getSchema(), jvm.java.io.ByteArrayOutputStream()
    writer, encoder = avro.generic.GenericDatumWriter(schema), avro.io.EncoderFactory.get().jsonEncoder(schema, out)
    while reader.hasNext():
        writer.write(reader.next(), encoder)
    encoder.flush()
    reader.close()
    return json.loads(schema.toString()), [json.loads(line) for line in out.toString("UTF-8").split("\n") if line]


def from_avro_json(value, schema):
    """Returns the Python value that Avro's JSON stands for."""
    if value is None:
        return None
    if isinstance(schema, list):
        return from_avro_json(*value.values(), schema[1])
    kind, meaning = (schema, None) if isinstance(schema, str) else (schema["type"], schema.get("logicalType"))
    epoch = dt.datetime(1970, 1, 1)
    match meaning or kind:
        case "record":
            return {f["name"]: from_avro_json(value[f["name"]], f["type"]) for f in schema["fields"]}
        case "map" if kind == "array":
            return dict(from_avro_json(entry, schema["items"]).values() for entry in value)
        case "map":
            return {k: from_avro_json(v, schema["values"]) for k, v in sorted(value.items())}
        case "array":
            return [from_avro_json(item, schema["items"]) for item in value]
        case "decimal":
            return Decimal(f"{int.from_bytes(value.encode('latin-1'), signed=True)}E-{schema['scale']}")
        case "bytes":
            return value.encode("latin-1")
        case "float" | "double":
            return float(value)
        case "date":
            return epoch.date() + dt.timedelta(value)
        case "timestamp-micros":
            return epoch.replace(tzinfo=dt.timezone.utc) + dt.timedelta(microseconds=value)
        case "local-timestamp-micros":
            return epoch + dt.timedelta(microseconds=value)
    return value


def check_reading():
    for path in glob.glob(fixtures.path("*.*.*")) + [fixtures.path("sales")]:
        name = os.path.basename(path)
        with check("hfmt reads " + name):
            same(hfmt("cat", path), pathlib.Path(fixtures.path(name.split(".")[0] + ".jsonl")).read_text("utf-8"))


def check_parquet():
    theirs = fixtures.path("types.v2.parquet")
    for codec in ["none", "snappy", "gzip", "zstd", "lz4"]:
        with check("Spark and pyarrow read Parquet with " + codec):
            ours = rewritten(theirs, "ours", "--codec", codec)
            same(by_spark(ours), by_spark(theirs))
            same(by_arrow(ours), by_arrow(theirs))
    with check("pyarrow reads the types that Spark lacks"):
        want = [{**row, "u64": row["u64"] and Decimal(row["u64"]), "half": row["half"] and float(row["half"]), "id": row["id"] and str(row["id"])}
                for row in by_arrow(fixtures.path("extra.arrow.parquet"))]
        same(by_arrow(rewritten(fixtures.path("extra.arrow.parquet"), "extra.parquet")), want)
    with check("Spark reads dates that were in its legacy calendar"):
        theirs = fixtures.path("ancient.julian96.parquet")
        spelled = lambda path: spark.read.parquet(path).selectExpr("string(day)", "string(instant)").collect()
        same(spelled(rewritten(theirs, "ancient.parquet")), spelled(theirs))
    with check("Spark and pyarrow read an empty file"):
        ours = rewritten(fixtures.path("empty.arrow.parquet"), "empty.parquet")
        same((by_spark(ours), by_arrow(ours)), (by_spark(fixtures.path("empty.arrow.parquet")), []))
    with check("Spark and pyarrow read columns that are always null or empty"):
        pathlib.Path(scratch, "void.jsonl").write_text('{"a":null,"b":[],"c":{},"d e.f":1}\n')
        ours = rewritten(scratch + "/void.jsonl", "void.parquet")
        same([row.asDict() for row in by_spark(ours)[1]], [{"a": None, "b": [], "c": {}, "d e.f": 1}])
        same(by_arrow(ours), [{"a": None, "b": [], "c": [], "d e.f": 1}])


def check_row_groups():
    """Many pages and row groups, with dictionaries that fill up, and statistics that filters trust."""
    r, count = random.Random(1), 200_000
    table = pa.table(dict(
        id=range(-count // 2, count // 2), one=[7] * count, part=[r.choice([0.0, -0.0, None, 1.5]) for _ in range(count)],
        word=[None if i < 70_000 else "é" * (i % 2) + "w" * 40 + str(r.randrange(10 if i < 120_000 else i)) for i in range(count)],
        price=pa.array([Decimal(i - 1000).scaleb(-2) for i in range(count)], pa.decimal128(30, 2)),
        bits=[[r.random() < 0.5 for _ in range(i % 3)] for i in range(count)]))
    pq.write_table(table, scratch + "/large.parquet")
    for size in ["16M", "200K"]:
        with check("Spark and pyarrow read and filter row groups of " + size):
            ours = rewritten(scratch + "/large.parquet", "groups.parquet", "--block-size", size)
            same(by_arrow(ours), table.to_pylist())
            for where in ["true", "id < -99990", "price < 0", "part = 0.0", "word is null", "word > 'x'", "one = 7 and id = 5"]:
                summary = lambda path: spark.read.parquet(path).where(where).selectExpr("count(*)", "sum(hash(*))").collect()
                same(summary(ours), summary(scratch + "/large.parquet"))


def check_avro():
    for codec in ["none", "snappy", "deflate", "bzip2", "zstd"]:
        with check("Java reads Avro with " + codec):
            schema, rows = by_java(rewritten(fixtures.path("types.spark.parquet"), "ours.avro", "--codec", codec))
            same(generator.spell([from_avro_json(row, schema) for row in rows]), generator.spell(generator.TYPES))
    for name in ["kinds.java.avro", "words.java.avro", "pairs.xz.avro"]:
        with check("a copy keeps the schema of " + name):
            (schema, rows), (their_schema, their_rows) = by_java(rewritten(fixtures.path(name), "copy.avro")), by_java(fixtures.path(name))
            same(schema, their_schema)
            same(json.dumps(rows).replace('{"long": 1}', '{"int": 1}'), json.dumps(their_rows))  # int or long is read as long
    with check("Java accepts the names that stand for forbidden ones"):
        pathlib.Path(scratch, "names.jsonl").write_text('{"a b":1,"a_b":2,"1st":3,"":4,"é":5}\n', "utf-8")
        schema, rows = by_java(rewritten(scratch + "/names.jsonl", "names.avro"))
        spark._jvm.org.apache.avro.Schema.Parser().parse(json.dumps(schema))
        same(list(from_avro_json(rows[0], schema).values()), [1, 2, 3, 4, 5])


def check_schema():
    for name in ["types.spark.parquet", "types.legacy.parquet", "steps.plain.parquet", "sales"]:
        with check("schema equals printSchema() for " + name):
            same(hfmt("schema", fixtures.path(name)), printed_schema(spark.read.parquet(fixtures.path(name))))
    with check("schema equals printSchema() for --columns"):
        pathlib.Path(scratch, "none.csv").write_text("\n")
        columns = generator.COLUMNS + ", `odd\tname` map<struct<a:int>,string>"
        same(hfmt("schema", scratch + "/none.csv", "--columns", columns), printed_schema(spark.createDataFrame([], columns)))
    with check("directories get the types that Spark gives them"):
        for values in [("1", "3000000000", "1.5", "2020-01-01 10%3A00%3A00", "1" * 20), ("2", "1", "2", "2020-01-01 10%3A00%3A01", "1")]:
            folder = pathlib.Path(scratch, "typed", *[f"c{i}={v}" for i, v in enumerate(values)])
            folder.mkdir(parents=True)
            pq.write_table(pa.table(dict(a=[1])), folder / "part.parquet")
        theirs = spark.read.parquet(scratch + "/typed")
        same(hfmt("schema", scratch + "/typed"), printed_schema(theirs))
        same(sorted(by_spark(rewritten(scratch + "/typed", "typed.parquet"))[1]), sorted(theirs.collect()))


fixtures.write_all()
for step in [check_reading, check_parquet, check_row_groups, check_avro, check_schema]:
    step()
print(json.dumps(results))
