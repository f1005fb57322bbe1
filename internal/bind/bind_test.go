package bind_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/internal/bind"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

type (
	label   string
	Address struct {
		City string `hfmt:"city"`
	}
	person struct {
		Address
		Name   label `hfmt:"name"`
		Age    uint8
		Nick   *string  `hfmt:"nick"`
		Tags   []string `hfmt:"tags,optional"`
		cached int      `hfmt:"-"` //nolint:unused // shows that it is left out
	}
	chain struct {
		N    int32
		Next *chain
	}
)

func mustBind[T any](t testing.TB) *bind.Binding[T] {
	t.Helper()
	b, err := bind.For[T]()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// trip checks the JSON and the type that v is added as, and that it reads back.
func trip[T any](t *testing.T, v T, wantJSON, wantType string) {
	t.Helper()
	b := mustBind[T](t)
	var tree record.Tree
	ref, err := b.Add(&tree, &v)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := textformat.AppendJSON(nil, tree.Value(ref)); err != nil || string(text) != wantJSON || b.Type().String() != wantType {
		t.Errorf("%T: got %s of type %s, %v; want %s of type %s", v, text, b.Type(), err, wantJSON, wantType)
	}
	var back T
	if err := b.Get(tree.Value(ref), &back); err != nil || !reflect.DeepEqual(back, v) {
		t.Errorf("%T: read back %#v, %v; want %#v", v, back, err, v)
	}
}

func TestGoValuesSurviveATrip(t *testing.T) {
	trip(t, true, `true`, "boolean")
	trip(t, -7, `-7`, "bigint")
	trip(t, int8(-128), `-128`, "tinyint")
	trip(t, int32(9), `9`, "int")
	trip(t, uint16(65535), `65535`, "int")
	trip(t, uint64(math.MaxUint64), `18446744073709551615`, "bigint")
	trip(t, float32(0.1), `0.1`, "float")
	trip(t, 2.5, `2.5`, "double")
	trip(t, "é", `"é"`, "string")
	trip(t, []byte{0, 255}, `"AP8="`, "binary")
	trip(t, [2]byte{0, 255}, `"AP8="`, "binary")
	trip(t, struct{}{}, `null`, "void")
	trip(t, (*int)(nil), `null`, "bigint")
	trip(t, new(big.Int).Lsh(big.NewInt(1), 70), `1180591620717411303424`, "any")
	trip(t, time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC), `"2020-01-02T03:04:05.000000006Z"`, "timestamp")
	trip(t, time.Date(2020, 1, 2, 3, 4, 5, 0, time.FixedZone("", 3600)), `"2020-01-02T03:04:05+01:00"`, "timestamp")
	trip(t, [][2]int16{{1, 2}}, `[[1,2]]`, "array<array<smallint>>")
	trip(t, map[int]string{10: "a", -1: "b", 9: "c"}, `{"-1":"b","9":"c","10":"a"}`, "map<bigint,string>")
	trip(t, chain{1, &chain{N: 2}}, `{"N":1,"Next":{"N":2,"Next":null}}`, "struct<N:int,Next:any>")
	trip(t, person{Address: Address{"Oslo"}, Name: "Ida", Age: 200, Tags: []string{"x"}},
		`{"city":"Oslo","name":"Ida","Age":200,"nick":null,"tags":["x"]}`,
		"struct<city:string,name:string,Age:smallint,nick:string,tags:array<string>>")
	trip[any](t, map[string]any{"b": []any{int64(1), nil, json.Number("1.50"), []byte{1}}, "a": map[any]any{true: 0.5}},
		`{"a":{"true":0.5},"b":[1,null,1.50,"AQ=="]}`, "any")
}

