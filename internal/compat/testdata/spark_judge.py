"""Runs PySpark's savers into hfmt, and hfmt into its loaders. Arguments: hfmt, a scratch folder, python_values.py."""
import ast
import collections
import glob
import itertools
import json
import os
import random
import subprocess
import sys

import numpy as np
from pyspark import SparkConf, SparkContext

HFMT, SCRATCH, VALUES = sys.argv[1:]
OLD, NEW_IN, NEW_OUT = "org.apache.hadoop.mapred.", "org.apache.hadoop.mapreduce.lib.input.", "org.apache.hadoop.mapreduce.lib.output."
IO = "org.apache.hadoop.io."
numbers = itertools.count()
rng = random.Random(1)


def fresh():
    return f"{SCRATCH}/{next(numbers)}"


def hfmt(*args):
    done = subprocess.run([HFMT, *args], capture_output=True)
    if done.returncode:
        sys.exit(f"hfmt {args}: {done.stderr.decode()}")
    return done.stdout.decode().split("\n")[:-1]


def convert(source, *args):
    path = fresh()
    hfmt("convert", source, path, *args)
    return path


def saved(save):
    path = fresh()
    save(path)
    return path


def parts(path):
    """Spark lists a local folder in no order, but sorts what a pattern matches."""
    return path + "/part-*"


def describe(x):
    """Returns something that is equal for two values only if their types and contents are."""
    if isinstance(x, np.ndarray):
        return "ndarray", str(x.dtype.newbyteorder("=")), x.shape, describe(x.tolist())  # loading may swap the bytes
    if hasattr(x, "__fields__"):
        return type(x), list(x.__fields__), describe(tuple(x))
    if isinstance(x, (np.generic, int, float, str, bytes, type(None))):
        return type(x), repr(x)
    if type(x) in (list, tuple):
        return type(x), [describe(item) for item in x]
    if type(x) in (set, frozenset, dict):
        return type(x), sorted(repr(describe(item)) for item in (x.items() if type(x) is dict else x))
    if isinstance(x, type) or callable(x) and hasattr(x, "__qualname__"):
        return x.__qualname__, getattr(x, "_fields", None)
    return describe(type(x)), [describe(list(part) if hasattr(part, "__next__") else part) for part in x.__reduce_ex__(4)]


def check(name, got, want):
    wrong = [(g, w) for g, w in zip(got, want) if describe(g) != describe(w)]
    verdict = f"{len(got)} records, want {len(want)}" if len(got) != len(want) or not want else f"(got, want): {ascii(wrong)[:1500]}" if wrong else "ok"
    print(name, verdict.replace("\n", " "), sep="\t")


def word():
    return "".join(rng.choices("ab '\"\\,é中😀\u200b", k=rng.randrange(8)))


def scalar():
    """Floats stay below 1e15, above which Java 17 prints needless digits."""
    return rng.choice([None, rng.random() < 0.5, rng.getrandbits(rng.randrange(1, 63)) - 9, rng.uniform(-1, 1) * 10 ** rng.randrange(-20, 15), word()])


def nested(depth, kinds):
    kind = rng.choice(kinds + [None]) if depth else None
    size = rng.randrange(4)
    if kind is dict:
        return {word(): nested(depth - 1, kinds) for _ in range(size)}
    if kind in (list, tuple):
        return kind(nested(depth - 1, kinds) for _ in range(size))
    if kind is set:
        return {rng.choice([word(), 2 ** 70, rng.randbytes(3), (word(), 1.5)])}
    return scalar()


def literals(path, *args):
    return [ast.literal_eval(line) for line in hfmt("cat", path, "--to", "pytext", *args)]


def source_of(elements):
    path = fresh()
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"{element}\n" for element in elements)
    return path


def check_hadoop_savers(sc, name, pairs, value_class):
    rdd = sc.parallelize(pairs, 2)
    classes = {"mapreduce.job.output.key.class": IO + "Text", "mapreduce.job.output.value.class": IO + value_class}
    savers = {
        "saveAsHadoopFile": lambda path, kind: rdd.saveAsHadoopFile(path, f"{OLD}{kind}OutputFormat"),
        "saveAsNewAPIHadoopFile": lambda path, kind: rdd.saveAsNewAPIHadoopFile(path, f"{NEW_OUT}{kind}OutputFormat"),
        "saveAsHadoopDataset": lambda path, kind: rdd.saveAsHadoopDataset(
            {"mapred.output.dir": path, "mapred.output.format.class": f"{OLD}{kind}OutputFormat", **classes}),
        "saveAsNewAPIHadoopDataset": lambda path, kind: rdd.saveAsNewAPIHadoopDataset(
            {"mapreduce.output.fileoutputformat.outputdir": path, "mapreduce.job.outputformat.class": f"{NEW_OUT}{kind}OutputFormat", **classes}),
    }
    for call, save in savers.items():
        sequence, text = saved(lambda path: save(path, "SequenceFile")), saved(lambda path: save(path, "Text"))
        check(f"{name}/{call}/sequencefile", literals(sequence), pairs)
        check(f"{name}/{call}/text", hfmt("cat", text), hfmt("cat", sequence, "--to", "text"))
    sequence = saved(lambda path: rdd.saveAsSequenceFile(path, IO + "compress.GzipCodec"))
    check(f"{name}/saveAsSequenceFile", [tuple(json.loads(line).values()) for line in hfmt("cat", sequence, "--to", "jsonl")], pairs)


