package writable_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// jsonValues makes a batch of single values.
func jsonValues(t testing.TB, texts ...string) *record.Batch {
	b := new(record.Batch)
	for _, text := range texts {
		b.Rows.Copy(record.Record{Value: parseJSON(t, text)})
	}
	return b
}

func TestDecodeKeepsTheRecordsBeforeAFault(t *testing.T) {
	b := stored(textClass, intClass, spell(t, `01"a"`), spell(t, "00000001"), spell(t, `01"b"`), spell(t, "000002"))
	err := b.Decode()
	wantError(t, err, record.ErrCorrupt, "record 2: value IntWritable: at offset 0: runs short")
	if b.Len() != 1 || b.Rows.At(0).Value.Int() != 1 {
		t.Errorf("%d records are left", b.Len())
	}
}

func TestQuickFormsEqualTheGeneralPath(t *testing.T) {
	long := fmt.Sprintf("8f81 %0258d", 0)
	for _, c := range []*writable.Class{nullClass, intClass, longClass, doubleClass, textClass, bytesClass, textClass.Raw()} {
		for _, text := range []string{"", "00", "ff", "0161", "0261", long, long + "00", "8f", "00000000", "ffffffff", "0000000161", "fff0000000000001"} {
			data := spell(t, text)
			var tree record.Tree
			ref, want := c.Decode(&tree, data, record.Limits{})
			b := stored(nullClass, c, nil, data)
			if got := b.Decode(); (got == nil) != (want == nil) {
				t.Errorf("%s %s: %v, want %v", c.Name(), text, got, want)
			} else if got == nil {
				wantBytes(t, c.Name(), mustAppend(t, c, tree.Value(ref)), data)
				wantBytes(t, c.Name(), record.AppendPacked(nil, b.Rows.At(0).Value), record.AppendPacked(nil, tree.Value(ref)))
			}
		}
	}
}

func upper(dst, src []byte) ([]byte, error) { return append(dst, bytes.ToUpper(src)...), nil }

func TestTranscodeReachesEveryText(t *testing.T) {
	b := stored(textClass, mapClass, spell(t, `01"a"`), spell(t, `00 00000001 8c 01"b" 83 00000001"c"`))
	b.Encoding.(*writable.Encoding).Transcode = upper
	out, err := (&writable.Encoder{Key: textClass, Value: mapClass}).Encode(b)
	if err != nil {
		t.Fatal(err)
	}
	wantBytes(t, "transcoded", out.Data, spell(t, `01"A" 00 00000001 8c 01"B" 83 00000001"c"`))
}

func TestTranscodedTextIsNotWrittenBackAsItWas(t *testing.T) {
	c := mustLookup(t, "a.B", "generic<text>")
	b := stored(nullClass, c, nil, spell(t, `00 01"a"`))
	b.Encoding.(*writable.Encoding).Transcode = upper
	out, err := (&writable.Encoder{Key: nullClass, Value: c}).Encode(b)
	if err != nil {
		t.Fatal(err)
	}
	wantBytes(t, "transcoded", out.Data, spell(t, `00 01"A"`))
}

func TestEncoderCopiesStoredBytes(t *testing.T) {
	odd := spell(t, "8f05") // 5, in more bytes than Hadoop would use
	b := stored(vintClass, intClass, spell(t, "00"), spell(t, "00000001"), odd, spell(t, "00000002"))
	var view record.Batch
	view.Select(b, []uint32{1})
	if out, err := (&writable.Encoder{Key: vintClass, Value: intClass}).Encode(&view); out != &view || err != nil {
		t.Errorf("the same classes were encoded again: %v", err)
	}
	out, err := (&writable.Encoder{Key: vintClass, Value: longClass}).Encode(&view)
	if err != nil {
		t.Fatal(err)
	}
	wantBytes(t, "key", out.Key(0), odd)
	wantBytes(t, "value", out.Value(0), spell(t, "0000000000000002"))
}

func TestWhatDoesNotFitNeedsLossy(t *testing.T) {
	for _, c := range [][4]string{
		{"int", "1099511627777", "does not fit in 32 bits", "00000001"},
		{"int", "2.75", "is not an integer", "00000002"},
		{"int", "1e30", "does not fit", "7fffffff"},
		{"float", "16777217", "no exact 32-bit float", "4b800000"},
		{"text", "null", "null is not text", "00"},
		{"text", "[1]", "a list is not text", `03"[1]"`},
		{"null", "1", "is not null", ""},
		{"map", `{"a":[1]}`, "field a: no Writable that PySpark reads holds a list", `00 00000001 8c 01"a" 8c 03"[1]"`},
		{"map", `{"a":18446744073709551616}`, "beyond 64 bits", `00 00000001 8c 01"a" 8c 14"18446744073709551616"`},
	} {
		enc := &writable.Encoder{Key: nullClass, Value: mustLookup(t, c[0], "")}
		_, err := enc.Encode(jsonValues(t, c[1]))
		wantError(t, err, record.ErrLossy, c[2])
		wantError(t, err, record.ErrLossy, "--lossy")
		enc.Lossy = true
		out, err := enc.Encode(jsonValues(t, c[1]))
		if err != nil {
			t.Fatal(err)
		}
		wantBytes(t, c[1], out.Value(0), spell(t, c[3]))
	}
}

func TestAMapMayNotLoseAKey(t *testing.T) {
	twice := mustDecode(t, mustLookup(t, "a.B", "map<byte, byte>"), spell(t, "00000002 0101 0102"))
	_, err := mapClass.Append(nil, twice)
	wantError(t, err, record.ErrLossy, "a key twice")
}

