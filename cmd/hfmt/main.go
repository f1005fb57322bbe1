// Command hfmt reads, writes and converts the file formats of Hadoop and Spark.
package main

func main() {}
