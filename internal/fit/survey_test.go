package fit

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
)

// Values for tests, spelled in Go. The last four hold keys and values in turn.
type (
	decimalText string
	jsonText    string
	tupleOf     []any
	pairOf      [2]any
	objectOf    []any
	dictOf      []any
	rowOf       []any
	stamp       record.Tag
)

func addLiteral(t *record.Tree, literal any) record.Ref {
	container := func(kind record.Kind, tag record.Tag, items []any, each int) record.Ref {
		ref := t.Begin(kind, tag)
		for _, item := range items {
			addLiteral(t, item)
		}
		return t.End(ref, len(items)/each)
	}
	switch v := literal.(type) {
	case bool:
		return t.AddBool(v)
	case int:
		return t.AddInt(record.Plain, int64(v))
	case int8:
		return t.AddInt(record.Int8, int64(v))
	case int64:
		return t.AddInt(record.Int64, v)
	case float32:
		return t.AddFloat(record.Float32, float64(v))
	case float64:
		return t.AddFloat(record.Plain, v)
	case string:
		return t.AddString(record.Plain, v)
	case jsonText:
		return t.AddString(record.JSON, string(v))
	case decimalText:
		return t.AddBytes(record.Decimal, record.Plain, []byte(v))
	case stamp:
		return t.AddMoment(record.Timestamp, record.Tag(v), record.Moment{})
	case []any:
		return container(record.List, record.Plain, v, 1)
	case tupleOf:
		return container(record.List, record.Tuple, v, 1)
	case objectOf:
		return container(record.Map, record.JSON, v, 2)
	case dictOf:
		return container(record.Map, record.Plain, v, 2)
	case rowOf:
		return container(record.Struct, record.Row, v, 2)
	default:
		return t.AddNull()
	}
}

func batchOfLiterals(literals ...any) *record.Batch {
	b := &record.Batch{Offset: record.NoOffset}
	for _, literal := range literals {
		if pair, ok := literal.(pairOf); ok {
			b.Rows.AddRecord(addLiteral(&b.Rows.Tree, pair[0]), addLiteral(&b.Rows.Tree, pair[1]))
		} else {
			b.Rows.AddRecord(record.NoKey, addLiteral(&b.Rows.Tree, literal))
		}
	}
	return b
}

var deep = AllTypes

func surveyOf(t testing.TB, needs Needs, batches ...*record.Batch) *record.Schema {
	t.Helper()
	var all, one Survey
	for _, b := range batches {
		one.Reset()
		if err := one.Add(b, needs); err != nil {
			t.Fatal(err)
		}
		all.Merge(&one)
	}
	return all.Schema()
}

func spell(s *record.Schema) string {
	return strings.TrimSuffix(strings.TrimPrefix(record.StructOf(record.Row, s.Columns()).String(), "struct<"), ">")
}

func TestSurveyWidens(t *testing.T) {
	for _, c := range []struct {
		want    string
		records []any
	}{
		{"value:void", nil},
		{"value:int", []any{nil, 1, int8(2), math.MinInt32}},
		{"value:bigint", []any{1, math.MaxInt32 + 1}},
		{"value:float", []any{float32(1)}},
		{"value:double", []any{float32(1), 1}},
		{"value:double", []any{jsonText("NaN"), 1}},
		{"value:string", []any{jsonText("NaN"), jsonText("x")}},
		{"value:decimal(7,3)", []any{decimalText("-0.125"), 1234, decimalText("NaN")}},
		{"value:decimal(8,4)", []any{decimalText("1.2E+3"), decimalText("15e-4")}},
		{"value:timestamp", []any{stamp(record.Zoned), stamp(record.Instant)}},
		{"key:string,value:int", []any{1, pairOf{"a", 2}}},
		{"b:double,a:string", []any{objectOf{"b", 1}, dictOf{"a", "x", "b", 0.5}}},
		{"value:map<int,string>", []any{dictOf{1, "x"}}},
		{"o:struct<a:int,b:int>", []any{objectOf{"o", objectOf{"a", 1, "b", 2}}}},
		{"o:map<void,void>", []any{objectOf{"o", objectOf{}}}},
		{"key:int,value:map<string,bigint>", []any{pairOf{1, dictOf{"a", 1, "b", 1 << 40, "c", nil}}}},
		{"key:int,value:struct<n:int,mean:double>", []any{pairOf{1, dictOf{"n", 1, "mean", 0.5}}}},
		{"value:array<int>", []any{tupleOf{1, 2}, []any{3}}},
		{"_1:int,_2:int,_3:int", []any{tupleOf{1, 2, 3}}},
		{"key:int,value:array<int>", []any{pairOf{1, tupleOf{2, 3}}}},
		{"key:int,value:struct<_1:int,_2:double>", []any{pairOf{1, tupleOf{2, 0.5}}}},
		{"_1:string,_2:int,_3:array<void>", []any{tupleOf{"a", 2, []any{}}}},
	} {
		b := batchOfLiterals(c.records...)
		schema := surveyOf(t, deep, b)
		if got := spell(schema); got != c.want {
			t.Errorf("%v: got %s, want %s", c.records, got, c.want)
		}
		if err := Check(schema, b, deep); err != nil {
			t.Errorf("%v: %v", c.records, err)
		}
	}
}

