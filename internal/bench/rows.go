package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hfmt/hfmt/dataset"
)

// row is one job. In its commands, IN and OUT stand for the input and the output.
type row struct {
	name  string
	goal  float64 // the least that the peer's time divided by hfmt's should be; 0: none
	input input
	// before, if set, is an hfmt command that turns the input into the job's own, at OUT.
	before []string
	// server, if set, is one of the test bed's, and stage then puts the input where the job reads it.
	server string
	stage  func(ctx context.Context, in, dir string) (string, error)
	once   bool // the job is too long to repeat
	hfmt   []string
	piped  bool // the command and the Go program read stdin and write stdout
	api    apiJob
	// ownTime says that the Go API's job times one step of itself, and writes that as its output.
	ownTime bool
	peer    peer
	// show is how "hfmt cat" is to print both outputs, to compare them.
	show []string
	// sorted says that the order of the keys must agree too.
	sorted bool
}

// input is a file that a peer makes.
type input struct {
	shape   string // see Inputs.java; "users" is PySpark's
	records int
	form    string // "none", "block-snappy", "text", "text-gzip", "parquet" and so on
}

func (in input) as(form string) input { return input{in.shape, in.records, form} }

func (in input) cut(records int) input { return input{in.shape, records, in.form} }

var (
	logs  = input{"logs", 3_000_000, "none"}
	small = input{"small", 5_000_000, "none"}
	huge  = input{"huge", 30, "none"}
	noise = input{"noise", 200_000, "none"}
	users = input{"users", 3_000_000, "pickle"}
	staff = input{"staff", 5_000_000, "text"}
)

func words(command string) []string { return strings.Fields(command) }

func (r row) inGo(api apiJob) row {
	r.api = api
	return r
}

func verifyRow(name string, goal float64, in input) row {
	return row{name: name, goal: goal, input: in, hfmt: words("verify -q IN"), peer: hadoop("read"), api: in.goType().readEach("")}
}

// keepRow is verifyRow beside a Java program that, as the Go one does, makes a value of its own of each record.
func keepRow(name string, in input) row {
	r := verifyRow(name, 1, in)
	r.peer = hadoop("keep")
	return r
}

// copyRow rewrites in as a directory in the given form.
func copyRow(name string, goal float64, in input, form string) row {
	mode, codec, compressed := strings.Cut(form, "-")
	command := words("convert IN OUT --to sequencefile --compression " + mode)
	api := in.goType().save("", "sequencefile", "", &dataset.SaveOptions{Codec: codec, Compression: mode})
	if mode == "text" {
		command, api = words("convert IN OUT --to text"), in.goType().save("", "text", "", &dataset.SaveOptions{Codec: codec})
	}
	if compressed {
		command = append(command, "--codec", codec)
	}
	return row{name: name, goal: goal, input: in, hfmt: command, peer: hadoop("copy", form), api: api}
}

// tableRow converts between two of Spark's table formats.
func tableRow(name string, goal float64, in input, from, to string) row {
	spark := strings.NewReplacer("jsonl", "json")
	r := row{
		name: name, goal: goal, input: in, show: []string{"--from", to},
		hfmt: words("convert IN OUT --from " + from + " --to " + to), api: in.goType().save(from, to, "", nil),
		peer: sparkJVM("table", spark.Replace(from), spark.Replace(to)),
	}
	if from == "csv" {
		r.hfmt = append(r.hfmt, "--header", "--columns", "key:bigint,value:string")
	}
	return r
}

// convertRow writes in as another format, no slower than its peer.
func convertRow(name string, in input, to, codec string, peer peer) row {
	return row{
		name: name, goal: 1, input: in, peer: peer,
		hfmt: words("convert IN OUT --to " + to + " --codec " + codec), api: in.goType().save("", to, "", &dataset.SaveOptions{Codec: codec}),
	}
}

const (
	filterQuery = "select * from staff where age > 70"
	groupQuery  = "select name, count(*) as n, sum(age) as total from staff group by name"
)

