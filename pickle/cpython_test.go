package pickle_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/python"
	"github.com/hfmt/hfmt/internal/python/pythontest"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func decode(t testing.TB, data []byte) record.Value {
	t.Helper()
	tree := new(record.Tree)
	ref, err := pickle.Decode(tree, data, record.Limits{})
	if err != nil {
		t.Fatalf("%.200q: %v", data, err)
	}
	return tree.Value(ref)
}

func repr(v record.Value) string { return string(python.AppendRepr(nil, v)) }

func asJSON(t testing.TB, v record.Value) string {
	t.Helper()
	text, err := textformat.AppendJSON(nil, v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tokens reads JSON text in order, with each number as an exact fraction.
func tokens(text string) (list []any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if number, ok := token.(json.Number); ok {
			exact, _ := new(big.Rat).SetString(number.String())
			token = [2]any{exact.String(), number[0] == '-'}
		}
		list = append(list, token)
	}
	return list
}

// layout shows all that the model holds of a value, and so all that decides its type in Python.
func layout(v record.Value) string {
	text := fmt.Sprintf("%v/%d/%q", v.Kind(), v.Tag(), v.Note())
	if v.Kind() < record.List {
		return text + repr(v)
	}
	count := v.Len()
	if v.Kind() != record.List {
		count *= 2
	}
	for child := v.First(); count > 0; count, child = count-1, child.Next() {
		text += "(" + layout(child) + ")"
	}
	return text
}

func TestDecodingAgreesWithCPython(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		for _, data := range c.Pickles {
			v := decode(t, data)
			if got := asJSON(t, v); c.JSON != "" && !reflect.DeepEqual(tokens(got), tokens(c.JSON)) {
				t.Errorf("%.60q\n got %.300s\nwant %.300s", data, got, c.JSON)
			}
			if c.Group == "inert" && v.Tag() != record.Object {
				t.Errorf("%.60q is not kept as an object: %s", data, repr(v))
			}
			if got := repr(v); c.Python == 3 && c.Repr != "" && got != c.Repr {
				t.Errorf("%.60q\nrepr %.300s\nwant %.300s", data, got, c.Repr)
			}
			if got := string(python.AppendLine(nil, record.Record{Value: v})); c.Str != "" && got != c.Str {
				t.Errorf("%.60q\n str %.300s\nwant %.300s", data, got, c.Str)
			}
		}
	}
}

func TestEncodingKeepsEveryType(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		for _, data := range c.Pickles {
			var copied record.Tree
			v := copied.Value(copied.Add(decode(t, data)))
			again, err := pickle.Append(nil, v)
			if err != nil {
				t.Errorf("%s: %v", repr(v), err)
			} else if got, want := layout(decode(t, again)), layout(v); got != want {
				t.Errorf("\n got %.400s\nwant %.400s", got, want)
			}
		}
	}
}

func TestGoValuesKeepEveryType(t *testing.T) {
	for _, c := range pythontest.Cases(t) {
		data := c.Pickles[len(c.Pickles)-1]
		var held any
		if err := pickle.Unmarshal(data, &held); err != nil {
			t.Fatalf("%s: %v", c.JSON, err)
		}
		again, err := pickle.Marshal(held)
		if err != nil {
			t.Fatalf("%s: %v", c.JSON, err)
		}
		if got, want := repr(decode(t, again)), repr(decode(t, data)); got != want {
			t.Errorf("\n got %.300s\nwant %.300s", got, want)
		}
	}
}

func TestEveryCutIsAnErrorAndNoFlipPanics(t *testing.T) {
	var tree record.Tree
	for _, c := range pythontest.Cases(t) {
		for _, data := range [][]byte{c.Pickles[0], c.Pickles[len(c.Pickles)-1]} {
			for i := range min(len(data), 300) {
				tree.Reset(nil)
				if _, err := pickle.Decode(&tree, data[:i], record.Limits{}); err == nil {
					t.Fatalf("%q decodes", data[:i])
				}
				flipped := bytes.Clone(data)
				flipped[i] ^= 1 << (i % 8)
				if ref, err := pickle.Decode(&tree, flipped, record.Limits{}); err == nil {
					repr(tree.Value(ref))
					_, _ = pickle.Append(nil, tree.Value(ref))
				}
			}
		}
	}
}