def check_hadoop_loaders(sc, name, pairs):
    pickled = saved(sc.parallelize(pairs, 2).saveAsPickleFile)
    sequence = convert(pickled, "--output-format", OLD + "SequenceFileOutputFormat")
    text = convert(source_of(pairs), "--output-format", NEW_OUT + "TextOutputFormat")
    check(f"{name}/part names", [os.path.basename(glob.glob(parts(path))[0])[:-1] for path in (sequence, text)], ["part-0000", "part-r-0000"])
    lines = [str(pair) for pair in pairs]
    numbered = list(zip(itertools.accumulate((len(line.encode()) + 1 for line in lines), initial=0), lines))
    classes = IO + "Text", IO + "Text"  # the file decides
    for kind, path, want in ("SequenceFile", parts(sequence), pairs), ("Text", parts(text), numbered):
        old, new = f"{OLD}{kind}InputFormat", f"{NEW_IN}{kind}InputFormat"
        check(f"{name}/hadoopFile/{kind}", sc.hadoopFile(path, old, *classes).collect(), want)
        check(f"{name}/newAPIHadoopFile/{kind}", sc.newAPIHadoopFile(path, new, *classes).collect(), want)
        check(f"{name}/hadoopRDD/{kind}", sc.hadoopRDD(old, *classes, conf={"mapred.input.dir": path}).collect(), want)
        check(f"{name}/newAPIHadoopRDD/{kind}", sc.newAPIHadoopRDD(new, *classes, conf={"mapreduce.input.fileinputformat.inputdir": path}).collect(), want)
        check(f"{name}/--input-format/{kind}", literals(path, "--input-format", new), want)
    check(f"{name}/sequenceFile", sc.sequenceFile(parts(sequence)).collect(), pairs)


def check_python_files(sc, name, elements):
    rdd = sc.parallelize(elements, 2)
    pickled, text = saved(lambda path: rdd.saveAsPickleFile(path, 7)), saved(rdd.saveAsTextFile)
    lines = [str(element) for element in elements]
    check(f"{name}/saveAsPickleFile", hfmt("cat", pickled, "--split-size", "2000"), lines)
    check(f"{name}/saveAsTextFile", literals(text, "--from", "pytext"), elements)
    for codec in "none", "gzip":
        check(f"{name}/pickleFile/{codec}", sc.pickleFile(parts(convert(text, "--from", "pytext", "--to", "pickle", "--codec", codec)), 5).collect(), elements)
    ours = convert(pickled, "--to", "pytext")
    check(f"{name}/textFile", sc.textFile(parts(ours)).collect(), lines)
    whole = sorted(sc.wholeTextFiles(ours).collect())
    check(f"{name}/wholeTextFiles", [content for _, content in whole], [content for _, content in sorted(sc.wholeTextFiles(text).collect())])
    check(f"{name}/--from wholetext", literals(ours, "--from", "wholetext"), whole)


def check_types(sc):
    sc.addPyFile(VALUES)
    import python_values
    local = collections.namedtuple("Local", "a b")  # pickled by value
    elements = list(enumerate(python_values.everything() + [local(1, [local(2, 3)])]))
    pickled = saved(sc.parallelize(elements, 2).saveAsPickleFile)
    want = sc.pickleFile(parts(pickled)).collect()
    ways = {"copied": [], "rebatched": ["--batch-size", "3"], "filtered": ["--where", "key >= 0", "--partitions", "3"], "sorted": ["--sort-by-key", "--memory", "64K"]}
    for way, flags in ways.items():
        check(f"types/{way}", sc.pickleFile(parts(convert(pickled, *flags))).collect(), want)
    plain = list(enumerate(python_values.plain() + python_values.plain3()))
    check("types/from text", sc.pickleFile(parts(convert(source_of(plain), "--from", "pytext", "--to", "pickle"))).collect(), plain)


def check_widening(sc):
    pairs = [(1, {"n": 1}), (2 ** 40, {"n": 2 ** 40, 1.5: bytearray(b"\xff"), None: {}})]
    check("widening", sc.sequenceFile(parts(convert(saved(sc.parallelize(pairs, 1).saveAsPickleFile), "--to", "sequencefile"))).collect(), pairs)


def main():
    conf = SparkConf().setMaster("local[1]").set("spark.ui.enabled", "false").set("spark.ui.showConsoleProgress", "false")
    conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1")
    fruit = [("quince", 3), ("fig", 12), ("plum", 7)]
    maps = [(f"k{word()}", {word(): nested(3, [dict]) for _ in range(rng.randrange(4))}) for _ in range(200)]
    with SparkContext(conf=conf) as sc:
        check_types(sc)
        check_widening(sc)
        for name, pairs, value_class in ("fruit", fruit, "IntWritable"), ("random", maps, "MapWritable"):
            check_hadoop_savers(sc, name, pairs, value_class)
            check_hadoop_loaders(sc, name, pairs)
        check_python_files(sc, "fruit", fruit)
        check_python_files(sc, "random", [tuple(nested(4, [dict, list, tuple, set]) for _ in range(rng.randrange(4))) for _ in range(500)])


main()
