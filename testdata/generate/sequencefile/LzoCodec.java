package com.hadoop.compression.lzo;

/** Stands in for hadoop-lzo's codec, which needs a native library. */
public class LzoCodec extends io.airlift.compress.lzo.LzoCodec {}
