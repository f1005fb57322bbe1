package dircolumns

import (
	"slices"
	"strings"
	"testing"
)

func TestDiscoverTypesOnlyWhatItCanSpellBack(t *testing.T) {
	for values, want := range map[string]string{
		"0|-2147483648|2147483647|" + nullValue: "int",
		"1|2147483648":                          "bigint",
		"1|-9223372036854775809":                "decimal(19,0)",
		"1|0.5|1.0E10":                          "double",
		"2024-02-29":                            "date",
		"2024-02-29 01%3A02%3A03.5":             "timestamp",
		nullValue:                               "void",
		"1|007":                                 "string",
		"+1":                                    "string",
		"-0":                                    "string",
		"1.10":                                  "string",
		"1e3":                                   "string",
		"NaN":                                   "string",
		"":                                      "string",
		"0.5|9007199254740993":                  "string",
		"2023-02-29":                            "string",
		"2024-02-29|1":                          "string",
	} {
		var paths []string
		for value := range strings.SplitSeq(values, "|") {
			paths = append(paths, "plain/a="+value+"/b=file")
		}
		for range 2 {
			if columns := Discover(paths); len(columns) != 1 || columns[0].Type.String() != want {
				t.Errorf("%q: got %v, want %s", paths, columns, want)
			}
			slices.Reverse(paths)
		}
	}
}

func TestUnescape(t *testing.T) {
	for text, want := range map[string]string{"a%2Fb%3d": "a/b=", "100%": "100%", "%zz%4": "%zz%4", "%2525": "%25", "a+b": "a+b"} {
		if got := unescape(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
