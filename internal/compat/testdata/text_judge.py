"""Crosses text, CSV and show() with Spark: text_judge.py DIR HFMT. Prints each difference, then "done"."""
import base64
import contextlib
import glob
import io
import json
import os
import random
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from pyspark.sql import SparkSession

os.chdir(sys.argv[1])
HADOOP, AIRLIFT = "org.apache.hadoop.io.compress.", "io.airlift.compress."
CODECS = {
    "none": None, "deflate": HADOOP + "DefaultCodec", "gzip": HADOOP + "GzipCodec", "bzip2": HADOOP + "BZip2Codec",
    "snappy": HADOOP + "SnappyCodec", "lz4": HADOOP + "Lz4Codec", "zstd": AIRLIFT + "zstd.ZstdCodec",
    "lzo": AIRLIFT + "lzo.LzoCodec", "lzop": AIRLIFT + "lzo.LzopCodec",
}
FLAT = "id long, name string, score double, share float, price decimal(20,3), paid boolean, day date, seen timestamp"
NESTED = FLAT + ", raw binary, tags array<string>, stock map<string,int>, home struct<city:string,zips:array<int>>"
INPUT = "org.apache.hadoop.mapreduce.lib.input."

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false").config("spark.sql.session.timeZone", "UTC")
    .config("spark.hadoop.io.compression.codecs", ",".join(filter(None, CODECS.values()))).getOrCreate()
)
sc = spark.sparkContext
rng = random.Random(1)


def hfmt(*args):
    return subprocess.run([sys.argv[2], *args], check=True, stdout=subprocess.PIPE).stdout.decode()


def records(*args):
    values = map(json.loads, hfmt("cat", "--to", "jsonl", *args).split("\n")[:-1])
    return [(v["key"], v["value"]) if isinstance(v, dict) else v for v in values]


def same(what, ours, theirs):
    if ours != theirs or not theirs:
        first = next(((a, b) for a, b in zip(ours, theirs) if a != b), (len(ours), len(theirs)))
        print(f"{what}: hfmt has {first[0]!r}, Spark has {first[1]!r}")


def text(alphabet, longest=12):
    return "".join(rng.choices(alphabet, k=rng.randrange(longest)))


def save(name, content, encoding="utf-8"):
    with open(name, "w", encoding=encoding, newline="") as file:
        file.write(content)


def hadoop_reads(path, input_format, key, split_size, conf={}):
    conf = {"mapreduce.input.fileinputformat.split.maxsize": str(split_size), **conf}
    return sc.newAPIHadoopFile(path, INPUT + input_format, "org.apache.hadoop.io." + key, "org.apache.hadoop.io.Text", conf=conf).collect()


def cross_codecs():
    lines = [text("abc é李😀\t", 60) for _ in range(40_000)]
    save("lines.txt", "".join(line + "\n" for line in lines))
    source = sc._jsc.textFile("lines.txt", 1)
    for name, codec in CODECS.items():
        hfmt("convert", "lines.txt", f"ours-{name}/", "--codec", name)
        same(f"reading hfmt's {name}", lines, sc.textFile(f"ours-{name}", 3).collect())
        source.saveAsTextFile(f"theirs-{name}", *([sc._jvm.java.lang.Class.forName(codec)] if codec else []))
        same(f"reading Spark's {name}", records(f"theirs-{name}", "--split-size", "100000"), lines)


def cross_lines():
    save("mixed.txt", "\ufeff" + "".join(text("ab\t\r\né") for _ in range(300)))
    for delimiter in (None, "\n", "ab", "\r\n"):
        conf = {"textinputformat.record.delimiter": delimiter} if delimiter else {}
        flags = ["--delimiter", delimiter] if delimiter else []
        same(f"offsets with {delimiter!r}", records("mixed.txt", "--offsets", "--split-size", "7", *flags),
             hadoop_reads("mixed.txt", "TextInputFormat", "LongWritable", 311, conf))
    same("kvtext", records("mixed.txt", "--from", "kvtext"), hadoop_reads("mixed.txt", "KeyValueTextInputFormat", "Text", 311))

    pairs = [("k", 1e10), (1, True), ("a", None), (None, "v"), ("é", 0.001)]
    save("pairs.jsonl", "".join(json.dumps({"key": k, "value": v}) + "\n" for k, v in pairs))
    sc.parallelize(pairs, 1).saveAsNewAPIHadoopFile("pairs", "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat",
                                                    "org.apache.hadoop.io.Text", "org.apache.hadoop.io.Text")
    with open("pairs/part-r-00000", encoding="utf-8") as file:
        same("TextOutputFormat", hfmt("cat", "pairs.jsonl", "--to", "text").split("\n"), file.read().split("\n"))


