// Package compat crosses hfmt with real Hadoop, Spark, HDFS and S3, both ways.
// Its tests need the build tag compat, and install the test bed if it is missing.
package compat