func TestCheckFindsWhatWidens(t *testing.T) {
	nanos := batchOfLiterals()
	nanos.Rows.AddRecord(record.NoKey, nanos.Rows.AddMoment(record.Timestamp, record.Plain, record.Moment{Nanos: 1}))
	for i, c := range []struct {
		depth        Depth
		first, later *record.Batch
	}{
		{Shallow, batchOfLiterals(1), batchOfLiterals(1 << 40)},
		{Shallow, batchOfLiterals([]any{}), batchOfLiterals([]any{1})},
		{Shallow, batchOfLiterals(1), batchOfLiterals(pairOf{1, 1})},
		{Names, batchOfLiterals(objectOf{"a", 1}), batchOfLiterals(objectOf{"b", 1})},
		{Names, batchOfLiterals(nil), batchOfLiterals(tupleOf{1, 2, 3})},
		{Names, batchOfLiterals(tupleOf{1}), batchOfLiterals(tupleOf{1, 2, 3})},
		{Deep, batchOfLiterals(nil), batchOfLiterals(true)},
		{Deep, batchOfLiterals(float32(1)), batchOfLiterals(0.1)},
		{Deep, batchOfLiterals(decimalText("1.5")), batchOfLiterals(10)},
		{Deep, batchOfLiterals(stamp(record.Plain)), nanos},
		{Deep, batchOfLiterals(pairOf{1, dictOf{"a", 1}}), batchOfLiterals(pairOf{1, dictOf{"b", "x"}})},
	} {
		needs := Needs{c.depth, c.depth}
		if err := Check(surveyOf(t, needs, c.first), c.later, needs); !errors.Is(err, record.ErrLossy) {
			t.Errorf("case %d, guessed: got %v", i, err)
		}
		if err := Check(surveyOf(t, needs, c.first, c.later), c.later, needs); err != nil {
			t.Errorf("case %d, surveyed: %v", i, err)
		}
	}
}

