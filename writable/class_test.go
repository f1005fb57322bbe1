package writable_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// sample is a value whose bytes come from Hadoop or from the class's documented form.
type sample struct {
	class, layout string
	data          string // see spell
	json          string
	shown         string // by toString; empty: not checked
	notFromJSON   bool   // JSON does not say enough to give these bytes again
}

const doubleTable = `01 01 u"org.apache.hadoop.io.DoubleWritable"`

var hadoopSamples = []sample{
	{class: "NullWritable", json: "null", shown: "(null)"},
	{class: "BooleanWritable", data: "01", json: "true", shown: "true"},
	{class: "ByteWritable", data: "ff", json: "-1", shown: "-1"},
	{class: "ShortWritable", data: "8000", json: "-32768", shown: "-32768"},
	{class: "IntWritable", data: "fffffffe", json: "-2", shown: "-2"},
	{class: "LongWritable", data: "0000000100000005", json: "4294967301", shown: "4294967301"},
	{class: "VIntWritable", data: "860100", json: "-257", shown: "-257"},
	{class: "VLongWritable", data: "807fffffffffffffff", json: "-9223372036854775808"},
	{class: "FloatWritable", data: "3dcccccd", json: "0.1", shown: "0.1"},
	{class: "FloatWritable", data: "7fc00000", json: `"NaN"`, shown: "NaN"},
	{class: "FloatWritable", data: "ff800001", json: `"NaN"`, notFromJSON: true},
	{class: "DoubleWritable", data: "7ff8000000000000", json: `"NaN"`},
	{class: "DoubleWritable", data: "416312d000000000", json: "10000000.0", shown: "1.0E7"},
	{class: "Text", data: `03 "aé"`, json: `"aé"`, shown: "aé"},
	{class: "Text", data: "01ff", json: `{"$text":"/w=="}`, shown: "\xff"},
	{class: "UTF8", data: "0007 00 eda0bdedb880", json: `"\u0000😀"`, shown: "\x00😀"},
	{class: "UTF8", data: "0002 c080", json: `"\u0000"`, notFromJSON: true},
	{class: "BytesWritable", data: "00000003 00ff10", json: `"AP8Q"`, shown: "00 ff 10"},
	{class: "MD5Hash", data: "0123456789abcdef0123456789abcdef", json: `"0123456789abcdef0123456789abcdef"`, shown: "0123456789abcdef0123456789abcdef"},
	{class: "com.example.Unknown", data: "0102", json: `"AQI="`, shown: "01 02"},

	{class: "MapWritable", data: "00 00000000", json: "{}", shown: "{}"},
	{class: "MapWritable", data: "00 00000001 8c 0161 85 00000001", json: `{"a":1}`, shown: "{a=1}"},
	{class: "MapWritable", data: doubleTable + "00000001 8c 0162 01 3ff8000000000000", json: `{"b":1.5}`, shown: "{b=1.5}"},
	{class: "MapWritable", data: doubleTable + "00000002 8c 0162 89 8c 0161 89", json: `{"b":null,"a":null}`, shown: "{b=(null), a=(null)}", notFromJSON: true},
	{class: "MapWritable", data: `01 01 u"org.apache.hadoop.io.ShortWritable" 00000001 01 0007 87 00 00000000`, json: `{"7":{}}`, notFromJSON: true},
	{class: "MapWritable", data: `00 00000001 8c 0161 8a u"int" 00000005`, json: `{"a":5}`, shown: "{a=OW[class=int,value=5]}", notFromJSON: true},
	{class: "SortedMapWritable", data: "00 00000002 8c 026161 89 8c 0162 89", json: `{"aa":null,"b":null}`, shown: "{aa=(null), b=(null)}"},

	{class: "ArrayPrimitiveWritable", data: `u"int" 00000002 00000001 00000002`, json: "[1,2]", shown: "[1, 2]"},
	{class: "ArrayPrimitiveWritable", data: `u"char" 00000002 0061 00e9`, json: `["a","é"]`},
	{class: "ArrayPrimitiveWritable", data: `u"double" 00000000`, json: "[]", notFromJSON: true},
	{class: "ObjectWritable", data: `u"int" 00000005`, json: "5", shown: "OW[class=int,value=5]"},
	{class: "ObjectWritable", data: `u"java.lang.String" u"s"`, json: `"s"`, shown: "OW[class=class java.lang.String,value=s]"},
	{class: "ObjectWritable", data: `u"[I" 00000001 u"int" 00000001`, json: "[1]", shown: "OW[class=class [I,value=[1]]", notFromJSON: true},
	{class: "ObjectWritable", data: `u"com.example.Colour" u"RED"`, json: `"RED"`, shown: "OW[class=class com.example.Colour,value=RED]", notFromJSON: true},
	{class: "ObjectWritable", data: `u"com.example.Own" u"com.example.Own" 0102`, json: `{"$class":"com.example.Own","value":"AQI="}`},
	{
		class: "ObjectWritable", data: `u"org.apache.hadoop.io.Writable" u"org.apache.hadoop.io.ObjectWritable$NullInstance" u"java.lang.String"`,
		json: "null", shown: "OW[class=class java.lang.String,value=null]",
	},
	{class: "EnumSetWritable", data: `00000001 u"a.E" u"A"`, json: `["A"]`, shown: "[A]", notFromJSON: true},
	{class: "EnumSetWritable", layout: "enumset(a.E)", data: `ffffffff 00000003 "a.E"`, json: "null", shown: "(null)"},
	{class: "DoubleArrayWritable", data: "00000001 3ff8000000000000", json: "[1.5]", shown: "ArrayWritable [valueClass=class org.apache.hadoop.io.DoubleWritable, values=[1.5]]"},

	{class: "DateWritable", data: "8e4756", json: `"2020-01-01"`, shown: "2020-01-01"},
	{class: "TimestampWritableV2", data: "5e0be100", json: `"2020-01-01T00:00:00"`, shown: "2020-01-01 00:00:00"},
	{class: "TimestampWritable", data: "de0be100 15", json: `"2020-01-01T00:00:00.120000Z"`, shown: "2020-01-01 00:00:00.12"},
	{class: "TimestampWritable", data: "ffffffff fa ff", json: `"1969-12-31T23:59:59.500000Z"`, shown: "1969-12-31 23:59:59.5"},
	{class: "HiveDecimalWritable", data: "02 02 fb2e", json: "-12.34", shown: "-12.34"},
	{class: "HiveCharWritable", data: "04 61622020", json: `"ab  "`},
	{class: "HiveIntervalYearMonthWritable", data: "0e", json: "14", shown: "1-2"},
	{class: "HiveIntervalDayTimeWritable", data: "8d016e58 05", json: "93784.000000005", shown: "1 02:03:04.000000005"},
	{class: "ImmutableBytesWritable", data: "00000001 61", json: `"YQ=="`, shown: "61"},
	{class: "VarIntWritable", data: "ffffffff0f", json: "-2147483648"},
	{
		class: "VectorWritable", data: `u"org.apache.mahout.math.DenseVector" u"" 00000001 bff0000000000000 3ff8000000000000`, notFromJSON: true,
		json: `{"size":1,"indices":null,"values":[1.5],"name":"","sequential":true,"single_precision":false}`,
	},
}

