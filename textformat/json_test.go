package textformat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

// copyJSON reads JSON Lines and writes them again.
func copyJSON(text string) (string, error) {
	r := NewReader(strings.NewReader(text), ReaderOptions{Skip: Line.IsBlank, Encoding: JSON{}})
	var b record.Batch
	var out []byte
	for {
		err := r.ReadBatch(&b)
		if errors.Is(err, io.EOF) {
			return string(out), nil
		} else if err == nil {
			out, err = AppendJSONLines(out, &b)
		}
		if err != nil {
			return string(out), err
		}
	}
}

func parse(t *testing.T, text string) record.Value {
	t.Helper()
	tree := new(record.Tree)
	ref, err := ParseJSON(tree, []byte(text), record.Limits{})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return tree.Value(ref)
}

var unchangedJSON = []string{
	`null`, `true`, `[]`, `{}`, `""`, `[1,[2,{"a":[]}],null]`, `"é😀\n\t\b\f\r\"\\\u0000\u001f"`,
	`0`, `-0`, `-0.0`, `1.0`, `1.50`, `0.00001`, `1E+7`, `1e-07`, `0.10000000000000001`, `1e999`, `-1e-999`,
	`9223372036854775807`, `-9223372036854775808`, `9223372036854775808`, `0.1234567890123456789012`,
	`{"key":1,"value":{"key":2,"value":3}}`, `{"key":1,"value":2,"more":3}`, `{"key":1,"other":2}`,
	`{"$object":{"key":1,"value":2}}`, `[{"$object":{"$text":"YQ=="}}]`, `{"$object":{"a":1,"$class":"x"}}`,
	`{"$object":{"$object":{"$text":"/w=="}}}`, `{"$text":"/w=="}`, `{"$class":"shop.Order","args":[],"state":null}`, `{"$ref":1}`,
}

func TestJSONSurvivesUnchanged(t *testing.T) {
	for _, line := range unchangedJSON {
		if got, err := copyJSON(line); err != nil || got != line+"\n" {
			t.Errorf("%s gave %s, %v", line, got, err)
		}
	}
}

func TestJSONSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff 1 \r\n\r\n \t\n2":     "1\n2",
		"\ufeff1\n\ufeff2":            "1\n2",
		`{ "value" : 2 , "key" : 1 }`: `{"key":1,"value":2}`,
		`"\u00e9\ud83d\ude00\/"`:      `"é😀/"`,
		`"\ud800"`:                    `{"$text":"7aCA"}`,
		`{"$class":"\ud800"}`:         `{"$object":{"$class":{"$text":"7aCA"}}}`,
		`[NaN,Infinity,-Infinity]`:    `["NaN","Infinity","-Infinity"]`,
		`{"$text":"not base64"}`:      `{"$object":{"$text":"not base64"}}`,
		`{"$text":"YQ==","b":1}`:      `{"$object":{"$text":"YQ==","b":1}}`,
	} {
		if got, err := copyJSON(text); err != nil || got != want+"\n" {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
}

func TestNumberKinds(t *testing.T) {
	for text, want := range map[string]record.Kind{
		"9223372036854775807": record.Int, "9223372036854775808": record.Decimal, "1.50": record.Float, "1e3": record.Float,
		"0.10000000000000001": record.Float, "0.10000000000000002": record.Float, "0.10000000000000004": record.Decimal,
		"9007199254740993.0": record.Decimal, "1e999": record.Decimal, "1e-999": record.Decimal, "0e5": record.Float,
	} {
		if got := parse(t, text).Kind(); got != want {
			t.Errorf("%s is a %s, want a %s", text, got, want)
		}
	}
}

func TestRandomNumbersKeepValueAndSpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		f := random.NormFloat64() * math.Pow10(random.IntN(30)-12)
		text := strconv.FormatFloat(f, "feg"[random.IntN(3)], random.IntN(19)-1, 64)
		v := parse(t, text)
		if want, _ := strconv.ParseFloat(text, 64); v.Kind() == record.Float && v.Float() != want {
			t.Fatalf("%s was read as %v", text, v.Float())
		}
		if got, _ := AppendJSON(nil, v); string(got) != text {
			t.Fatalf("%s was written as %s", text, got)
		}
	}
}

func TestRandomStringsAgreeWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	alphabet := []rune("aaaaaaaaaa !\"#[\\]\x00\x02\x1f\x7f\né\u00a2\u2028😀")
	var tree record.Tree
	for range 5000 {
		runes := make([]rune, random.IntN(30))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		want := string(runes)
		ours, _ := AppendJSON(nil, tree.Value(tree.AddString(record.Plain, want)))
		var got string
		if err := json.Unmarshal(ours, &got); err != nil || got != want {
			t.Fatalf("%q was written as %s: %v", want, ours, err)
		}
		theirs, _ := json.Marshal(want)
		if got := parse(t, string(theirs)).Bytes(); string(got) != want {
			t.Fatalf("%s was read as %q", theirs, got)
		}
	}
}

func TestAppendJSON(t *testing.T) {
	var tree record.Tree
	list := tree.Begin(record.List, record.Tuple)
	tree.AddFloat(record.Float32, float64(float32(0.1)))
	tree.AddFloat(record.Plain, 1e16)
	tree.AddBytes(record.Decimal, record.Plain, []byte("-Infinity"))
	tree.AddBytes(record.Bytes, record.Plain, []byte{1, 255})
	tree.AddBytes(record.Bytes, record.MD5, []byte{1, 255})
	tree.AddDate(18263)
	entries := tree.Begin(record.Map, record.Plain)
	tree.AddInt(record.Int32, 1)
	tree.AddNull()
	key := tree.Begin(record.List, record.Tuple)
	tree.AddString(record.Plain, "a")
	tree.End(key, 1)
	tree.AddBool(true)
	tree.End(entries, 2)
	got, err := AppendJSON(nil, tree.Value(tree.End(list, 7)))
	if want := `[0.1,1e+16,"-Infinity","Af8=","01ff","2020-01-02",{"1":null,"[\"a\"]":true}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCollidingKeys(t *testing.T) {
	for _, size := range []int{1, 100} {
		var tree record.Tree
		entries := tree.Begin(record.Map, record.Plain)
		for i := range size {
			tree.AddInt(record.Plain, int64(i))
			tree.AddNull()
		}
		if _, err := AppendJSON(nil, tree.Value(tree.End(entries, size))); err != nil {
			t.Fatal(err)
		}
		tree.AddString(record.Plain, "0")
		tree.AddNull()
		if _, err := AppendJSON(nil, tree.Value(tree.End(entries, size+1))); !errors.Is(err, record.ErrLossy) {
			t.Errorf("with %d keys: %v", size, err)
		}
	}
}

func TestMapsAsKeysDoNotExplode(t *testing.T) {
	var tree record.Tree
	const depth = 100
	for range depth {
		tree.Begin(record.Map, record.Plain)
	}
	tree.AddNull()
	for ref := record.Ref(depth - 1); ref >= 0; ref-- {
		tree.AddNull()
		tree.End(ref, 1)
	}
	if _, err := AppendJSON(nil, tree.Value(0)); !errors.Is(err, record.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestBadJSONNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1\n}":        "pretty-printed",
		"[\n{\"a\":1}\n]":         "one JSON array",
		"{\"a\":1},\n":            "no commas",
		"// exported\n1":          "no comments",
		"{\x00}\x00":              "UTF-16",
		`{"a":1}{"a":2}`:          "several values",
		"1e9999999999999999999":   "exponent",
		`{'a': 1}`:                "pytext",
		"1\n\"caf\xe9\"\n":        "byte 2: record 2: the JSON is not UTF-8",
		`{"a":1,"a":2}`:           `"a" twice`,
		`["é",01]`:                "character 7 is '1'",
		`"\x"`:                    "an escape",
		"\"a\tb\"":                `'\t'`,
		`1 2`:                     "nothing after",
		`{"$object":{},"b":1}`:    "stands alone",
		strings.Repeat("[", 1001): "--max-depth",
	} {
		if _, err := copyJSON(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestDamagedJSONIsJudgedAsEncodingJSONJudgesIt(t *testing.T) {
	sound := []byte(`{"a":[1,-2.5e+3,true,null],"bb":{"$text":"YQ=="},"ccc":"x\u00e9\n", "dddd":0.25}`)
	check := func(text []byte) {
		var tree record.Tree
		ref, err := ParseJSON(&tree, text, record.Limits{})
		if (err == nil) != json.Valid(text) {
			t.Fatalf("%q gave %v", text, err)
		}
		if err == nil && !bytes.Contains(text, []byte("$text")) {
			var got, want any
			again, _ := AppendJSON(nil, tree.Value(ref))
			if json.Unmarshal(text, &want) == nil && (json.Unmarshal(again, &got) != nil || !reflect.DeepEqual(got, want)) {
				t.Fatalf("%q became %q", text, again)
			}
		}
	}
	for i := range sound {
		check(sound[:i])
		for _, c := range []byte("\x00 \"\\,:{}[]0-.ex") {
			damaged := bytes.Clone(sound)
			damaged[i] = c
			check(damaged)
		}
	}
}

const logLine = `10.0.0.17 - - [02/Jan/2020:03:04:05 +0000] "GET /shop/items/4711 HTTP/1.1" 200 5120 curl/8`

func sampleBatch(tb testing.TB, pattern string, encoding record.Encoding) *record.Batch {
	var text []byte
	for i := 0; len(text) < 200_000; i++ {
		text = append(fmt.Appendf(text, pattern, i*7919), '\n')
	}
	b := new(record.Batch)
	if err := NewSplitReader(bytes.NewReader(text), 0, int64(len(text)), ReaderOptions{Encoding: encoding}).ReadBatch(b); err != nil {
		tb.Fatal(err)
	}
	return b
}

var jsonSamples = map[string]string{
	"log":    `{"key":%d,"value":` + strconv.Quote(logLine) + `}`,
	"object": `{"id":%d,"name":"quince jelly","price":12.75,"tags":["a","bb"],"ok":true}`,
	"floats": `[%d,0.8414709848078965,1.50]`,
}

func TestJSONAllocatesNothingForEachRecord(t *testing.T) {
	for name, pattern := range jsonSamples {
		b := sampleBatch(t, pattern, JSON{})
		var out []byte
		allocations := testkit.AllocsPerRun(t, 5, func() {
			testkit.DecodeAgain(t, b)
			out, _ = AppendJSONLines(out[:0], b)
		})
		if allocations > 10 {
			t.Errorf("%s: %v allocations for %d records", name, allocations, b.Len())
		}
	}
}

func perRecord(b *testing.B, records int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*records), "ns/record")
}

func BenchmarkJSON(b *testing.B) {
	for name, pattern := range jsonSamples {
		batch := sampleBatch(b, pattern, JSON{})
		b.Run("read/"+name, func(b *testing.B) {
			for b.Loop() {
				testkit.DecodeAgain(b, batch)
			}
			perRecord(b, batch.Len())
		})
		b.Run("write/"+name, func(b *testing.B) {
			var out []byte
			for b.Loop() {
				out, _ = AppendJSONLines(out[:0], batch)
			}
			perRecord(b, batch.Len())
		})
	}
}

func BenchmarkLines(b *testing.B) {
	text := strings.NewReader(strings.Repeat(logLine+"\n", 10_000))
	var batch record.Batch
	for b.Loop() {
		for r := NewSplitReader(text, 0, text.Size(), ReaderOptions{}); r.ReadBatch(&batch) == nil; {
			_ = batch.Decode()
		}
	}
	perRecord(b, 10_000)
}
