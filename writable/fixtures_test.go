package writable_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

const (
	noon      = `"2020-01-01T12:00:00Z"`
	epoch     = `"1970-01-01T00:00:00Z"`
	home      = `"http://example.com/"`
	dense     = `{"size":2,"indices":null,"values":[1.5,-2.0],"name":null,"sequential":true,"single_precision":false}`
	parseData = `"version":5,"status":{"version":2,"major_code":1,"minor_code":0,"args":["ok"]},"title":"Home",` +
		`"outlinks":[{"url":"http://example.com/a","anchor":"first","metadata":LINK}],"content_metadata":{},"parse_metadata":{}}`
	page     = `"url":` + home + `,"base_url":` + home + `,"content":"PHA+aGk=","content_type":"text/html"`
	links    = `"links":[{"url":` + home + `,"anchor":"home","metadata":null}]}`
	hbaseRow = `"cells":[{"row":"cjE=","family":"f","qualifier":"name","timestamp":1577880000000,"type":"put","value":"Zmln","tags":null}]}`
)

// The values that testdata/generate/writable wrote.
var fixtures = []struct {
	name, layout string
	values       []string
	respelled    bool // JSON gives the same values in other bytes
}{
	{name: "events", layout: "id:vlong, name:text, tags:list<text>", values: []string{
		`{"id":7,"name":"login","tags":["web","eu"]}`, `{"id":300,"name":"logout","tags":[]}`,
	}},
	{name: "orders", layout: "sqoop<id:int, item:text, price:decimal, placed:timestamp>", values: []string{
		`{"id":1,"item":"quince","price":12.50,"placed":"2020-01-01T12:00:00.250000Z"}`, `{"id":2,"item":null,"price":-1234567890123456789.01,"placed":null}`,
	}},
	{name: "words", layout: "array<text>", values: []string{`["quince","fig"]`}},
	{name: "objects", values: []string{`"quince"`, `5`, `"fig"`}, respelled: true},
	{name: "hive", values: []string{`-12.34`, `100`}},
	{name: "nutch-crawldb", values: []string{
		`{"version":7,"status":"db_fetched","fetch_time":` + noon + `,"retries":0,"fetch_interval":2592000,"score":1.5,"modified_time":` + epoch +
			`,"signature":"AQI=","metadata":{"_pst_":{"$class":"org.apache.nutch.protocol.ProtocolStatus","value":{"version":2,"code":1,"last_modified":` + epoch + `,"args":null}}}}`,
	}},
	{name: "nutch08-crawldb", respelled: true, values: []string{
		`{"version":4,"status":"db_unfetched","fetch_time":` + noon + `,"retries":0,"fetch_interval":30.5,"score":1.0,"modified_time":` + epoch + `,"signature":"","metadata":{"depth":3}}`,
	}},
	{name: "nutch-content", values: []string{`{"version":-1,` + page + `,"metadata":{"Server":["nginx"]}}`}},
	{name: "nutch08-content", values: []string{`{"version":1,` + page + `,"metadata":{}}`}, respelled: true},
	{name: "nutch-parse-text", values: []string{`{"version":2,"text":"héllo"}`, `{"version":1,"text":"héllo"}`}, respelled: true},
	{name: "nutch-parse-data", values: []string{
		`{"form":"1.8",` + strings.Replace(parseData, "LINK", `{"rel":"next"}`, 1), `{"form":"0.8",` + strings.Replace(parseData, "LINK", "null", 1),
	}},
	{name: "nutch-linkdb", values: []string{`{"form":"1.21",` + links, `{"form":"0.9",` + links, `{"form":"0.8",` + links}},
	{name: "mahout-vectors", values: []string{
		dense,
		`{"size":1000,"indices":[5,300],"values":[0.1,4.0],"name":"doc","sequential":true,"single_precision":true}`,
		`{"size":2147483647,"indices":[9,4],"values":[1.0,2.0],"name":null,"sequential":false,"single_precision":false}`,
	}},
	{name: "mahout-clusters", values: []string{
		`{"$class":"org.apache.mahout.clustering.kmeans.Kluster","value":{"distance_class":"Euclidean","id":4,"observations":10,"total_observations":20,` +
			`"center":` + dense + `,"radius":` + dense + `,"s0":0.0,"s1":` + dense + `,"s2":` + dense + `,"converged":true}}`,
	}},
	{name: "hbase", values: []string{`{"form":"protobuf",` + hbaseRow, `{"form":"protobuf","cells":[]}`}, respelled: true},
	{name: "hbase-0.94", values: []string{`{"form":"0.94",` + hbaseRow, `{"form":"0.94","cells":[]}`}},
	{name: "typed-bytes", values: []string{`{"fig":[1,2.5]}`}},
	{name: "flume", values: []string{`{"body":"c3RhcnRlZA==","time":` + noon + `,"priority":"info","nanos":42,"host":"web1","fields":{"service":"c2hvcA=="}}`}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFixtures(t *testing.T) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			r := must(sequencefile.Open("../testdata/writable/" + f.name + ".seq"))
			t.Cleanup(func() { _ = r.Close() })
			class := must(writable.ForHeader(r.Header().ValueClass, f.layout))
			var tree record.Tree
			for _, want := range f.values {
				data := must(r.Next()).Value
				read := tree.Value(must(class.Decode(&tree, data, record.Limits{})))
				if again := must(class.Append(nil, read)); !bytes.Equal(again, data) {
					t.Errorf("% x is written back as % x", data, again)
				}
				fromJSON := must(class.Append(nil, tree.Value(must(textformat.ParseJSON(&tree, []byte(want), record.Limits{})))))
				if !f.respelled && !bytes.Equal(fromJSON, data) {
					t.Errorf("%s is written as % x, not % x", want, fromJSON, data)
				}
				for _, v := range []record.Value{read, tree.Value(must(class.Decode(&tree, fromJSON, record.Limits{})))} {
					if got := string(must(textformat.AppendJSON(nil, v))); got != want {
						t.Errorf("got  %s\nwant %s", got, want)
					}
				}
			}
		})
	}
}
