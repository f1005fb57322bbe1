package delimited

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func columns(tb testing.TB, text string) []record.Field {
	tb.Helper()
	fields, err := record.ParseColumns(text)
	if err != nil {
		tb.Fatal(err)
	}
	return fields
}

// asJSON returns the records up to the first fault.
func asJSON(r record.Reader, prepare func(*record.Batch) error) (string, error) {
	var b record.Batch
	var out []byte
	for {
		err := r.ReadBatch(&b)
		if errors.Is(err, io.EOF) {
			return string(out), nil
		}
		if err == nil && prepare != nil {
			err = prepare(&b)
		}
		if err == nil {
			out, err = textformat.AppendJSONLines(out, &b)
		}
		if err != nil {
			return string(out), err
		}
	}
}

func openCSV(text string, head Head, opts Options) (record.Reader, error) {
	head.Next = textformat.NewReader(strings.NewReader(text), textformat.ReaderOptions{}).Next
	csv, err := OpenCSV(head, opts, ",", false)
	if err != nil {
		return nil, err
	}
	return textformat.NewReader(strings.NewReader(text), csv.Lines()), nil
}

func readCSV(text string, head Head, opts Options) (string, error) {
	r, err := openCSV(text, head, opts)
	if err != nil {
		return "", err
	}
	return asJSON(r, nil)
}

var withHeader = Head{Header: true}

func TestSavedFilesGiveTheCleanResult(t *testing.T) {
	const want = `{"name":"ann","zip":"007"}` + "\n" + `{"name":"b,c","zip":null}` + "\n"
	for _, text := range []string{
		"name,zip\nann,007\n\"b,c\",\n",
		"\ufeff\"name\",\"zip\"\r\n\"ann\",\"007\"\r\n\"b,c\",",
		"name,zip\rann,007\r\"b,c\",\r",
		"name;zip\nann;007\nb,c;\n",
		"name\tzip\nann\t007\nb,c\t\n",
		"\ufeffsep=|\r\nname|zip\nann|007\nb,c|\n",
		"\n,\n name , zip\n\nann,007\n  \n\"b,c\",\n\n\n",
		"name, zip\nann, 007\n\"b,c\",\n",
		"name, \"zip\"\nann, \"007\"\n\"b,c\", \n",
		"name,zip,,\nann,007,,\n\"b,c\",,\n",
	} {
		if got, err := readCSV(text, withHeader, Options{}); err != nil || got != want {
			t.Errorf("%q gave %s%v", text, got, err)
		}
	}
}

func TestCSVOptions(t *testing.T) {
	for _, c := range []struct {
		text string
		head Head
		opts Options
		want string
	}{
		{"a,b\n\"x\r\n\n\"\"y\",5\" disk\n", withHeader, Options{}, `{"a":"x\r\n\n\"y","b":"5\" disk"}`},
		{"\"a\nb\",c\n\"\",\n", withHeader, Options{}, `{"a\nb":"","c":null}`},
		{"value,key\n1,2\n", withHeader, Options{}, `{"key":"2","value":"1"}`},
		{",a\n0,x\n1,y\n", withHeader, Options{}, `{"_c0":"0","a":"x"}` + "\n" + `{"_c0":"1","a":"y"}`},
		{"a\n\n \n", withHeader, Options{}, `{"a":null}` + "\n" + `{"a":" "}`},
		{"1,2\n", Head{}, Options{}, `{"_c0":"1","_c1":"2"}`},
		{"\"Report\n\na,b\n1,2\n", Head{Header: true, SkipLines: 2}, Options{}, `{"a":"1","b":"2"}`},
		{"a::b\n1:2::\"x::\"\n", withHeader, Options{Separator: "::"}, `{"a":"1:2","b":"x::"}`},
		{"a,b\n\"\\\"\n\\\\\",\"\\x\"\n", withHeader, Options{Escape: '\\'}, `{"a":"\"\n\\","b":"\\x"}`},
		{"a,b\nNA,\"NA\"\n", withHeader, Options{Null: "NA"}, `{"a":null,"b":"NA"}`},
		{"a,b\n1\n1,2,3\n", withHeader, Options{Lossy: true}, `{"a":"1","b":null}` + "\n" + `{"a":"1","b":"2"}`},
		{"x,y,z; 007\n", Head{}, Options{Columns: columns(t, "a, b int")}, `{"a":"x,y,z","b":7}`},
		{"\"[1,null]\",Af8=\n", Head{}, Options{Columns: columns(t, "a array<double>, b binary")}, `{"a":[1.0,null],"b":"Af8="}`},
		{"B,c,a\n1,2,3\n", withHeader, Options{Columns: columns(t, "a int, b, c double")}, `{"b":"1","c":2.0,"a":3}`},
		{"a,a\n1,2\n", withHeader, Options{Columns: columns(t, "a, b")}, `{"a":"1","b":"2"}`},
		{"bad,2\n", Head{}, Options{Columns: columns(t, "a int, b int"), Only: []string{"B"}}, `{"a":null,"b":2}`},
	} {
		if got, err := readCSV(c.text, c.head, c.opts); err != nil || got != c.want+"\n" {
			t.Errorf("%q gave %s%v", c.text, got, err)
		}
	}
}

func TestBadCSVNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"Report\n\na,b\n1,2\n":     "--skip-lines 2",
		"Report,,\na,b,c\n1,2,3\n": "--skip-lines 1",
		"Report\na;b\n1;2\n":       "--skip-lines 1",
		"a,b\n1,2\n3\n":            "byte 8: record 2: the row has 1 field for 2 columns",
		"a,b\n1,2,\n":              "3 fields for 2 columns",
		"a,b,\n1,2,3\n":            "the header does not name",
		"a,b,a\n":                  `"a" twice, in columns 1 and 3`,
		"a,b\n1,\"2\n3,4\n":        "never closed",
		"a,b\n\"1\" x,2\n":         "follows a closing quote",
		"a,b\n\"x \\\"y\\\"\",2\n": "--escape",
		"a,b\ncaf\xe9,2\n":         "--encoding",
	} {
		if _, err := readCSV(text, withHeader, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	typed := Options{Columns: columns(t, "a int, b int")}
	if _, err := readCSV("b,c\n1,2\n", withHeader, typed); err == nil || !strings.Contains(err.Error(), "in its order") {
		t.Errorf("columns in another order gave %v", err)
	}
	if _, err := readCSV("a,b\n1,2\n", Head{}, typed); err == nil || !strings.Contains(err.Error(), "--header") {
		t.Errorf("a header among the rows gave %v", err)
	}
}

// writeCSV writes rows of strings, in which nil is null, and also returns them as JSON.
func writeCSV(t *testing.T, names []string, rows [][]*string, opts CSVOptions) (csv, json string) {
	t.Helper()
	var fields []record.Field
	for _, name := range names {
		fields = append(fields, record.Field{Name: name, Type: stringType})
	}
	var b record.Batch
	builder := record.NewRowBuilder(fields)
	builder.Reset(&b.Rows)
	for _, row := range rows {
		builder.Begin()
		for i, text := range row {
			if builder.Cell(i); text == nil {
				b.Rows.AddNull()
			} else {
				b.Rows.AddString(record.Plain, *text)
			}
		}
		builder.End()
	}
	w := NewCSVWriter(record.SchemaOf(fields), opts)
	out, err := w.AppendRows(w.AppendHeader(nil), &b)
	if err != nil {
		t.Fatal(err)
	}
	lines, _ := textformat.AppendJSONLines(nil, &b)
	return string(out), string(lines)
}

func TestRandomRowsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "é", " ", ",", ";", "|", "\t", "\"", "\\", "\n", "\r", "sep=", "\ufeff"}
	text := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 8000 {
		names := []string{text(), text() + "1", text() + "2"}[:1+random.IntN(3)]
		for i := range names {
			names[i] = strings.ReplaceAll(names[i], "\r", "\n") // as any line break in a name is read
		}
		rows := make([][]*string, random.IntN(5))
		for i := range rows {
			for range names {
				rows[i] = append(rows[i], []*string{nil, new(text()), new(text())}[random.IntN(3)])
			}
		}
		opts := CSVOptions{Separator: []string{",", ",", ";", "\t", " ", "||"}[random.IntN(6)], Escape: "\x00\\"[random.IntN(2)]}
		read := Options{Escape: opts.Escape}
		if opts.Separator == " " || opts.Separator == "||" {
			read.Separator = opts.Separator
		}
		csv, want := writeCSV(t, names, rows, opts)
		if got, err := readCSV(csv, withHeader, read); err != nil || got != want {
			t.Fatalf("%q with %q gave\n%s%v, want\n%s", csv, opts.Separator, got, err, want)
		}
	}
}

