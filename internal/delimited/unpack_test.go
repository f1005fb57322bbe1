package delimited

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// unpack reads lines in an encoding, which declares no schema.
func unpack(text string, encoding record.Encoding, u *Unpacking) (string, error) {
	settled := false
	return asJSON(textformat.NewReader(strings.NewReader(text+"\n"), textformat.ReaderOptions{Encoding: encoding}), func(b *record.Batch) error {
		if first := b.Slice(0, 1); !settled && first.Decode() == nil {
			if _, err := u.Settle(nil, first.Rows.At(0)); err != nil {
				return err
			}
		}
		settled = true
		return u.Attach(b)
	})
}

// hiveText spells Hive's separators as ^A, ^B and so on.
var hiveText = strings.NewReplacer("^A", "\x01", "^B", "\x02", "^C", "\x03", "^D", "\x04")

// check compares the records, or else the error, with want.
func check(t *testing.T, text, want, got string, err error) {
	t.Helper()
	if wantsError := !strings.HasPrefix(want, "{"); wantsError != (err != nil) ||
		wantsError && !strings.Contains(err.Error(), want) || !wantsError && got != want+"\n" {
		t.Errorf("%q gave %s%v\nwant %s", text, got, err, want)
	}
}

func TestHiveRows(t *testing.T) {
	for _, c := range []struct {
		columns, text, want string
		opts                Options
	}{
		{columns: "a int, b array<int>, c map<string,int>, d struct<x:int,y:array<int>>", text: `1^A1^B\N^Ak^C2^Bl^C3^A1^B4^C5`,
			want: `{"a":1,"b":[1,null],"c":{"k":2,"l":3},"d":{"x":1,"y":[4,5]}}`},
		{columns: "a, b int, c array<int>, d map<int,int>, e binary", text: `^A^A^A^A`, want: `{"a":"","b":null,"c":[],"d":{},"e":""}`},
		{columns: "key int, value", text: `238^Aval`, want: `{"key":238,"value":"val"}`},
		{columns: "a tinyint, b tinyint, c double, d double, e float", text: `-128^A+7^A-0.0^A12^A0.1`, want: `{"a":-128,"b":7,"c":-0.0,"d":12.0,"e":0.1}`},
		{columns: "a timestamp, b binary", text: `2020-01-02T03:00:00+02:00^Aa b`, want: `{"a":"2020-01-02T01:00:00Z","b":"YSBi"}`},
		{columns: "a, b", text: `x\,y\n,nil`, opts: Options{Separator: ",", Escape: '\\', Null: "nil"}, want: `{"a":"x,y\n","b":null}`},
		{columns: "a, b, c", text: "1,2\n1,2,3,4", opts: Options{Separator: ",", Lossy: true},
			want: `{"a":"1","b":"2","c":null}` + "\n" + `{"a":"1","b":"2","c":"3"}`},
		{columns: "a int, b int", text: `x^A2`, opts: Options{Only: []string{"b"}}, want: `{"a":null,"b":2}`},

		{columns: "a, b int", text: "ann 17", want: "seems to need --separator ' '"},
		{columns: "a int, b", text: "1\tx, y", want: "seems to need --separator '\\t'"},
		{columns: "a, b", text: "1,2", opts: Options{Lossy: true}, want: "seems to need --separator ','"},
		{columns: "a, b", text: "1^A2\n1^A2^A3", want: "byte 4: record 2: the row has 3 fields for 2 columns"},
		{columns: "a, b tinyint", text: "x^A128", want: `column "b": the string "128" does not fit in 8 bits`},
		{columns: "a, b int", text: "x^A1.5", want: "not an integer"},
		{columns: "a, b int", text: "x^A-", want: "not an integer"},
		{columns: "a, b int", text: "x^ANULL", want: "--null 'NULL'"},
		{columns: "a decimal(3,1)", text: "1.25", want: "more than 1 digits"},
		{columns: "a timestamp_ntz", text: "2020-01-02 03:04:05Z", want: "has a time zone"},
		{columns: "a map<int,int>", text: "1", want: "--map-key-separator"},
		{columns: "a struct<x:int,y:int>", text: "1", want: "struct of 2"},
	} {
		c.opts.Columns = columns(t, c.columns)
		got, err := unpack(hiveText.Replace(c.text), nil, &Unpacking{Rows: &c.opts})
		check(t, c.text, c.want, got, err)
	}
}

