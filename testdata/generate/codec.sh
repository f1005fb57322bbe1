#!/bin/bash
# Remakes testdata/codec with Hadoop's codecs, aircompressor's, snappy-java and lz4-java.
set -euo pipefail
cd "$(dirname "$0")/../.."
eval "$(scripts/testbed env)"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
out=testdata/codec
mkdir -p $out

for n in $(seq 12); do echo "$n times $n is $((n * n))"; done >$out/squares.txt
# Hadoop gives up sorting this, and randomizes the block.
for _ in $(seq 20000); do echo "again and again"; done >"$scratch/again"

job() { printf 'compress\t%s\t%s\t%s\t1000000\n' "$1" "${3:-$out/squares.txt}" "$out/$2"; }
hadoop=org.apache.hadoop.io.compress
{
  job $hadoop.DefaultCodec squares.txt.deflate
  job $hadoop.GzipCodec squares.txt.gz
  job $hadoop.BZip2Codec squares.txt.bz2
  job $hadoop.SnappyCodec squares.txt.snappy
  job $hadoop.Lz4Codec squares.txt.lz4
  job io.airlift.compress.zstd.ZstdCodec squares.txt.zst
  job io.airlift.compress.lzo.LzoCodec squares.txt.lzo_deflate
  job io.airlift.compress.lzo.LzopCodec squares.txt.lzo
  job org.xerial.snappy.SnappyOutputStream snappy-java.txt.snappy
  job org.xerial.snappy.SnappyFramedOutputStream frames.txt.snappy
  job net.jpountz.lz4.LZ4FrameOutputStream frames.txt.lz4
  job $hadoop.BZip2Codec randomized.txt.bz2 "$scratch/again"
  job $hadoop.SnappyCodec chunks.txt.snappy "$scratch/again"
  job $hadoop.Lz4Codec chunks.txt.lz4 "$scratch/again"
} | "$JAVA_HOME/bin/java" -cp "$SPARK_JARS/*" testdata/generate/Codecs.java