func TestCheckNamesTheRecordAndField(t *testing.T) {
	for want, records := range map[string][]any{
		`record 2: field "a.b": the type is string here but int elsewhere`: {objectOf{"a", objectOf{"b", 5}}, objectOf{"a", objectOf{"b", "5"}}},
		`record 3: field "key": the type is boolean here but string`:       {pairOf{"a", 1}, pairOf{nil, 1}, pairOf{true, 1}},
		`record 2: the type is timestamp here but timestamp_ntz`:           {stamp(record.Plain), stamp(record.Zoned)},
		`record 1: the field "a" occurs twice`:                             {objectOf{"a", 1, "a", 2}},
	} {
		b := batchOfLiterals(records...)
		err := Check(surveyOf(t, deep, b), b, deep)
		if !errors.Is(err, record.ErrLossy) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type neverDecoded struct{ t *testing.T }

func (e neverDecoded) Decode(*record.Batch) error {
	e.t.Error("the batch was decoded")
	return nil
}

func TestDeclaredTypesNeedNoDecoding(t *testing.T) {
	declared := func(tag record.Tag, class string) *record.Batch {
		return &record.Batch{Encoding: neverDecoded{t}, Values: make([]record.Span, 1), Schema: &record.Schema{
			Key: &record.Type{Kind: record.Int, Tag: tag, Class: class}, Value: &record.Type{Kind: record.Map, Open: true, Class: "MapWritable"},
		}}
	}
	shallow := Needs{Shallow, Shallow}
	ints, longs := declared(record.Int32, "IntWritable"), declared(record.Int64, "LongWritable")
	if s := surveyOf(t, shallow, ints, ints); s.Key.Class != "IntWritable" || Check(s, ints, shallow) != nil {
		t.Errorf("one class: got %+v", s.Key)
	}
	s := surveyOf(t, shallow, ints, longs)
	if want := (record.Type{Kind: record.Int, Tag: record.Int64}); !reflect.DeepEqual(*s.Key, want) || s.Value.Class != "MapWritable" {
		t.Errorf("two classes: got %+v and %+v", s.Key, s.Value)
	}
	if err := errors.Join(Check(s, ints, shallow), Check(s, longs, shallow)); err != nil {
		t.Error(err)
	}
	if !Covers(ints.Schema, shallow) || !Covers(ints.Schema, Needs{Names, Names}) || Covers(ints.Schema, deep) {
		t.Error("an open Map covers all but Deep")
	}
}

func TestCheckSeesWiderDeclaredTypes(t *testing.T) {
	narrow, wide := batchOfLiterals(rowOf{"a", nil}), batchOfLiterals(rowOf{"a", nil})
	narrow.Schema = record.SchemaOf([]record.Field{{Name: "a", Type: &record.Type{Kind: record.Decimal, Precision: 3}}})
	wide.Schema = record.SchemaOf([]record.Field{{Name: "a", Type: &record.Type{Kind: record.Decimal, Precision: 4, Scale: 2}}})
	if err := Check(narrow.Schema, wide, deep); !errors.Is(err, record.ErrLossy) {
		t.Errorf("got %v", err)
	}
	if got := spell(surveyOf(t, deep, narrow, wide)); got != "a:decimal(5,2)" {
		t.Errorf("got %s", got)
	}
}

func randomLiteral(r *rand.Rand, depth int) any {
	scalars := []any{nil, 1, 1 << 40, int8(1), 0.5, float32(1), decimalText("1.25"), jsonText("NaN"), "x", true, stamp(record.Plain), stamp(record.Zoned)}
	if depth == 0 || r.IntN(3) == 0 {
		return scalars[r.IntN(1+r.IntN(len(scalars)))]
	}
	var items, entries []any
	for _, i := range r.Perm(4)[:r.IntN(4)] {
		item := randomLiteral(r, depth-1)
		items, entries = append(items, item), append(entries, []any{"a", "b", "c", "d", 7}[i+r.IntN(9)/8*(4-i)], item)
	}
	return []any{items, tupleOf(items), objectOf(entries), dictOf(entries), dictOf(entries)}[r.IntN(5)]
}

func TestSurveyDoesNotDependOnBatches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		records := make([]any, 1+r.IntN(5))
		for i := range records {
			if records[i] = randomLiteral(r, 3); r.IntN(8) == 0 {
				records[i] = pairOf{randomLiteral(r, 1), records[i]}
			}
		}
		depth, cut := Depth(1+r.IntN(3)), r.IntN(len(records))
		needs, b := Needs{depth, depth}, batchOfLiterals(records...)
		whole := surveyOf(t, needs, b)
		if parts := surveyOf(t, needs, b.Slice(0, cut), b.Slice(cut, b.Len())); !reflect.DeepEqual(whole, parts) {
			t.Fatalf("%#v cut at %d: %s, but whole %s", records, cut, spell(parts), spell(whole))
		}
		var s Survey
		if err := s.Add(b, needs); err != nil {
			t.Fatal(err)
		}
		if err := Check(whole, b, needs); depth == Deep && (err != nil) != (s.key.clashes() || s.value.clashes()) {
			t.Fatalf("%#v as %s: Check gives %v", records, spell(whole), err)
		} else if err != nil && Check(surveyOf(t, deep, b), b, deep) == nil {
			t.Fatalf("%#v at depth %d as %s: %v, though all its types agree", records, depth, spell(whole), err)
		}
	}
}

func TestSurveyOfManyKeys(t *testing.T) {
	for _, c := range []struct {
		outer, inner int
		want         string
	}{
		{manyFields + 1, 1, "m:map<string,struct<0:int>>"},
		{3 * maxFields, 1, "m:map<string,struct<0:int>>"},
		{700, 300, "m:map<string,map<string,int>>"},
	} {
		var s Survey
		for i := range c.outer {
			var inner objectOf
			for j := range c.inner {
				inner = append(inner, strconv.Itoa(j*(i+1)), 1)
			}
			if err := s.Add(batchOfLiterals(objectOf{"m", objectOf{fmt.Sprint("k", i), inner}}), deep); err != nil {
				t.Fatal(err)
			}
		}
		if got := spell(s.Schema()); got != c.want {
			t.Errorf("got %.80s, want %s", got, c.want)
		}
		if size := s.foldBeyond(&s.value, math.MaxInt); size > maxShapes {
			t.Errorf("%d names are kept", size)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	records := make([]any, 2000)
	for i := range records {
		records[i] = objectOf{"id", i, "name", "quince", "score", 0.5, "tags", []any{"a", "b"}}
	}
	batch := batchOfLiterals(records...)
	schema := surveyOf(b, deep, batch)
	for b.Loop() {
		if err := Check(schema, batch, deep); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(records)*7), "ns/value")
}

// A survey gives this type to objects with too many names for columns.
func TestClosedKeepsAMapOfNames(t *testing.T) {
	names := &record.Schema{Value: record.MapOf(&record.Type{Kind: record.String}, &record.Type{Kind: record.Int, Tag: record.Int32})}
	if got := Closed(names).Value.String(); got != "map<string,int>" {
		t.Errorf("got %s", got)
	}
}