func eachSample(t *testing.T, test func(t *testing.T, s sample, c *writable.Class, data []byte)) {
	for _, s := range slices.Concat(hadoopSamples, layoutSamples) {
		t.Run(cmp.Or(s.layout, s.class), func(t *testing.T) {
			test(t, s, mustLookup(t, cmp.Or(s.class, "a.B"), s.layout), spell(t, s.data))
		})
	}
}

func TestSamplesReadAndWrite(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, c *writable.Class, data []byte) {
		v := mustDecode(t, c, data)
		if got := jsonOf(t, v); got != s.json {
			t.Errorf("reads as %s, want %s", got, s.json)
		}
		if got := string(writable.AppendString(nil, v)); s.shown != "" && got != s.shown {
			t.Errorf("toString is %q, want %q", got, s.shown)
		}
		var elsewhere record.Tree
		wantBytes(t, "a copy of the value", mustAppend(t, c, elsewhere.Value(elsewhere.Add(v))), data)
		if !s.notFromJSON {
			wantBytes(t, "from JSON", mustAppend(t, c, parseJSON(t, s.json)), data)
		}
	})
}

func TestACutOrLongerValueIsAnError(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, c *writable.Class, data []byte) {
		if c.Opaque() || strings.Contains(s.layout, "rest") || strings.Contains(s.json, "com.example.Own") {
			return // any length will do
		}
		var tree record.Tree
		for n := range len(data) + 2 {
			_, err := c.Decode(&tree, append(slices.Clone(data), 0)[:n], record.Limits{})
			if n != len(data) && !errors.Is(err, record.ErrCorrupt) {
				t.Errorf("%d of %d bytes: %v", n, len(data), err)
			}
		}
	})
}

func TestWhatSurvivesAFlippedByteWritesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	eachSample(t, func(t *testing.T, _ sample, c *writable.Class, data []byte) {
		var tree record.Tree
		for i := range 8 * len(data) {
			damaged := slices.Clone(data)
			damaged[i/8] ^= byte(1 + random.IntN(255))
			if ref, err := c.Decode(&tree, damaged, record.Limits{}); err == nil {
				v := tree.Value(ref)
				if again := mustDecode(t, c, mustAppend(t, c, v)); writable.Compare(v, again) != 0 || writable.Hash(v) != writable.Hash(again) {
					t.Errorf("% x: %s came back as %s", damaged, writable.AppendString(nil, v), writable.AppendString(nil, again))
				}
			}
		}
	})
}

