#!/usr/bin/env bash
# Has Hadoop remake testdata/fruit.seq and testdata/sequencefile/.
set -euo pipefail
cd "$(dirname "$0")/.."
eval "$(../scripts/testbed env)"
classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
"$JAVA_HOME/bin/javac" -encoding UTF-8 -proc:none -cp "$SPARK_JARS/*" -d "$classes" generate/sequencefile/*.java
rm -rf fruit.seq sequencefile
"$JAVA_HOME/bin/java" -cp "$classes:$SPARK_JARS/*" Fixtures "$PWD"