func TestChoose(t *testing.T) {
	const own = "com.example.Own"
	ownType := mustLookup(t, own, "a:int").Type()
	for _, c := range []struct {
		name, layout string
		t            *record.Type
		want, holds  string
	}{
		{"", "", nil, hadoopIO + "NullWritable", "void"},
		{"", "", &record.Type{Kind: record.Int, Tag: record.Int32}, hadoopIO + "IntWritable", "int"},
		{"", "", &record.Type{Kind: record.Int, Tag: record.Int16}, hadoopIO + "IntWritable", "int"},
		{"", "", &record.Type{Kind: record.Int}, hadoopIO + "LongWritable", "bigint"},
		{"", "", &record.Type{Kind: record.Struct, Tag: record.Row}, hadoopIO + "MapWritable", ""},
		{"", "", shortClass.Type(), hadoopIO + "ShortWritable", "smallint"},
		{"", "a:int", ownType, own, "struct<a:int>"},
		{"map", "a:int", ownType, hadoopIO + "MapWritable", ""},
		{"map", "a:int", nil, hadoopIO + "MapWritable", "map<any,any>"},
		{"StringTuple", "a:int", nil, "org.apache.mahout.common.StringTuple", "struct<a:int>"},
		{"com.example.New", "a:int", ownType, "com.example.New", "struct<a:int>"},
		{"com.example.New", "", textClass.Type(), "com.example.New", "string"},
		{"com.example.New", "", textClass.Raw().Type(), "com.example.New", "binary"},
	} {
		got, err := writable.Choose(c.name, c.layout, c.t, false)
		if err != nil || got.Name() != c.want || c.holds != "" && got.Type().String() != c.holds {
			t.Errorf("%+v gives %v, %v", c, got.Type(), err)
		}
	}
	for _, kind := range []record.Kind{record.List, record.Date, record.Decimal} {
		if _, err := writable.Choose("", "", &record.Type{Kind: kind}, false); !errors.Is(err, record.ErrLossy) {
			t.Errorf("%s: %v", kind, err)
		}
		if c, _ := writable.Choose("", "", &record.Type{Kind: kind}, true); c != textClass {
			t.Errorf("lossy, a %s is not Text", kind)
		}
	}
}

func TestUnknownBytesBecomeAKnownClassOnlyIfTheyAreOne(t *testing.T) {
	unknown := mustLookup(t, "com.example.Own", "")
	wantBytes(t, "renamed", mustAppend(t, textClass, mustDecode(t, unknown, spell(t, `01"a"`))), spell(t, `01"a"`))
	_, err := bytesClass.Append(nil, mustDecode(t, unknown, spell(t, `01"a"`)))
	wantError(t, err, record.ErrLossy, `the layout "rest"`)
}

const (
	double = `u"org.apache.hadoop.io.DoubleWritable"`
	short  = `u"org.apache.hadoop.io.ShortWritable"`
)

func reconcile(t *testing.T, ids *writable.MapIDs, c *writable.Class, data string) (out []byte, same bool) {
	t.Helper()
	b := stored(nullClass, c, nil, spell(t, data))
	got, err := ids.Reconcile(b)
	if err != nil {
		t.Fatal(err)
	}
	return got.Value(0), got == b
}

func TestMapIDs(t *testing.T) {
	for _, c := range []*writable.Class{mapClass, sortedMapClass, mapClass.Raw()} {
		ids := writable.NewMapIDs(nullClass, c, record.Limits{})
		for _, step := range [][2]string{
			{"01 01" + double + "00000001 89 01 3ff8000000000000"},
			{"00 00000001 89 87 01 01" + short + "00000001 89 01 0007"}, // an inner map is a new object
			{"01 01" + short + "00000001 01 0007 01 0008", "02 01" + double + "02" + short + "00000001 02 0007 02 0008"},
			{"02 01" + double + "02" + short + "00000000"},
			{"01 01" + double + "00000000"},
			{"02 01" + short + "02" + double + "00000001 01 0007 02 3ff8000000000000", "02 01" + double + "02" + short + "00000001 02 0007 01 3ff8000000000000"},
			{`01 01 u"org.apache.hadoop.io.Text" 00000001 01 00 89`, "00 00000001 8c 00 89"},
		} {
			if got, same := reconcile(t, ids, c, step[0]); same != (step[1] == "") {
				t.Errorf("%s: left alone: %v", step[0], same)
			} else if !same {
				wantBytes(t, step[0], got, spell(t, step[1]))
			}
		}
	}
	if writable.NewMapIDs(textClass, mustLookup(t, "CrawlDatum", ""), record.Limits{}) != nil {
		t.Error("a class that makes new maps is tracked")
	}
}

func TestEachMapFieldOfALayoutHasItsOwnIDs(t *testing.T) {
	c := mustLookup(t, "a.B", "a:MapWritable, n:byte, b:MapWritable")
	ids := writable.NewMapIDs(nullClass, c, record.Limits{})
	shorts := "01 01" + short + "00000001 89 01 0007"
	if _, same := reconcile(t, ids, c, "01 01"+double+"00000000 05"+shorts); !same {
		t.Error("two fields were taken to conflict")
	}
	got, _ := reconcile(t, ids, c, shorts+"05"+shorts)
	wantBytes(t, "rewritten", got, spell(t, "02 01"+double+"02"+short+"00000001 89 02 0007 05"+shorts))
}
