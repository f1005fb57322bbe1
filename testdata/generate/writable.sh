#!/usr/bin/env bash
# Has Hadoop remake testdata/writable/.
set -euo pipefail
cd "$(dirname "$0")/.."
eval "$(../scripts/testbed env)"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# A header needs a class of each name, so these stand in for the real ones.
grep -oh '"\(org\.apache\|com\)\.[A-Za-z.]*"' generate/writable/Foreign.java | tr -d '"' | sort -u | while read -r name; do
  echo "package ${name%.*}; public class ${name##*.} extends com.example.StandIn {}" >"$work/${name##*.}.java"
done
"$JAVA_HOME/bin/javac" -encoding UTF-8 -proc:none -cp "$SPARK_JARS/*" -d "$work" generate/writable/*.java "$work"/*.java
rm -rf writable
"$JAVA_HOME/bin/java" -Duser.timezone=UTC -cp "$work:$SPARK_JARS/*" com.example.Fixtures "$PWD/writable"