func sqlRow(name string, goal float64, query string) row {
	return row{
		name: name, goal: goal, input: staff, peer: sparkJVM("sql", query), show: words("--from csv"),
		hfmt: append(words("sql --table staff=IN --columns name:string,level:string,age:int --to csv -o OUT --separator"), " ", query),
	}
}

func goalRows() []row {
	snappy := logs.as("block-snappy")
	return []row{
		verifyRow("verify, uncompressed", 4, logs),
		verifyRow("verify, small records", 10, small),
		verifyRow("verify, block Snappy", 2, snappy),
		verifyRow("verify, block zlib", 3, logs.as("block-deflate")),
		verifyRow("verify, record zlib", 2, logs.as("record-deflate").cut(500_000)),
		copyRow("uncompressed to block Snappy", 2, logs, "block-snappy"),
		{name: "cat", goal: 10, input: snappy, hfmt: words("cat IN"), peer: fsText, api: snappy.goType().save("", "text", "", nil)},
		tableRow("to JSONL", 4, snappy, "sequencefile", "jsonl"),
		tableRow("to Parquet", 3, snappy, "sequencefile", "parquet"),
		{
			name: "pickle to JSONL", goal: 10, input: users,
			hfmt: words("convert IN OUT --to jsonl"), peer: pySpark("pickle-to-jsonl"), show: words("--from jsonl"),
			api: users.goType().save("pickle", "jsonl", "", nil),
		},
		{
			name: "word count", goal: 4, input: input{"words", 1_870_000, "text"}, peer: sparkJVM("word-count"), api: countWords,
			hfmt: append(words("convert IN OUT --to scalatext --flat-map"), `split(value, " ")`, "--count-by-value"),
		},
		{name: "sort by key", goal: 10, input: small, hfmt: words("convert IN OUT --sort-by-key"), peer: sparkJVM("sort"), sorted: true, api: sortByKey},
		sqlRow("SQL filter", 3, filterQuery).inGo(queryStaff[employee](filterQuery)),
		sqlRow("SQL group-by", 1, groupQuery).inGo(queryStaff[nameTotal](groupQuery)),
	}
}

// wideRows covers the other formats, codecs, shapes and commands. None with a peer may be slower than it.
func wideRows() []row {
	return slices.Concat(codecRows(), shapeRows(), formatRows(), commandRows(), libraryRows())
}

func codecRows() (rows []row) {
	for _, mode := range []string{"block", "record", "text"} {
		for _, codec := range words("deflate gzip bzip2 snappy lz4 zstd lzo") {
			in, form := logs.cut(1_000_000), mode+"-"+codec
			if mode == "record" {
				in.records /= 5
			}
			if codec == "bzip2" || form == "record-zstd" { // the peer takes minutes otherwise
				in.records /= 5
			}
			if form == "record-bzip2" {
				in.records /= 5
			}
			rows = append(rows, verifyRow("read "+form, 1, in.as(form)), copyRow("write "+form, 1, in, form))
		}
	}
	return append(rows, verifyRow("read text", 1, logs.as("text")), copyRow("write text", 1, logs, "text"))
}

func shapeRows() (rows []row) {
	for _, shape := range []struct {
		name string
		in   input
	}{
		{"tiny records", small},
		{"10 MB values", huge},
		{"nested maps", input{"maps", 1_000_000, "none"}},
		{"non-ASCII text", input{"han", 2_000_000, "none"}},
		{"incompressible bytes", noise},
		{"50,000 tiny parts", input{"parts", 500_000, "none"}},
	} {
		merge := copyRow(shape.name+": to one Snappy file", 1, shape.in, "block-snappy")
		merge.hfmt, merge.peer = words("convert IN OUT.seq --codec snappy"), hadoop("merge", "block-snappy")
		merge.api = shape.in.goType().save("", "", ".seq", &dataset.SaveOptions{Codec: "snappy"})
		rows = append(rows, verifyRow(shape.name+": verify", 1, shape.in), merge)
		if shape.in.shape == "noise" {
			shape.in.records /= 50 // Hadoop prints bytes at 8 MB/s
		}
		rows = append(rows, copyRow(shape.name+": to text", 1, shape.in, "text"))
	}
	piped := copyRow("stdin to stdout, to Snappy", 1, logs, "block-snappy")
	piped.hfmt, piped.piped, piped.peer = words("convert - - --codec snappy"), true, hadoop("merge", "block-snappy")
	return append(rows, piped)
}

