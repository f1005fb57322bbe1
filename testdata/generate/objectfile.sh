#!/usr/bin/env bash
# Remakes testdata/objectfile with Spark 4.1 (Scala 2.13, Java 17) and Spark 2.4 (Scala 2.11, Java 8).
set -euo pipefail
cd "$(dirname "$0")/../.."
scripts/testbed install spark
scripts/testbed install hdfs
eval "$(scripts/testbed env)"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

generate() { # NAME JAVA JARS [JAVA OPTION...]
	local name=$1 java=$2 jars=$3 out
	shift 3
	mkdir -p "$work/$name/classes" "testdata/objectfile/$name"
	"$java" -XX:TieredStopAtLevel=1 -cp "$jars/*" scala.tools.nsc.Main -usejavacp -nowarn -d "$work/$name/classes" testdata/generate/ObjectFiles.scala
	"$java" -XX:TieredStopAtLevel=1 -Duser.timezone=UTC "$@" -cp "$work/$name/classes:$jars/*" ObjectFiles "$work/$name/out"
	for out in "$work/$name"/out/*; do
		cp "$out/part-00000" "testdata/objectfile/$name/${out##*/}"
	done
}

opens=()
for package in lang lang.invoke nio util; do
	opens+=("--add-opens=java.base/java.$package=ALL-UNNAMED")
done
generate spark4 "$JAVA_HOME/bin/java" "$SPARK_JARS" "${opens[@]}" --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
old=$(dirname "$SPARK_PYTHON")/../../hdfs
generate spark2 "$old/bin/java" "$old/jars"
