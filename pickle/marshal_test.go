package pickle_test

import (
	"bytes"
	"errors"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	gopickle "github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
)

func randomScalar(r *rand.Rand) any {
	switch r.IntN(5) {
	case 0:
		return nil
	case 1:
		return r.IntN(2) == 0
	case 2:
		return int(r.Int32()-r.Int32()) >> r.IntN(32)
	case 3:
		return r.NormFloat64()
	default:
		return strings.Repeat(string(rune(r.IntN(0xd000))), r.IntN(100))
	}
}

// randomValue returns a value of the types that gopickle's unpickler gives.
func randomValue(r *rand.Rand, depth int) any {
	children := make([]any, r.IntN(6)*min(depth, 1))
	for i := range children {
		children[i] = randomValue(r, depth-1)
	}
	switch r.IntN(9) {
	case 0:
		return types.NewListFromSlice(children)
	case 1:
		return types.NewTupleFromSlice(children)
	case 2:
		dict := types.Dict{}
		for i, child := range children {
			dict.Set(strings.Repeat("k", i), child)
		}
		return &dict
	case 3:
		return types.NewSetFromSlice([]any{randomScalar(r), "member"})
	case 4:
		return types.NewFrozenSetFromSlice([]any{randomScalar(r)})
	case 5:
		return bytes.Repeat([]byte{byte(r.Int())}, 1+r.IntN(300))
	case 6:
		return new(big.Int).Lsh(big.NewInt(r.Int64()-r.Int64()|1), uint(64+r.IntN(3000)))
	default:
		return randomScalar(r)
	}
}

func TestGopickleLoadsWhatWeMarshalAsWeDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		want := randomValue(r, 3)
		data, err := pickle.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var ours any
		if err := pickle.Unmarshal(data, &ours); err != nil || !reflect.DeepEqual(ours, want) {
			t.Fatalf("%s comes back changed: %v", repr(decode(t, data)), err)
		}
		theirs, err := gopickle.Loads(string(data))
		if err != nil {
			t.Fatal(err)
		}
		if again, err := pickle.Marshal(theirs); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("gopickle reads %s as %s: %v", repr(decode(t, data)), repr(decode(t, again)), err)
		}
	}
}

func TestMarshalPlainGoValues(t *testing.T) {
	type item struct {
		Name string `hfmt:"name"`
		Size *uint64
	}
	ordered := types.NewOrderedDict()
	ordered.Set("b", 1)
	ordered.Set("a", types.Tuple{})
	for want, value := range map[string]any{
		"[{'name': 'a', 'Size': None}]":  []item{{Name: "a"}},
		"{(1, 2): b'x'}":                 map[[2]int][]byte{{1, 2}: []byte("x")},
		"{(1, frozenset({2})): 0.5}":     types.Dict{{Key: []any{1, types.NewSetFromSlice([]any{2})}, Value: float32(0.5)}},
		"OrderedDict({'b': 1, 'a': ()})": ordered,
		"18446744073709551615":           ^uint64(0),
		"Order(7)":                       &types.GenericObject{Class: types.NewGenericClass("shop", "Order"), ConstructorArgs: []any{7}},
		"datetime.datetime(1970, 1, 1, 0, 0, 1, 5, tzinfo=datetime.timezone.utc)": time.Unix(1, 5000).UTC(),
	} {
		data, err := pickle.Marshal(value)
		if err != nil {
			t.Errorf("%s: %v", want, err)
		} else if got := repr(decode(t, data)); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestWhatPythonCouldNotLoadIsRefused(t *testing.T) {
	for says, value := range map[string]any{
		"not UTF-8":    "\xff",
		"nanoseconds":  time.Unix(0, 1),
		"year 1 to":    time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC),
		"as a key":     types.Dict{{Key: map[string]int{}, Value: 1}},
		"are both 1.0": types.Dict{{Key: true, Value: 1}, {Key: 1.0, Value: 2}},
	} {
		if _, err := pickle.Marshal(value); !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", says, err)
		}
	}
	loop := types.NewList()
	loop.Append(loop)
	if _, err := pickle.Marshal(loop); !errors.Is(err, record.ErrLimit) {
		t.Errorf("a cycle: %v", err)
	}
}

func TestUnmarshalIntoOneOfGopicklesTypes(t *testing.T) {
	var dict *types.Dict
	if err := pickle.Unmarshal([]byte("}K\x01K\x02s."), &dict); err != nil || dict.MustGet(1) != 2 {
		t.Errorf("%v, %v", dict, err)
	}
	if err := pickle.Unmarshal([]byte("]."), &dict); !errors.Is(err, record.ErrLossy) {
		t.Errorf("a list: %v", err)
	}
}

func TestElementsOfRows(t *testing.T) {
	type person struct {
		Name    string
		Born    time.Time
		Balance float64
	}
	path := filepath.Join("..", "testdata", "pickle", "people")
	r, err := pickle.Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	for row, err := range pickle.Elements[*pickle.Object](r) {
		if err != nil {
			t.Fatal(err)
		}
		fields, err := row.Value()
		if err != nil || fields.(*types.Dict).MustGet("name") != "name0" {
			t.Errorf("%v, %v", row, err)
		}
		break
	}
	for got, err := range pickle.Elements[person](r) {
		if want := (person{"name1", time.Date(1901, 1, 2, 0, 0, 0, 0, time.UTC), 0.25}); got != want || err != nil {
			t.Errorf("%v, %v", got, err)
		}
		break
	}
	for _, err = range pickle.Elements[int](r) { //nolint:revive // only the last error matters
	}
	if !errors.Is(err, record.ErrLossy) || !strings.Contains(err.Error(), "part-00000") || !strings.Contains(err.Error(), "record 3") {
		t.Errorf("as integers: %v", err)
	}
	if err := r.Close(); err != nil {
		t.Error(err)
	}
}