func read[T any](t *testing.T, text string) (got T, err error) {
	t.Helper()
	var tree record.Tree
	ref, err := textformat.ParseJSON(&tree, []byte(text), record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	err = mustBind[T](t).Get(tree.Value(ref), &got)
	return got, err
}

func TestStructsReadByNameThenByCaseOrByPosition(t *testing.T) {
	want := person{Address: Address{"Oslo"}, Name: "Ida", Age: 7}
	for _, text := range []string{
		`{"extra":1,"nick":null,"AGE":7,"Name":"wrong","name":"Ida","CITY":"Oslo"}`,
		`["Oslo","Ida",7.0,null,null]`,
	} {
		if got, err := read[person](t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func refuses[T any](t *testing.T, text, want string) {
	t.Helper()
	if got, err := read[T](t, text); !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s as %T: got %v, %v; want an error with %q", text, got, got, err, want)
	}
}

func TestNothingIsLostSilently(t *testing.T) {
	refuses[int](t, `null`, "null")
	refuses[string](t, `null`, "a pointer holds it")
	refuses[[]int](t, `null`, "a pointer holds it")
	refuses[string](t, `5`, "Go type string")
	refuses[int32](t, `2147483648`, "32 bits")
	refuses[int](t, `1.5`, "not an integer")
	refuses[uint8](t, `256`, "uint8")
	refuses[uint](t, `-1`, "uint")
	refuses[uint64](t, `18446744073709551616`, "uint64")
	refuses[float32](t, `16777217`, "no exact")
	refuses[*big.Int](t, `1.5`, "after the point")
	refuses[[2]int](t, `[1,2,3]`, "list of 3")
	refuses[[2]byte](t, `"AQ=="`, "1 bytes")
	refuses[map[int]int](t, `{"1":1,"01":2}`, "two keys")
	refuses[chain](t, `{"N":1,"Next":{"Next":null}}`, `field "Next.N": it is missing`)
	refuses[struct{ A, B int }](t, `[1]`, "list of 1")
	refuses[struct{ Ab, AB int }](t, `{"Ab":1}`, `field "AB": it is missing`)
}

func TestTypesThatNoValueHoldsAreRefused(t *testing.T) {
	_, channel := bind.For[[]chan int]()
	_, hidden := bind.For[struct{ word string }]()
	_, method := bind.For[error]()
	_, twice := bind.For[struct {
		A int `hfmt:"B"`
		B int
	}]()
	_, held := mustBind[any](t).Add(new(record.Tree), new(any(complex(1, 1))))
	for i, err := range []error{channel, hidden, method, twice, held} {
		if !errors.Is(err, record.ErrUsage) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestAValueThatContainsItselfIsRefused(t *testing.T) {
	loop, list := chain{}, []any{nil}
	loop.Next, list[0] = &loop, list
	var tree record.Tree
	_, structErr := mustBind[chain](t).Add(&tree, &loop)
	_, listErr := mustBind[[]any](t).Add(&tree, &list)
	if !errors.Is(structErr, record.ErrLimit) || !errors.Is(listErr, record.ErrLimit) || tree.Next() != 0 {
		t.Errorf("got %v and %v, with %d nodes left", structErr, listErr, tree.Next())
	}
}

func TestGetLeavesEarlierResultsAlone(t *testing.T) {
	b := mustBind[struct {
		P *int
		S []int
		Z big.Int
	}](t)
	var tree record.Tree
	first, _ := textformat.ParseJSON(&tree, []byte(`[1,[1],1]`), record.Limits{})
	second, _ := textformat.ParseJSON(&tree, []byte(`[2,[2],2]`), record.Limits{})
	var dst struct {
		P *int
		S []int
		Z big.Int
	}
	err := b.Get(tree.Value(first), &dst)
	kept := dst
	if err = errors.Join(err, b.Get(tree.Value(second), &dst)); err != nil || *kept.P != 1 || kept.S[0] != 1 || kept.Z.Int64() != 1 {
		t.Errorf("got %v, %v", kept, err)
	}
}

type reading struct {
	ID    int64
	Level float64
	At    time.Time
}

func tripper(t testing.TB) func() {
	b, v := mustBind[reading](t), &reading{1, 2.5, time.Unix(3, 0).UTC()}
	var tree record.Tree
	return func() {
		tree.Reset(nil)
		if ref, err := b.Add(&tree, v); err != nil || b.Get(tree.Value(ref), v) != nil {
			t.Fatal("the trip failed")
		}
	}
}

func TestAFlatStructAllocatesNothing(t *testing.T) {
	if n := testkit.AllocsPerRun(t, 100, tripper(t)); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkStruct(b *testing.B) {
	for once := tripper(b); b.Loop(); {
		once()
	}
}