func formatRows() []row {
	return []row{
		tableRow("non-ASCII text: to JSONL", 1, input{"han", 2_000_000, "none"}, "sequencefile", "jsonl"),
		tableRow("to CSV", 1, logs, "sequencefile", "csv"),
		tableRow("JSONL to Parquet", 1, logs.as("json"), "jsonl", "parquet"),
		tableRow("CSV to Parquet", 1, logs.as("csv"), "csv", "parquet"),
		tableRow("Parquet to JSONL", 1, logs.as("parquet"), "parquet", "jsonl"),
		convertRow("to Avro", logs, "avro", "snappy", hadoop("to-avro")),
		convertRow("from Avro", logs.as("avro"), "sequencefile", "none", hadoop("from-avro")),
		convertRow("to pickle", small, "pickle", "none", pySpark("save-pickle")),
	}
}

// commandRows have no peer.
func commandRows() []row {
	parts := input{"parts", 500_000, "none"}
	return []row{
		{
			name: "layout to JSONL", input: logs, hfmt: words("convert IN OUT --to jsonl --value-layout line:text"),
			before: words("convert IN OUT --value-class com.example.Event"), api: layoutToJSONL,
		},
		{name: "to pytext", input: small, hfmt: words("convert IN OUT --to pytext"), api: small.goType().save("", "pytext", "", nil)},
		{
			name: "from pytext", input: small, before: words("convert IN OUT --to pytext"),
			hfmt: words("verify -q IN --from pytext"), api: small.goType().readEach("pytext"),
		},
		{name: "diff", input: logs, hfmt: words("diff -q IN IN")},
		{name: "diff, unordered", input: logs, hfmt: words("diff -q --unordered IN IN")},
		{name: "salvage", input: logs, hfmt: words("salvage -q IN OUT.seq")},
		{
			name: "wholetext, 50,000 files", input: parts.as("text"),
			hfmt: words("verify -q IN --from wholetext"), api: elements[dataset.Pair[string, string]]{}.readEach("wholetext"),
		},
		{name: "pack, 50,000 files", input: parts, hfmt: words("pack -q IN OUT.seq")},
		{name: "unpack, 50,000 files", input: parts, before: words("pack -q IN OUT"), hfmt: words("unpack -q IN OUT")},
		{name: "to MapFile", input: logs, hfmt: words("convert IN OUT --to mapfile"), api: logs.goType().save("", "mapfile", "", nil)},
		{name: "get", input: logs, before: words("convert IN OUT --to mapfile"), hfmt: words("get IN " + strconv.Itoa(soughtKey)), api: lookUp},
		{name: "cat of a small file", input: logs.cut(100), hfmt: words("cat IN"), peer: emptyProgram, goal: 0.1},
	}
}

// libraryRows are there for their Go API column.
func libraryRows() []row {
	count, zlib := append(words("count IN --where"), `value contains " ERROR "`), logs.as("block-deflate")
	return []row{
		verifyRow("sequencefile.Reader, logs", 1, logs).inGo(borrowRecords),
		verifyRow("sequencefile.Reader, 10 MB values", 1, huge).inGo(borrowRecords),
		verifyRow("sequencefile.Reader, incompressible bytes", 1, noise).inGo(borrowRecords),
		verifyRow("sequencefile.Pairs, on one core", 1, logs).inGo(rangeOverPairs[int64, string]),
		verifyRow("sequencefile.Pairs, small records", 1, small).inGo(rangeOverPairs[string, int32]),
		keepRow("dataset, 10 MB values as strings", huge),
		keepRow("dataset, incompressible bytes as copies", noise),
		{name: "a second Count", input: zlib, hfmt: count, api: secondCount(false), ownTime: true},
		{name: "a second Count, with Cache", input: zlib, hfmt: count, api: secondCount(true), ownTime: true},
	}
}