def cross_whole_files():
    os.mkdir("small")
    for name, content in {"a b.txt": "\ufeffone\r\ntwo", "empty": "", "é%20": "x"}.items():
        save("small/" + name, content)
    [packed] = glob.glob("theirs-gzip/part-*")
    os.rename(packed, "small/lines.gz")
    same("wholeTextFiles", records("small", "--from", "wholetext"), sorted(sc.wholeTextFiles("small").collect()))
    same("binaryFiles", [(k, base64.b64decode(v)) for k, v in records("small", "--from", "binary")], sorted(sc.binaryFiles("small").collect()))


def random_row(alphabet):
    def maybe(value):
        return None if rng.random() < 0.15 else value

    # Before JDK 19, Java prints some doubles above 2^53 with a needless digit.
    return tuple(map(maybe, (
        rng.getrandbits(64) - 2**63, text(alphabet, 30), rng.gauss(0, 1) * 10.0 ** rng.randrange(-9, 15), rng.random(),
        Decimal(rng.getrandbits(60) - 2**59).scaleb(-3), rng.random() < 0.5, date(1900, 1, 1) + timedelta(rng.randrange(60_000)),
        datetime(1950, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=rng.getrandbits(41)), rng.randbytes(rng.randrange(9)),
        [maybe(text(alphabet)) for _ in range(rng.randrange(3))], {text(alphabet): maybe(7)}, (maybe(text(alphabet)), maybe([1, None])),
    )))


def cross_csv():
    frame = spark.createDataFrame([random_row('ab ,;"\\\né李')[:8] for _ in range(2000)], FLAT).coalesce(1)
    rows = frame.collect()
    frame.write.json("flat", ignoreNullFields=False)
    want = hfmt("cat", "flat", "--columns", FLAT, "--to", "jsonl").split("\n")
    keep_spaces = {"ignoreLeadingWhiteSpace": False, "ignoreTrailingWhiteSpace": False, "header": True}
    for i, (form, separator, escape) in enumerate([("csv", ",", '"'), ("csv", ",", "\\"), ("tsv", "\t", '"')]):
        frame.write.csv(f"theirs{i}", sep=separator, escape=escape, **keep_spaces)
        got = hfmt("cat", f"theirs{i}", "--from", form, "--columns", FLAT, "--header", "--escape", escape, "--to", "jsonl")
        same(f"reading Spark's {form} with {escape}", got.split("\n"), want)
        hfmt("convert", "flat", f"ours{i}.{form}", "--columns", FLAT, "--output-escape", escape)
        # Spark reads a quoted empty string as null unless null has another spelling, and then an empty cell stays null.
        back = spark.read.csv(f"ours{i}.{form}", FLAT, sep=separator, escape=escape, multiLine=True, header=True, mode="FAILFAST", nullValue="\x01")
        same(f"reading hfmt's {form} with {escape}", back.collect(), rows)


def cross_json_and_show():
    frame = spark.createDataFrame([random_row("ab \n\t\\é李Ａ😀\u0301") for _ in range(300)], NESTED).coalesce(1)
    frame.write.json("nested")
    hfmt("convert", "nested", "ours.jsonl", "--columns", NESTED)
    same("reading hfmt's JSON", spark.read.json("ours.jsonl", NESTED, mode="FAILFAST").collect(), frame.collect())
    for flags, options in [
        ([], {}), (["-n", "300"], {"n": 300}), (["-n", "299", "--no-truncate"], {"n": 299, "truncate": False}),
        (["--vertical"], {"vertical": True}), (["--vertical", "--no-truncate", "-n", "1"], {"n": 1, "vertical": True, "truncate": False}),
    ]:
        with contextlib.redirect_stdout(io.StringIO()) as drawn:
            frame.show(**options)
        same(f"show {flags}", hfmt("cat", "nested", "--columns", NESTED, "--to", "table", *flags).split("\n"), drawn.getvalue().split("\n"))


for cross in (cross_codecs, cross_lines, cross_whole_files, cross_csv, cross_json_and_show):
    cross()
print("done")
