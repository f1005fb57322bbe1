"""Writes Parquet and Avro files with Spark, pyarrow and Avro's Java library.

The files NAME.* hold the records in NAME.jsonl, which is spelled here from the Python values.
"""

import base64
import datetime as dt
import glob
import json
import math
import os
import shutil
import sys
import tempfile
import time
import uuid
from decimal import Decimal

import numpy
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

UTC = dt.timezone.utc
COLUMNS = """flag boolean, tiny tinyint, small smallint, medium int, large bigint, single float, wide double,
    cents decimal(9,2), money decimal(18,4), huge decimal(38,10), text string, raw binary, day date,
    instant timestamp, clock timestamp_ntz, numbers array<int>, grid array<array<string>>,
    counts map<string,bigint>, lookup map<int,array<double>>, point struct<x:int,inner:struct<y:string>>,
    people array<struct<name:string,tags:array<string>>>, singles array<struct<only:int>>"""
FULL = dict(
    flag=True, tiny=127, small=32767, medium=2**31 - 1, large=2**63 - 1, single=0.5, wide=1234.5678,
    cents=Decimal("9999999.99"), money=Decimal("0.0001"), huge=Decimal("9" * 28 + "." + "9" * 10),
    text="größe 字 🍐", raw=b"\x00\xff", day=dt.date(2024, 2, 29),
    instant=dt.datetime(2024, 2, 29, 12, 30, 1, 123456, UTC), clock=dt.datetime(2024, 2, 29, 12, 30, 1, 5),
    numbers=[1, None, 3], grid=[["a", None], [], None, ["b"]], counts={"a": 1, "b": None},
    lookup={1: [1.5, None], 2: [], 3: None}, point=dict(x=1, inner=dict(y="deep")),
    people=[dict(name="Ada", tags=["x", "y"]), None, dict(name=None, tags=None), dict(name="", tags=[])],
    singles=[dict(only=1), dict(only=None)])
LEAST = dict(
    flag=False, tiny=-128, small=-32768, medium=-(2**31), large=-(2**63), single=math.nan, wide=-math.inf,
    cents=Decimal("-0.01"), money=Decimal("-99999999999999.9999"), huge=Decimal("-1.2800000000"),
    text="", raw=b"", day=dt.date(1969, 12, 31),
    instant=dt.datetime(1969, 12, 31, 23, 59, 59, 999999, UTC), clock=dt.datetime(1901, 1, 1),
    numbers=[], grid=[], counts={}, lookup={}, point=dict(x=None, inner=None), people=[], singles=[])
NULLS = dict.fromkeys(FULL)
TYPES = [FULL, NULLS, LEAST, {**NULLS, "numbers": [None], "grid": [[]], "point": dict(x=None, inner=dict(y=None))}]

ANCIENT = [dict(day=day, instant=dt.datetime.combine(day, dt.time(6, 30), UTC))
           for day in [dt.date(1, 1, 1), dt.date(1000, 2, 28), dt.date(1000, 3, 1), dt.date(1582, 10, 4),
                       dt.date(1582, 10, 15), dt.date(1899, 12, 31), dt.date(2000, 1, 1)]]

SALES = [dict(item="tea", year=2023, day=dt.date(2023, 1, 5), shop="a/b: 100%"),
         dict(item="jam", year=2024, day=dt.date(2024, 2, 29), shop=None)]


class Spelled(str):
    """JSON text that is finished."""


def spell(value):
    """Returns a value in hfmt's JSON."""
    match value:
        case Spelled():
            return value
        case dict():
            return "{" + ",".join(spell(str(k)) + ":" + spell(v) for k, v in value.items()) + "}"
        case list():
            return "[" + ",".join(map(spell, value)) + "]"
        case Decimal():
            return format(value, "f")
        case bytes():
            value = base64.b64encode(value).decode()
        case dt.date() | dt.time():
            value = value.isoformat().replace("+00:00", "Z")
        case float() if not math.isfinite(value):
            value = json.dumps(value)
    return json.dumps(value, ensure_ascii=False)


def start_spark():
    os.environ["TZ"] = "UTC"
    time.tzset()
    spark = (SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
             .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
             .config("spark.ui.showConsoleProgress", False).config("spark.sql.session.timeZone", "UTC")
             .config("spark.sql.warehouse.dir", tempfile.gettempdir()).getOrCreate())
    spark.sparkContext.setLogLevel("ERROR")
    return spark


