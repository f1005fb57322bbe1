package writable

import "github.com/hfmt/hfmt/record"

const (
	hiveSerde = "org.apache.hadoop.hive.serde2.io."
	hbase     = "org.apache.hadoop.hbase."
	nutch     = "org.apache.nutch."
	mahout    = "org.apache.mahout."
	flume     = "com.cloudera.flume.handlers.hdfs."
)

// catalogEntry is another project's class: a layout, or a shape where no layout is enough.
type catalogEntry struct {
	name   string
	layout string
	shape  shape
}

const clusterLayout = `distance_class:utf, id:int, observations:long, total_observations:long,
	center:VectorWritable, radius:VectorWritable, s0:double, s1:VectorWritable, s2:VectorWritable`

func catalog() []catalogEntry {
	typed := typedBytesWritable{&sized{extent{length: intShape}, typedValue{}}}
	return []catalogEntry{
		{name: "org.apache.spark.api.python.DoubleArrayWritable", layout: "array<double>"},
		{name: "org.apache.hadoop.typedbytes.TypedBytesWritable", shape: typed},

		{name: hiveSerde + "ByteWritable", layout: "byte"},
		{name: hiveSerde + "ShortWritable", layout: "short"},
		{name: hiveSerde + "DoubleWritable", layout: "double"},
		{name: hiveSerde + "DateWritable", layout: "days<vint>"},
		{name: hiveSerde + "DateWritableV2", layout: "days<vint>"},
		{name: hiveSerde + "TimestampWritable", shape: hiveTimestamp(record.Instant)},
		{name: hiveSerde + "TimestampWritableV2", shape: hiveTimestamp(record.Plain)},
		{name: hiveSerde + "HiveDecimalWritable", shape: hiveDecimal{}},
		{name: hiveSerde + "HiveVarcharWritable", layout: "text"},
		{name: hiveSerde + "HiveCharWritable", shape: hiveChar{textShape}},
		{name: hiveSerde + "HiveIntervalYearMonthWritable", shape: hiveMonths{vintShape}},
		{name: hiveSerde + "HiveIntervalDayTimeWritable", shape: hiveSeconds{}},
		{name: "org.apache.hadoop.hive.ql.exec.ByteWritable", layout: "byte"},
		{name: "org.apache.hadoop.hive.ql.io.HiveKey", layout: "bytes"},
		{name: "org.apache.hadoop.hive.contrib.util.typedbytes.TypedBytesWritable", shape: typed},

		{name: hbase + "io.ImmutableBytesWritable", layout: "bytes"},
		{name: hbase + "client.Result", layout: "hbase"},

		{name: nutch + "crawl.CrawlDatum", layout: crawlDatumLayout},
		{name: nutch + "crawl.Inlinks", layout: inlinksLayout},
		{name: nutch + "crawl.MapWritable", layout: "either<nutchmap<text>, nutchmap<utf>>"},
		{name: nutch + "metadata.Metadata", layout: "map<text, list<text>>"},
		{name: nutch + "parse.ParseData", layout: parseDataLayout()},
		{name: nutch + "parse.ParseStatus", layout: parseStatusLayout},
		{name: nutch + "parse.ParseText", layout: parseTextLayout},
		{name: nutch + "protocol.Content", layout: contentLayout()},
		{name: nutch + "protocol.ProtocolStatus", layout: protocolStatusLayout},

		{name: mahout + "math.VectorWritable", shape: vector{}},
		{name: mahout + "math.VarIntWritable", layout: "zigzag32"},
		{name: mahout + "math.VarLongWritable", layout: "zigzag"},
		{name: mahout + "common.StringTuple", layout: "list<text>"},
		{name: mahout + "clustering.classify.WeightedVectorWritable", layout: "vector:VectorWritable, weight:double"},
		{name: mahout + "clustering.classify.WeightedPropertyVectorWritable", layout: "vector:VectorWritable, weight:double, properties:map<utf, utf>"},
		{name: mahout + "clustering.kmeans.Kluster", layout: clusterLayout + ", converged:bool"},
		{name: mahout + "clustering.fuzzykmeans.SoftCluster", layout: clusterLayout + ", converged:bool"},
		{name: mahout + "clustering.canopy.Canopy", layout: clusterLayout},
		{name: mahout + "clustering.iterator.DistanceMeasureCluster", layout: clusterLayout},
		{name: mahout + "clustering.iterator.ClusterWritable", layout: "instance"},

		{name: flume + "WriteableEventKey", layout: "time:millis, _:long"},
		{name: flume + "WriteableEvent", layout: `body:bytes, time:millis, priority:enum(fatal, error, warn, info, debug, trace),
			nanos:long, host:utf, fields:map<utf, bytes>`},

		{name: "com.twitter.elephantbird.mapreduce.io.ProtobufWritable", layout: "bytes"},
		{name: "com.twitter.elephantbird.mapreduce.io.ThriftWritable", layout: "bytes"},
	}
}

func (entry *catalogEntry) compile() (*Class, error) {
	switch entry.shape.(type) {
	case nil:
		return parseLayout(entry.name, entry.layout, false)
	case vector, hiveDecimal: // more than one spelling gives the same value
		return newClass(entry.name, entry.shape).keepingBytes(entry.name), nil
	default:
		return newClass(entry.name, entry.shape), nil
	}
}
