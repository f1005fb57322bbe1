#!/bin/bash
# Has Spark, pyarrow and Avro's Java library remake testdata/tables.
set -euo pipefail
cd "$(dirname "$0")/../.."
eval "$(scripts/testbed env)"
rm -rf testdata/tables
"$SPARK_PYTHON" -B testdata/generate/tables.py testdata/tables