class Fixtures:
    def __init__(self, spark, out):
        self.spark, self.out = spark, out
        os.makedirs(out)

    def path(self, name):
        return os.path.join(self.out, name)

    def expect(self, name, rows):
        with open(self.path(name + ".jsonl"), "w", encoding="utf-8") as f:
            f.writelines(spell(row) + "\n" for row in rows)

    def by_spark(self, name, frame, settings=(), **options):
        for key, value in dict(settings).items():
            self.spark.conf.set("spark.sql.parquet." + key, value)
        with tempfile.TemporaryDirectory() as scratch:
            frame.coalesce(1).write.options(**options).parquet(scratch + "/out")
            shutil.copy(glob.glob(scratch + "/out/*.parquet")[0], self.path(name + ".parquet"))
        for key in dict(settings):
            self.spark.conf.unset("spark.sql.parquet." + key)

    def spark_files(self):
        types = self.spark.createDataFrame(TYPES, COLUMNS)
        self.expect("types", TYPES)
        self.by_spark("types.spark", types)
        self.by_spark("types.legacy", types, {"writeLegacyFormat": True}, compression="lz4")
        self.by_spark("types.v2", types, {"outputTimestampType": "TIMESTAMP_MICROS"}, compression="zstd",
                      **{"parquet.writer.version": "v2", "parquet.enable.dictionary": False})
        ancient = self.spark.createDataFrame(ANCIENT, "day date, instant timestamp")
        legacy = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY"}
        self.expect("ancient", ANCIENT)
        self.by_spark("ancient.iso", ancient)
        self.by_spark("ancient.julian96", ancient, legacy)
        self.by_spark("ancient.julian", ancient, {**legacy, "outputTimestampType": "TIMESTAMP_MILLIS"})
        self.spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
        self.by_spark("refused-zone", ancient, legacy)
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")

    def partitioned(self):
        sales = self.spark.createDataFrame(SALES, "item string, year int, day date, shop string")
        self.expect("sales", SALES)
        sales.coalesce(1).write.partitionBy("year", "day", "shop").parquet(self.path("sales"))
        for folder, _, names in os.walk(self.path("sales")):
            for name in names:
                if name.endswith(".parquet"):
                    os.rename(os.path.join(folder, name), os.path.join(folder, "part-00000.snappy.parquet"))
                else:
                    os.remove(os.path.join(folder, name))

    def by_arrow(self, name, table, **options):
        pq.write_table(table, self.path(name + ".parquet"), store_schema=False, **options)

    def arrow_files(self):
        types = pq.read_table(self.path("types.v2.parquet")).replace_schema_metadata()
        self.by_arrow("types.arrow", types, compression="brotli", write_page_checksum=True, write_statistics=False)
        extra = dict(
            u8=(pa.uint8(), 255), u16=(pa.uint16(), 65535), u32=(pa.uint32(), 2**32 - 1), u64=(pa.uint64(), 2**64 - 1),
            half=(pa.float16(), numpy.float16(-2.25), -2.25), fixed=(pa.binary(3), b"abc"), nothing=(pa.null(), None),
            vast=(pa.decimal256(60, 1), Decimal("-" + "7" * 59 + ".5")),
            id=(pa.uuid(), uuid.UUID(int=0xABCDEF << 90).bytes, str(uuid.UUID(int=0xABCDEF << 90))),
            millis=(pa.time32("ms"), dt.time(23, 59, 59, 999000)), micros=(pa.time64("us"), dt.time(0, 0, 0, 1)),
            nanos=(pa.timestamp("ns", "UTC"), -1, "1969-12-31T23:59:59.999999999Z"))
        self.expect("extra", [{name: column[-1] for name, column in extra.items()}, dict.fromkeys(extra)])
        self.by_arrow("extra.arrow", pa.table({name: pa.array([c[1], None], c[0]) for name, c in extra.items()}))

        rows = [dict(id=i * i * (-1) ** i, word=None if i % 7 == 0 else f"word-{i // 3}", part=i + 0.5, odd=i % 2 == 1,
                     digits=[int(d) for d in str(i * 37)][: i % 5]) for i in range(150)]
        steps = pa.Table.from_pylist(rows)
        small = dict(row_group_size=60, data_page_size=128, write_batch_size=25, write_statistics=False)
        self.expect("steps", rows)
        self.by_arrow("steps.plain", steps, compression="none", dictionary_pagesize_limit=200, **small)
        for name, word, codec in [("delta", "DELTA_BYTE_ARRAY", "gzip"), ("lengths", "DELTA_LENGTH_BYTE_ARRAY", "lz4")]:
            encodings = dict(id="DELTA_BINARY_PACKED", word=word, part="BYTE_STREAM_SPLIT", odd="RLE")
            self.by_arrow("steps." + name, steps, compression=codec, data_page_version="2.0",
                          use_dictionary=False, column_encoding=encodings, **small)
        self.expect("empty", [])
        self.by_arrow("empty.arrow", steps.slice(0, 0))

    def by_java(self, name, schema, rows, codec="null"):
        """Writes rows that are in Avro's own JSON encoding."""
        jvm = self.spark._jvm
        avro = jvm.org.apache.avro
        parsed = avro.Schema.Parser().setValidateDefaults(False).parse(json.dumps(schema))
        writer = avro.file.DataFileWriter(avro.generic.GenericDatumWriter(parsed))
        writer.setCodec(avro.file.CodecFactory.fromString(codec)).setSyncInterval(100)
        writer.create(parsed, jvm.java.io.File(self.path(name + ".avro")))
        for row in rows:
            decoder = avro.io.DecoderFactory.get().jsonDecoder(parsed, json.dumps(row))
            writer.append(avro.generic.GenericDatumReader(parsed).read(None, decoder))
        writer.close()

    def avro_files(self):
        def record(name, **fields):
            return dict(type="record", name=name, fields=[dict(name=k, type=v) for k, v in fields.items()])

        def logical(stored, meaning, **more):
            return dict(type=stored, logicalType=meaning, **more)

        # For each field: its type, its value in Avro's JSON and, if that differs, in hfmt's.
        fields = dict(
            flag=("boolean", True), large=("long", -(2**63)), single=("float", 0.5), nothing=("null", None),
            text=(["string", "null"], {"string": "größe"}, "größe"), absent=(["null", "double"], None),
            raw=("bytes", "\x00\xff", b"\x00\xff"), suit=(dict(type="enum", name="Suit", symbols=["CLUBS", "HEARTS"]), "HEARTS"),
            again=("Suit", "CLUBS"), pair=(dict(type="fixed", name="other.Pair", size=2), "ab", b"ab"),
            pairs=(dict(type="map", values="other.Pair"), {"k": "cd"}, {"k": b"cd"}),
            numbers=(dict(type="array", items=["int", "long"]), [{"int": 1}, {"long": 2**40}], [1, 2**40]),
            either=(["int", "null", "string"], {"string": "x"}, dict(member0=None, member1="x")),
            price=(logical("bytes", "decimal", precision=5, scale=2), "\xff\x7f", Decimal("-1.29")),
            cost=(logical("fixed", "decimal", name="Cost", size=3, precision=6, scale=1), "\x00\x01\x00", Decimal("25.6")),
            day=(logical("int", "date"), -1, dt.date(1969, 12, 31)), noon=(logical("int", "time-millis"), 43200000, dt.time(12)),
            instant=(logical("long", "timestamp-millis"), -1, dt.datetime(1969, 12, 31, 23, 59, 59, 999000, UTC)),
            clock=(logical("long", "local-timestamp-micros"), 1, dt.datetime(1970, 1, 1, 0, 0, 0, 1)),
            id=(logical("fixed", "uuid", name="Id", size=16), "\x01" * 16, str(uuid.UUID(bytes=b"\x01" * 16))),
            unknown=(logical("int", "colour"), 7), inner=(record("Inner"), {}))
        schema = {**record("Kinds", **{name: f[0] for name, f in fields.items()}), "namespace": "example"}
        schema["fields"][0]["default"] = "of the wrong type"
        self.expect("kinds", [{name: f[-1] for name, f in fields.items()}])
        self.by_java("kinds.java", schema, [{name: f[1] for name, f in fields.items()}])

        self.expect("chain", [dict(n=1, next=dict(n=2, next=dict(n=3, next=None))), dict(n=4, next=None)])
        self.by_java("chain.java", record("Link", n="int", next=["null", "Link"]),
                     [dict(n=1, next={"Link": dict(n=2, next={"Link": dict(n=3, next=None)})}), dict(n=4, next=None)])
        self.expect("words", ["a", "b"])
        self.by_java("words.java", "string", ["a", "b"])
        pairs = [dict(key=f"fruit-{i}", value=i * i) for i in range(30)]
        self.expect("pairs", pairs)
        for codec in ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]:
            self.by_java("pairs." + codec, record("Pair", value="int", key="string"), pairs, codec)

    def write_all(self):
        self.spark_files()
        self.partitioned()
        self.arrow_files()
        self.avro_files()


if __name__ == "__main__":
    Fixtures(start_spark(), sys.argv[1]).write_all()