func TestVInts(t *testing.T) {
	for n, text := range map[int64]string{
		0: "00", 127: "7f", 128: "8f80", 256: "8e0100", 65536: "8d010000", 1<<31 - 1: "8c7fffffff",
		-1: "ff", -112: "90", -113: "8770", -256: "87ff", -257: "860100", -1 << 63: "807fffffffffffffff",
	} {
		data := spell(t, text)
		wantBytes(t, text, writable.AppendVInt(nil, n), data)
		if got, size := writable.ReadVInt(data); got != n || size != len(data) {
			t.Errorf("%s reads as %d in %d bytes", text, got, size)
		}
		if _, size := writable.ReadVInt(data[:len(data)-1]); size != 0 {
			t.Errorf("%s reads when it is cut", text)
		}
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"text": "Text", "TEXT": "Text", "string": "Text", "long": "LongWritable", "intwritable": "IntWritable", "null": "NullWritable",
		"ByteWritable": "ByteWritable", "utf8": "UTF8", "md5": "MD5Hash", "map": "MapWritable", " " + hadoopIO + "Text": "Text",
	} {
		if got := mustLookup(t, name, "").Name(); got != hadoopIO+want {
			t.Errorf("%q is %s", name, got)
		}
	}
	for _, name := range []string{"", "Txet", hadoopIO + "StringWritable", "com..X", "com.example.my class"} {
		_, err := writable.Lookup(name, "")
		wantError(t, err, record.ErrUsage, "unknown Writable class")
	}
	for _, c := range []*writable.Class{must(writable.ForHeader("Text", "")), mustLookup(t, ".Text", "")} {
		if !c.Opaque() || c.Name() != "Text" {
			t.Errorf("a program's own class Text was taken for %s", c.Name())
		}
	}
}

func TestUnreadableMembersAreNamed(t *testing.T) {
	for data, words := range map[string]string{
		`01 01 u"a.Own" 00000001 8c 0161 01 00`: `unknown class "a.Own"`,
		"00 00000001 8c 0161 81 00000000":       "ArrayWritable",
	} {
		_, err := mapClass.Decode(new(record.Tree), spell(t, data), record.Limits{})
		wantError(t, err, record.ErrUnsupported, words)
	}
}

func TestLimits(t *testing.T) {
	deep := spell(t, strings.Repeat("00 00000001 89 87", 1001)+"00 00000000")
	_, err := mapClass.Decode(new(record.Tree), deep, record.Limits{})
	wantError(t, err, record.ErrLimit, "--max-depth")
	if _, err := mapClass.Decode(new(record.Tree), deep, record.Limits{Depth: 1002}); err != nil {
		t.Error(err)
	}

	gzipped := mustLookup(t, "a.B", "gzip<text(rest)>")
	const large = 3 << 20
	bomb := mustAppend(t, gzipped, parseJSON(t, `"`+strings.Repeat("a", large)+`"`))
	if got := mustDecode(t, gzipped, bomb).Bytes(); string(got) != strings.Repeat("a", large) {
		t.Errorf("%d bytes came back", len(got))
	}
	_, err = gzipped.Decode(new(record.Tree), bomb, record.Limits{RecordSize: large - 1})
	wantError(t, err, record.ErrLimit, "--max-record-size")

	_, err = mustLookup(t, "a.B", "list<list<null>>").Decode(new(record.Tree), spell(t, "00000002 00000004 00000000"), record.Limits{})
	wantError(t, err, record.ErrCorrupt, "takes no bytes")
}

func TestManySmallChoicesAreNoLimit(t *testing.T) {
	c := mustLookup(t, "a.B", "list<sized<either<{a:long}, {b:byte}>>(byte)>")
	data := append(spell(t, "00004e20"), slices.Repeat([]byte{1, 7}, 20_000)...)
	wantBytes(t, "written", mustAppend(t, c, parseJSON(t, jsonOf(t, mustDecode(t, c, data)))), data)
}

// Each level has two forms that both go down to the fault, which would take 2^40 tries.
func TestNestedFormsFailQuickly(t *testing.T) {
	const name = "org.apache.nutch.crawl.MapWritable"
	level := slices.Concat(spell(t, "00000001 01 01"), []byte{byte(len(name))}, []byte(name), spell(t, "81 01"))
	_, err := mustLookup(t, name, "").Decode(new(record.Tree), slices.Repeat(level, 40), record.Limits{})
	wantError(t, err, record.ErrCorrupt, "")

	nested := mustLookup(t, "a.B", strings.Repeat("either<", 40)+"int"+strings.Repeat(">", 40))
	_, err = nested.Decode(new(record.Tree), nil, record.Limits{})
	wantError(t, err, record.ErrCorrupt, "runs short")
	_, err = nested.Append(nil, parseJSON(t, "[]"))
	wantError(t, err, record.ErrLossy, "not an integer")
}

// The stream is what the Java Object Serialization Specification gives for new int[]{7}, without its header.
func TestAJavaObjectWithANoteOfItsOwnWritesBack(t *testing.T) {
	c, data := writable.Serialized("[I"), spell(t, `75 72 u"[I" 4dba602676eab2a5 02 0000 78 70 00000001 00000007`)
	var elsewhere record.Tree
	v := elsewhere.Value(elsewhere.Add(mustDecode(t, c, data)))
	wantBytes(t, "a copy of the array", mustAppend(t, c, v), data)
	if got := string(javaser.AppendString(nil, v)); got != "Array(7)" {
		t.Errorf("shown as %s", got)
	}
}