func TestExcelKeepsFormulasAsText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": `"'=1+1"`, "+49 30": `"'+49 30"`, "-2+3": `"'-2+3"`, "@SUM(A1)": `"'@SUM(A1)"`, " =A1": `"' =A1"`,
		"\tx": "\"'\tx\"", "＝1": `"'＝1"`, "a;=b": `"a;=b"`, "-5": "-5", "-1.5e-07": "-1.5e-07", "a=b": "a=b",
	} {
		got, _ := writeCSV(t, []string{text, "b"}, [][]*string{{&text, nil}}, CSVOptions{Separator: ",", Excel: true})
		if got != want+",b\n"+want+",\n" {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestDamagedCSV(t *testing.T) {
	const sound = "a,b\r\n\"x\n\"\"y\",\"1\"\r\nz,\"2\"\r\n"
	whole, err := readCSV(sound, withHeader, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range sound {
		got, _ := readCSV(sound[:i], withHeader, Options{})
		// Only a row that is cut right after a separator can pass for another.
		if !strings.HasPrefix(whole, got) && sound[i-1] != ',' {
			t.Errorf("cut at %d gave %s", i, got)
		}
		for _, c := range "\",\n\\\x00" {
			for _, escape := range []byte{0, '\\'} {
				got, _ := readCSV(sound[:i]+string(c)+sound[i+1:], withHeader, Options{Escape: escape})
				if strings.Count(got, "\n") > 4 {
					t.Errorf("%q at %d gave %s", c, i, got)
				}
			}
		}
	}
}

// staffBatch returns a batch of three-column rows.
func staffBatch(tb testing.TB, asCSV bool) *record.Batch {
	var text []byte
	for i := 0; len(text) < 200_000; i++ {
		text = fmt.Appendf(text, "name%d,%d,city%d\n", i*7919%100_000, i*31%90, i%500)
	}
	opts := Options{Columns: columns(tb, "name string, age int, city string"), Separator: ","}
	b := new(record.Batch)
	err := textformat.NewSplitReader(strings.NewReader(string(text)), 0, int64(len(text)), textformat.ReaderOptions{}).ReadBatch(b)
	if err == nil {
		err = (&Unpacking{Rows: &opts}).Attach(b)
	}
	if err == nil && asCSV {
		b.Encoding, err = OpenCSV(Head{Next: textformat.NewReader(strings.NewReader(""), textformat.ReaderOptions{}).Next}, opts, ",", false)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

func staffWriter(tb testing.TB) *CSVWriter {
	return NewCSVWriter(record.SchemaOf(columns(tb, "name, age, city")), CSVOptions{Separator: ","})
}

func TestNothingIsAllocatedForEachRow(t *testing.T) {
	for _, asCSV := range []bool{false, true} {
		b, w := staffBatch(t, asCSV), staffWriter(t)
		var out []byte
		allocations := testkit.AllocsPerRun(t, 5, func() {
			testkit.DecodeAgain(t, b)
			out, _ = w.AppendRows(out[:0], b)
		})
		if allocations > 20 {
			t.Errorf("%v allocations for %d rows", allocations, b.Len())
		}
	}
}

func BenchmarkRows(b *testing.B) {
	hive, csv, w := staffBatch(b, false), staffBatch(b, true), staffWriter(b)
	var out []byte
	for name, work := range map[string]func(){
		"columns":   func() { testkit.DecodeAgain(b, hive) },
		"read csv":  func() { testkit.DecodeAgain(b, csv) },
		"write csv": func() { out, _ = w.AppendRows(out[:0], csv) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*csv.Len()), "ns/row")
		})
	}
}
