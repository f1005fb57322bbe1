package parquet

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// outline flattens elements such as "optional a LIST 1": repetition, name, annotation and number of children.
func outline(lines string) []format.SchemaElement {
	var flat []format.SchemaElement
	for line := range strings.SplitSeq("required root - 1, "+lines, ",") {
		words := strings.Fields(line)
		e := format.SchemaElement{Name: words[1]}
		e.RepetitionType.Set(format.FieldRepetitionType(slices.Index([]string{"required", "optional", "repeated"}, words[0])))
		if len(words) == 2 {
			e.Type.Set(format.Int32)
		} else if e.NumChildren.Set(int32(words[3][0] - '0')); words[2] != "-" {
			e.ConvertedType.Set(map[string]deprecated.ConvertedType{"LIST": deprecated.List, "MAP": deprecated.Map, "MAP_KEY_VALUE": deprecated.MapKeyValue}[words[2]])
		}
		flat = append(flat, e)
	}
	return flat
}

// The layouts are those of the backward-compatibility rules in the format's LogicalTypes.md.
func TestOlderLayouts(t *testing.T) {
	for lines, want := range map[string]string{
		"repeated a":                          "array<int>",
		"optional a LIST 1, repeated element": "array<int>",
		"optional a LIST 1, repeated element - 2, required x, required y":            "array<struct<x:int,y:int>>",
		"optional a LIST 1, repeated array LIST 1, repeated array":                   "array<array<int>>",
		"optional a LIST 1, repeated array - 1, required x":                          "array<struct<x:int>>",
		"optional a LIST 1, repeated a_tuple - 1, required x":                        "array<struct<x:int>>",
		"optional a LIST 1, repeated bag - 1, optional array_element":                "array<int>",
		"optional a MAP 1, repeated map MAP_KEY_VALUE 2, required k, required v":     "map<int,int>",
		"optional a MAP_KEY_VALUE 1, repeated map - 2, required key, optional value": "map<int,int>",
		"optional a MAP 1, repeated key_value - 1, required key":                     "array<int>",
		"optional a - 1, repeated b - 1, repeated c":                                 "struct<b:array<struct<c:array<int>>>>",
	} {
		l, err := parseLayout(outline(lines), nil, false)
		if err != nil {
			t.Errorf("%s: %v", lines, err)
		} else if got := l.root.typ.Fields[0].Type.String(); got != want {
			t.Errorf("%s: got %s, want %s", lines, got, want)
		}
	}
}

// The bytes are the examples in the format's Encodings.md: 0 to 7 in three bits each.
func TestRuns(t *testing.T) {
	for name, r := range map[string]runs{
		"hybrid":     levelRuns([]byte{1<<1 | 1, 0b10001000, 0b11000110, 0b11111010}, 7),
		"deprecated": oldPackedRuns([]byte{0b00000101, 0b00111001, 0b01110111}, 3),
	} {
		got := make([]byte, 8)
		if !readRuns(&r, got[:3]) || !readRuns(&r, got[3:]) || !bytes.Equal(got, []byte{0, 1, 2, 3, 4, 5, 6, 7}) || readRuns(&r, make([]byte, 1)) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestDeepThriftIsRefused(t *testing.T) {
	const unknownStruct = 0xfc // 15 fields on, a struct
	if _, err := unmarshal(bytes.Repeat([]byte{unknownStruct}, 32<<20), &format.FileMetaData{}); err == nil {
		t.Error("there is no error")
	}
}
