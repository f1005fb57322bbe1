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

func TestEveryPairReadsBackAsAPair(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		var tree record.Tree
		ref, err := pickle.Decode(&tree, c.Pickles[0], record.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		v := tree.Value(ref)
		printed := string(python.AppendRepr(nil, v))
		rec := parse(t, string(python.AppendLine(nil, record.Record{Key: v, Value: v})))
		for _, half := range []record.Value{rec.Key, rec.Value} {
			keptAsText := half.Kind() == record.String && string(half.Bytes()) == printed
			switch note := python.NoteOf(v); {
			case !rec.IsPair():
				t.Errorf("%.200s is not read as a pair", printed)
			case keptAsText && note.Type >= python.Reference && (c.Group != "typed" || c.Python == 2 || note.Type == python.Reference):
			case note.Type == python.Clock: // only the offset is kept
				if got, want := record.AppendISO(nil, half), record.AppendISO(nil, v); !keptAsText && string(got) != string(want) {
					t.Errorf("%s is read as %s", want, got)
				}
			default:
				expectAfterPickling(t, half, printed)
			}
		}
	}
}

func expectAfterPickling(t *testing.T, v record.Value, want string) {
	t.Helper()
	var tree record.Tree
	data, err := pickle.Append(nil, v)
	if err != nil {
		t.Errorf("%.200s: %v", want, err)
	} else if ref, err := pickle.Decode(&tree, data, record.Limits{}); err != nil {
		t.Errorf("%.200s: %v", want, err)
	} else if got := string(python.AppendRepr(nil, tree.Value(ref))); got != want {
		t.Errorf("\n got %.200s\nwant %.200s", got, want)
	}
}

func TestAnyBytesInAStringReadBack(t *testing.T) {
	pieces := []string{"", "a", "'", `"`, `\`, `\xff`, "7", "\x00", "\x80", "\xa0", "\xad", "\xff", "\xc3", "é", "\u0080", "\u00ad", "\u200b", "\xed\xa0\x80"}
	var tree record.Tree
	for i := range len(pieces) * len(pieces) * len(pieces) {
		text := pieces[i%len(pieces)] + pieces[i/len(pieces)%len(pieces)] + pieces[i/len(pieces)/len(pieces)]
		v := tree.Value(tree.AddString(record.Plain, text))
		line := string(python.AppendLine(nil, record.Record{Key: v, Value: v}))
		if rec := parse(t, line); !rec.IsPair() || string(rec.Key.Bytes()) != text {
			t.Errorf("%q is written as %s, and read as %s", text, line, python.AppendLine(nil, rec))
		}
	}
	// As Python 2 prints it.
	if got := python.AppendRepr(nil, tree.Value(tree.AddString(record.Plain, "\xd0\xa1\xc3\xd7"))); string(got) != `'\xd0\xa1\xc3\xd7'` {
		t.Errorf("got %s", got)
	}
}

func TestMomentsThatPythonLacksKeepTheirDigits(t *testing.T) {
	var tree record.Tree
	for want, ref := range map[string]record.Ref{
		"'1970-01-01T00:00:00.000000001Z'": tree.AddMoment(record.Timestamp, record.Instant, record.Moment{Nanos: 1}),
		"'0000-12-31'":                     tree.AddDate(-719163),
	} {
		if got := python.AppendRepr(nil, tree.Value(ref)); string(got) != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		`('good', 1)`:                                             `{"key":"good","value":1}`,
		` ( "good",1 , ) `:                                        `{"key":"good","value":1}`,
		`(u'\xe9', 10L)`:                                          `{"key":"é","value":10}`,
		`('\xe4\xb8\xad', '\x80\xa0')`:                            "{\"key\":\"中\",\"value\":\"\u0080\u00a0\"}",
		`((1, 2), [(3, 4)])`:                                      `{"key":[1,2],"value":[[3,4]]}`,
		`('\xd0\xa1\xc3\xd7', u'\xd7')`:                           `{"key":{"$text":"0KHD1w=="},"value":"×"}`,
		`['С\xc3\xd7']`:                                           `[{"$text":"0KHD1w=="}]`,
		`('a', <shop.Order object at 0x7f>)`:                      `{"key":"a","value":"<shop.Order object at 0x7f>"}`,
		`(Id(1, ')'), [array([1, ..., 9])])`:                      `{"key":"Id(1, ')')","value":"[array([1, ..., 9])]"}`,
		`Row(concat(a, 'x')=1, it's=2)`:                           `{"concat(a, 'x')":1,"it's":2}`,
		`[range(a=1), np.float16(0.1), np.datetime64('2020-01')]`: `[{"a":1},0.099975586,"2020-01"]`,
		`[array(['2020-01-02'], dtype='datetime64[D]'), array([1.5], dtype=float128)]`: `[["2020-01-02"],[1.5]]`,
		`[array(['a'], dtype='<U100000000'), array([[1], []])]`:                        `[["a"],[[1],[]]]`,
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
		"(1)", "(a,1)", "(1, see below)", "(1, f(x), g(x))", "(1, f(x)) or (g(x))", "[np.int8(300)]", "[array([1, 'a'])]", "('a', 1) and more", "[1, 2", "[1,,2]", "[,]", "{1: }", "{{1}}", "['\\x1']", "main()", "Decimal('1')", "[datetime.date(2021, 2, 29)]",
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
	if rec := parse(t, strings.Repeat("array( ", 10_000_000)); rec.Value.Kind() != record.String {
		t.Error("arrays of no dimensions are followed")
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
