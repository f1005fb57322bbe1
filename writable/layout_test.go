package writable_test

import (
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

var layoutSamples = []sample{
	{
		layout: "id:vlong, name:text, tags:list<text>", data: `8e012c 01"a" 00000002 01"x" 00`,
		json: `{"id":300,"name":"a","tags":["x",""]}`, shown: "{id=300, name=a, tags=[x, ]}",
	},
	{layout: "a:ubyte, b:ushort, c:uint, d:char", data: "ff ffff ffffffff 00e9", json: `{"a":255,"b":65535,"c":4294967295,"d":"é"}`},
	{layout: "a:varint, b:zigzag", data: "ac02 03", json: `{"a":300,"b":-2}`},
	{layout: "utf", data: "0008 c080 eda0bdedb880", json: `"\u0000😀"`},
	{layout: "a:fixed(2), b:bytes(byte), c:text(short), d:rest", data: `0102 01 03 0001"x" 04`, json: `{"a":"AQI=","b":"Aw==","c":"x","d":"BA=="}`},
	{layout: "a:text(int?), b:list<int>(vint?)", data: "ffffffff ff", json: `{"a":null,"b":null}`},
	{layout: "n:byte, x:bool, v:list<short>(n)", data: "02 01 0001 0002", json: `{"n":2,"x":true,"v":[1,2]}`},
	{layout: "list<byte>(rest)", data: "0102", json: "[1,2]"},
	{layout: "at:{x:byte, y:struct<z:byte>}", data: "0102", json: `{"at":{"x":1,"y":{"z":2}}}`},
	{layout: "map<int, text>(vint)", data: `01 00000007 01"a"`, json: `{"7":"a"}`},
	{layout: "a:optional<byte>, b:optional<byte>, c:nullable<byte>, d:nullable<byte>", data: "0105 00 0005 01", json: `{"a":5,"b":null,"c":5,"d":null}`},
	{layout: "sqoop<id:int, note:clob, photo:blob>", data: `00 00000001 00 00 01"a" 01`, json: `{"id":1,"note":"a","photo":null}`},
	{layout: "blob", data: `01 02"lf" 01"f" 0000000000000044 0000000000000009`, json: `{"type":"lf","file":"f","offset":68,"length":9}`},
	{layout: "decimal(5,2)", data: "00000002 01 00000000000004e2", json: "12.50"},
	{layout: "decimal", data: `00000001 00 13"9223372036854775807"`, json: "922337203685477580.7"},
	{layout: "timestamp", data: "ffffffffffffff06 2cb41781", json: `"1969-12-31T23:59:59.750000001Z"`},
	{layout: "a:millis, b:seconds<int>, c:micros, d:days", data: "0000016f5e66e800 5e0be100 0000000000000001 00004756",
		json: `{"a":"2020-01-01T00:00:00Z","b":"2020-01-01T00:00:00Z","c":"1970-01-01T00:00:00.000001Z","d":"2020-01-01"}`},
	{layout: "a:date, b:time", data: "0000016f5e66e800 000000000036ee80", json: `{"a":"2020-01-01","b":"01:00:00"}`},
	{layout: "date(Asia/Tokyo)", data: "0000016f5c788580", json: `"2020-01-01"`},
	{layout: "list<enum<byte>(off, on, broken=9)>(3)", data: "01 09 05", json: `["on","broken","5"]`},
	{layout: "v:byte, a:byte if v >= 2, b:byte if v & 1 else short, c:byte if v", data: "01 07 08", json: `{"v":1,"a":null,"b":7,"c":8}`},
	{layout: "v:byte, items:list<{a:optional<byte if v>, b:byte if v > 1}>(1)", data: "02 01 07 08", json: `{"v":2,"items":[{"a":7,"b":8}]}`},
	{layout: "_:short = 0x0102, _:fixed(1), a:byte", data: "0102 00 07", json: `{"a":7}`},
	{layout: "_:byte, a:byte", data: "09 07", json: `{"a":7}`, notFromJSON: true},
	{layout: "sized<{a:byte}>(vint)", data: "01 07", json: `{"a":7}`},
	{layout: "gzip<text(rest)>", data: "00000015 1f8b08000000000000ff 4b0400 43beb7e8 01000000", json: `"a"`, notFromJSON: true},
	{layout: "zlib<text(rest)>", data: "00000009 789c 4b0400 00620062", json: `"a"`, notFromJSON: true},
	{layout: `either<{form:label(new), a:long}, {form:label(old), a:short}>`, data: "0007", json: `{"form":"old","a":7}`},
	{layout: "n:IntWritable, m:MapWritable, h:MD5Hash", data: "00000001 00 00000000" + strings.Repeat("ab", 16), json: `{"n":1,"m":{},"h":"` + strings.Repeat("ab", 16) + `"}`},
	{layout: "array<int>", data: "00000002 00000001 00000002", json: "[1,2]", shown: "ArrayWritable [valueClass=class org.apache.hadoop.io.IntWritable, values=[1, 2]]"},
	{layout: "TwoDArrayWritable<ByteWritable>", data: "00000002 00000002 00000001 01 02 03", json: "[[1,2],[3]]"},
	{layout: "generic<Text, IntWritable>", data: `00 01"x"`, json: `"x"`, shown: "GW[class=org.apache.hadoop.io.Text,value=x]"},
	{layout: "generic<text, int, long>", data: "02 0000000100000000", json: "4294967296", shown: "GW[class=org.apache.hadoop.io.LongWritable,value=4294967296]"},
	{layout: "Point = {x:byte, y:byte}; from:Point, to:Point", data: "01020304", json: `{"from":{"x":1,"y":2},"to":{"x":3,"y":4}}`},
	{
		layout: "a.Point = {x:byte}; MapWritable", data: `01 01 u"a.Point" 00000001 8c 0161 01 07`,
		json: `{"a":{"$class":"a.Point","value":{"x":7}}}`,
	},
	{layout: "`unit price`:byte, if:byte", data: "0102", json: `{"unit price":1,"if":2}`},
}

func TestALayoutAsPeopleSaveIt(t *testing.T) {
	const clean = "id:vlong,tags:list<text>"
	want := mustLookup(t, "a.B", clean).Type().String()
	for _, layout := range []string{
		"\ufeffid:vlong\r\ntags:list<text>\r\n",
		"id:vlong\rtags:list<text>",
		"# An event\n\n  id : VLONG , // its number\n\ttags: List< Text >,\n",
		"id:vlong; tags:list<string>;",
		"{id:vlong, tags:list<org.apache.hadoop.io.Text>}",
		"struct<id:VLongWritable,tags:list<text>>",
	} {
		if got := mustLookup(t, "a.B", layout).Type().String(); got != want {
			t.Errorf("%q gives %s, want %s", layout, got, want)
		}
	}
}

func TestBadLayouts(t *testing.T) {
	doubling := "A = {a:null, b:null};"
	for name := 'B'; name <= 'Z'; name++ {
		doubling += strings.NewReplacer("N", string(name), "P", string(name-1)).Replace("N = {a:P, b:P};")
	}
	for layout, words := range map[string]string{
		" ":                             "expected a type, found the end",
		"id:lnog":                       `column 4: unknown type "lnog"`,
		"id:int\r\nname text":           `line 2, column 6: expected ":" and the type of name`,
		"id:int name:text":              "expected a comma",
		"int, text":                     "fields are written as name:type",
		"a:int, a:int":                  "named twice",
		"a:list<int":                    `expected ">"`,
		"a:map<int>":                    "another type",
		"a:{}":                          "expected a field",
		"a:int if b":                    "no earlier field is named b",
		"a:text, b:list<int>(a)":        "not an integer or a bool",
		"a:bytes(-1)":                   "a length is",
		"a:text = 1":                    "an integer type is needed",
		"a:enum(x, x)":                  "of its own",
		"a:decimal(2,3)":                "a decimal has",
		"a:date(Mars/Olympus)":          "unknown time zone",
		"'gr\xf6\xdfe':int":             "not UTF-8",
		"\xff\xfea\x00:\x00":            "not UTF-8",
		"`a:int":                        "not closed",
		"A = int; A = int; A":           "defined twice",
		"ArrayWritable":                 `expected "<"`,
		doubling + "Z":                  "too large",
		strings.Repeat("list<", 10_000): "too deep",
	} {
		_, err := writable.Lookup("a.B", layout)
		wantError(t, err, record.ErrUsage, words)
	}
}

func TestAWrongLayoutShowsTheOffsetAndTheBytes(t *testing.T) {
	for _, c := range [][3]string{
		{"a:byte", "01 0203", "a.B: at offset 1: 2 bytes left over [02 03]"},
		{"a:byte, b:{c:long}", "01 0203", "a.B: field b.c: at offset 1: runs short: needs 8 bytes, and has 2 [02 03]"},
		{"a:bytes", "fffffffe", "a.B: field a: at offset 4: the length -2 is negative"},
		{"a:bool", "07", "a.B: field a: at offset 0: a flag is neither 0 nor 1 [07]"},
		{"v:byte = 2", "03", "field v: at offset 0: it is 3, and must be 2 [03]"},
		{"a:vint", "8b0100000000", "4294967296 does not fit in 32 bits"},
		{"a:date", "0000016f5c788580", "2019-12-31 15:00:00 in UTC is not a date alone; give the writer's time zone"},
		{"either<byte, {a:int, b:int}>", "00000001 02", "field b: at offset 4: runs short"},
	} {
		_, err := mustLookup(t, "a.B", c[0]).Decode(new(record.Tree), spell(t, c[1]), record.Limits{})
		wantError(t, err, record.ErrCorrupt, c[2])
	}
}

func TestWritingALayout(t *testing.T) {
	c := mustLookup(t, "a.B", "version:byte = 2, id:short, note:optional<text>")
	for _, text := range []string{`{"id":7}`, `{"note":null,"id":"7","version":2}`, `{"ID":7.0}`, `[2,7,null]`, `"AgAHAA=="`} {
		wantBytes(t, text, mustAppend(t, c, parseJSON(t, text)), spell(t, "02 0007 00"))
	}
}

func TestWhatALayoutCannotHold(t *testing.T) {
	for _, c := range [][3]string{
		{"id:int", `{}`, "field id: it is missing"},
		{"id:int", `{"id":1,"extra":2}`, `there is no field "extra"`},
		{"id:int", `{"id":null}`, "field id: null is not an integer"},
		{"id:int", `"AQI="`, "not of this class"},
		{"a:{b:ubyte}", `{"a":{"b":256}}`, "field a.b: 256 does not fit in 8 bits"},
		{"list<int>(2)", `[1]`, "the length is 1, and must be 2"},
		{"n:int, v:list<int>(n)", `{"n":2,"v":[1]}`, "the length is 1, but n is 2"},
		{"v:int, a:int if v", `{"v":0,"a":1}`, "is not null"},
		{"text(byte)", `"` + strings.Repeat("a", 128) + `"`, "128 does not fit in 8 bits"},
		{"utf", `"` + strings.Repeat("a", 65536) + `"`, "longer than the 65535"},
		{"utf", `{"$text":"/w=="}`, "not UTF-8"},
		{"millis", `"2020-01-01T00:00:00.0001"`, "too fine"},
		{"millis(Europe/Berlin)", `"2020-03-29T02:30:00"`, "clocks in Europe/Berlin skipped"},
		{"date", `"2020-01-01T10:00:00"`, "has a time of day"},
		{"decimal(5,2)", "1.234", "more than 2 digits after the point"},
		{"enum(a, b)", `"c"`, "none of"},
		{"VectorWritable", `{"size":9,"indices":[2,1],"values":[1,1],"sequential":true}`, "out of order"},
	} {
		_, err := mustLookup(t, "a.B", c[0]).Append(nil, parseJSON(t, c[1]))
		wantError(t, err, record.ErrLossy, c[2])
	}
}