func TestColumnsOfRecords(t *testing.T) {
	for _, c := range []struct{ columns, text, want string }{
		{"a double, b string, c date, d int", `{"c":"2020-01-02","b":[1.50],"a":1}`, `{"a":1.0,"b":"[1.50]","c":"2020-01-02","d":null}`},
		{"a decimal(20,17)", `{"a":0.10000000000000001}`, `{"a":0.10000000000000001}`},
		{"a map<int,struct<x:double>>", `{"a":{"1":{"x":2}}}`, `{"a":{"1":{"x":2.0}}}`},
		{"a double, b", `[1,2]`, `{"a":1.0,"b":"2"}`},
		{"a double", `1`, `{"a":1.0}`},
		{"key double, value binary", `{"key":1,"value":"Af8="}`, `{"key":1.0,"value":"Af8="}`},
		{"key int, value int", `{"key":null,"value":1}`, `{"key":null,"value":1}`},
		{"value int, key int", `{"key":1,"value":2}`, `{"key":1,"value":2}`},
		{"key, value, more", `{"key":1,"value":2}` + "\n" + `{"more":3}`, `{"key":"1","value":"2","more":null}` + "\n" + `{"key":null,"value":null,"more":"3"}`},
		{"value struct<x:double>", `{"key":1,"value":{"x":2}}`, `{"key":1,"value":{"x":2.0}}`},
		{"x double", `{"key":1,"value":{"x":2}}`, `{"key":1,"x":2.0}`},
		{"a, b int", `{"key":null,"value":"x\u00012"}`, `{"a":"x","b":2}`},
		{"a, key", `{"key":7,"value":"x\u0001y"}`, `{"_key":7,"a":"x","key":"y"}`},

		{"a int", `{"a":1,"b":2}`, `does not name the field "b"`},
		{"a int", `{"a":"x"}`, `column "a": the string "x" is not an integer`},
		{"a array<int>", `{"a":1}`, "not of type array<int>"},
		{"a, b", `[1,2,3]`, "3 fields for 2 columns"},
		{"a, b", `1`, "cannot be split"},
		{"a", `{"key":null,"value":"x"}` + "\n" + `{"key":1,"value":"y"}`, "record 2: the file's first key is empty"},
	} {
		got, err := unpack(c.text, textformat.JSON{}, &Unpacking{Rows: &Options{Columns: columns(t, c.columns)}})
		check(t, c.text, c.want, got, err)
	}
}

func TestJSONInValues(t *testing.T) {
	for text, want := range map[string]string{
		"7\t{\"a\":1}\n8\t\n9\t[2]":        `{"key":"7","a":1}` + "\n" + `{"key":"8"}` + "\n" + `{"key":"9","value":[2]}`,
		"7\t{\"key\":1,\"a\":2}":           `{"_key":"7","key":1,"a":2}`,
		"7\t{\"a\":1}\n8\t{\"key\":1}":     `record 2: the JSON has a member "key"`,
		"7\t{\"a\":1}\n8\tnot really JSON": "record 2: --value-as json: bad JSON",
	} {
		got, err := unpack(text, textformat.KeyValue{}, &Unpacking{Text: true, JSON: true})
		check(t, text, want, got, err)
	}
}

func TestShortcutForLinesEqualsTheGeneralPath(t *testing.T) {
	type otherText struct{ textformat.Text }
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{",", ",", "1", "1", "-", ".", `\N`, "\x02", "a long run of text"}
	opts := Options{Columns: columns(t, "a string, b double, c array<int>"), Separator: ","}
	for range 5000 {
		var line string
		for range random.IntN(8) {
			line += pieces[random.IntN(len(pieces))]
		}
		opts.Lossy = random.IntN(2) == 0
		got, err := unpack(line+"\nx,1,2", textformat.Text{}, &Unpacking{Rows: &opts})
		want, wantErr := unpack(line+"\nx,1,2", otherText{}, &Unpacking{Rows: &opts})
		if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("%q gave %s%v, want %s%v", line, got, err, want, wantErr)
		}
	}
}
