package python_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/internal/python/pythontest"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func batchOf(line string) *record.Batch {
	return &record.Batch{Data: []byte(line), Values: []record.Span{{End: uint32(len(line))}}, Encoding: python.Lines{}}
}

func parse(t *testing.T, line string) record.Record {
	t.Helper()
	b := batchOf(line)
	if err := b.Decode(); err != nil {
		t.Fatal(err)
	}
	return b.Rows.At(0)
}

func TestWhatPythonPrintsReadsBackAsItsPickleDoes(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		if c.Group != "plain" {
			continue
		}
		var tree record.Tree
		ref, err := pickle.Decode(&tree, c.Pickles[0], record.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		rec := parse(t, "(0, "+c.Repr+")")
		got, want := string(python.AppendRepr(nil, rec.Value)), string(python.AppendRepr(nil, tree.Value(ref)))
		if !rec.IsPair() || got != want {
			t.Errorf("%.200s\n got %.200s\nwant %.200s", c.Repr, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		`('good', 1)`:                   `{"key":"good","value":1}`,
		` ( "good",1 , ) `:              `{"key":"good","value":1}`,
		`(u'\xe9', 10L)`:                `{"key":"é","value":10}`,
		`('\xe4\xb8\xad', '\x80\xa0')`:  "{\"key\":\"中\",\"value\":\"\u0080\u00a0\"}",
		`((1, 2), [(3, 4)])`:            `{"key":[1,2],"value":[[3,4]]}`,
		`[1, 2]`:                        `[1,2]`,
		`<Row(1, 2)>`:                   `[1,2]`,
		`Point(x=1, y=b'a')`:            `{"x":1,"y":"YQ=="}`,
		`[array([1., 2.5]), set([1])]`:  `[[1.0,2.5],[1]]`,
		`[np.float32(0.1), array('d')]`: `[0.1,[]]`,
		`None`:                          `null`,
		`-12`:                           `-12`,
		`1e+16`:                         `1e+16`,
		`1.10`:                          `1.10`,
		`nan`:                           `"NaN"`,
		`[datetime.datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo(key='Europe/Paris'))]`: `["2020-10-25T02:30:00+01:00"]`,
	} {
		got, err := textformat.AppendJSONLines(nil, batchOf(line))
		if string(got) != want+"\n" || err != nil {
			t.Errorf("%s gives %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestALineThatStrPrintsOnlyForAStringIsOne(t *testing.T) {
	for _, line := range []string{
		"", " ", "hello", "'quoted'", "b'x'", "007", "+1", "1e5", "-0", " 1", "10L", "1.", "0x10", "1_000", "Nonesuch", "infinite", "2020-01-02", "1 2",
		"(1)", "(a,1)", "('a', 1) and more", "[1, 2", "[1,,2]", "[,]", "{1: }", "{{1}}", "['\\x1']", "main()", "Decimal('1')", "[datetime.date(2021, 2, 29)]",
		"[1 + 1]", "__import__('os').system('true')", "[open('f')]", "f(**k)", "[<shop.Order object at 0x7f>]", "[array([1, ..., 9])]",
	} {
		if rec := parse(t, line); rec.IsPair() || rec.Value.Kind() != record.String || string(rec.Value.Bytes()) != line {
			t.Errorf("%q is read as %s", line, python.AppendRepr(nil, rec.Value))
		}
	}
}

func TestTextNeverNamesWhatAPickleImports(t *testing.T) {
	data, err := pickle.Append(nil, parse(t, "defaultdict(<class 'shop.Order'>, {1: 2})").Value)
	if err != nil || strings.Contains(string(data), "Order") {
		t.Errorf("%q, %v", data, err)
	}
}

func TestDeepLines(t *testing.T) {
	nested := func(open, end string, depth int) error {
		return batchOf(strings.Repeat(open, depth) + "1" + strings.Repeat(end, depth)).Decode()
	}
	for _, brackets := range [][2]string{{"[", "]"}, {"(", ",)"}, {"{1: ", "}"}, {"frozenset({", "})"}, {"P(x=", ")"}} {
		if err := nested(brackets[0], brackets[1], 1000); err != nil {
			t.Errorf("%s: %v", brackets, err)
		}
		if err := nested(brackets[0], brackets[1], 100_000); !errors.Is(err, record.ErrLimit) {
			t.Errorf("%s: %v", brackets, err)
		}
	}
	// Braces are read twice if they hold a set, which must not double with each level.
	if err := nested("{(", ",)}", 200); err != nil {
		t.Error(err)
	}
}

func TestBytesAloneAreDecodedAsPySparkDoes(t *testing.T) {
	var tree record.Tree
	v := tree.Value(tree.AddBytes(record.Bytes, record.Plain, []byte("a\xff\xe2\x82b\xed\xa0\x80")))
	if got, want := string(python.AppendLine(nil, record.Record{Value: v})), "a\ufffd\ufffdb\ufffd\ufffd\ufffd"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

const typicalLine = `('user17', {'id': 17000, 'page': "/it's/527", 'score': 2.4285714285714284, 'tags': ['a', 'b'], 'seen': False})`

func TestParsingAllocatesNothing(t *testing.T) {
	for _, line := range []string{typicalLine, "plain words, and more", "12.5", "Row(a=1, d=datetime.date(2020, 1, 2), e=Decimal('1.5'))"} {
		b := batchOf(line)
		if allocations := testkit.AllocsPerRun(t, 10, func() { testkit.DecodeAgain(t, b) }); allocations > 1 {
			t.Errorf("%s: %v allocations for a batch", line, allocations)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	batch := batchOf(typicalLine)
	b.SetBytes(int64(len(typicalLine)))
	for b.Loop() {
		testkit.DecodeAgain(b, batch)
	}
}
