package org.apache.hadoop.io.compress;

/** Stands in for Hadoop's codec, which needs a native library. */
public class ZStandardCodec extends io.airlift.compress.zstd.ZstdCodec {}
