#!/usr/bin/env bash
# Remakes testdata/pickle with PySpark 4.1 on Python 3.12, and with Python 2.7.
set -euo pipefail
cd "$(dirname "$0")/../.."
scripts/testbed install spark
eval "$(scripts/testbed env)"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$PWD/testdata/pickle
rm -rf "$out"
mkdir -p "$out"

micromamba create -q -y --override-channels -c conda-forge -p "$work/python2" python=2.7 numpy pytz >&2
"$work/python2/bin/python" -B testdata/generate/python_pickles.py | gzip -9n >"$out/python2.jsonl.gz"
"$SPARK_PYTHON" -B testdata/generate/python_pickles.py | gzip -9n >"$out/python3.jsonl.gz"

# Code that is pickled by value carries its files' paths, so reach Python through a scratch one.
ln -s "$(dirname "$SPARK_PYTHON")/.." "$work/python3"
PYTHONHOME=$work/python3 "$SPARK_PYTHON" -B - "$out" <testdata/generate/pyspark_files.py
find "$out" -name '*.crc' -delete
