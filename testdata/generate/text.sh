#!/usr/bin/env bash
# Has Spark and Hive's LazySimpleSerDe remake testdata/text/.
set -euo pipefail
cd "$(dirname "$0")/.."
eval "$(../scripts/testbed env)"
testdata=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
rm -rf text
mkdir text
cd "$scratch"
TZ=UTC "$SPARK_PYTHON" -B "$testdata/generate/text.py" "$testdata/text"
