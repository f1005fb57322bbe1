package partition

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

func parse(t *testing.T, text string) record.Value {
	t.Helper()
	tree := new(record.Tree)
	ref, err := textformat.ParseJSON(tree, []byte(text), record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return tree.Value(ref)
}

// The hashes are those that Hadoop 3.4, Spark 4.1 and CPython 3.11 give.
func TestHashes(t *testing.T) {
	hashes := map[Rule]func(record.Value) int64{
		Hadoop:  func(key record.Value) int64 { return int64(hadoopHash(key, 0)) },
		Spark:   func(key record.Value) int64 { return int64(javaHash(key, 0, new(record.Value))) },
		PySpark: func(key record.Value) int64 { return pythonHash(key, new(record.Value)) },
	}
	for rule, cases := range map[Rule]map[string]int64{
		Hadoop: {`"hello"`: 127791473, `"é"`: -1017, `-1`: -1, `1099511627781`: 5, `1.5`: 0, `true`: 0, `null`: 0},
		Spark: {
			`"hello"`: 99162322, `"😀"`: 1772899, `-1`: -1, `1099511627781`: 261, `1.5`: 1073217536, `true`: 1231, `null`: 0,
			`["a",1]`: -1734940110, `["a",1.0]`: -1734940110, `[1,2]`: 1316541600,
		},
		PySpark: {
			`"hello"`: -2096571579003691106, `"a"`: 4644417185603328019, `"中"`: 1216952446211864180, `""`: 0,
			`-1`: -2, `-1.0`: -2, `1099511627781`: 1<<40 + 5, `2.0`: 2, `1.5`: 1<<60 + 1, `Infinity`: 314159, `true`: 1, `null`: 0,
			`18446744073709551616`: 8, `[1,2]`: 3430029580082870073,
		},
	} {
		for key, want := range cases {
			if got := hashes[rule](parse(t, key)); got != want {
				t.Errorf("%s of %s: got %d; want %d", names[rule], key, got, want)
			}
		}
	}
}

func TestANegativeHashIsMadeAPartInEachRulesWay(t *testing.T) {
	for rule, want := range map[Rule]int{Hadoop: math.MaxInt32 % 10, Default: math.MaxInt32 % 10, Spark: 9, PySpark: 8} {
		if got, err := rule.Place(parse(t, `-1`), 0, 10); got != want || err != nil {
			t.Errorf("rule %d: got %d, %v; want %d", rule, got, err, want)
		}
	}
}

func TestMixedNumbersAreHashedAsOneType(t *testing.T) {
	key := parse(t, `-1`)
	for other, want := range map[string]int{`7`: 999, `4294967296`: 0, `0.5`: 1000 - 1074790400%1000} { // Integer, Long, Double
		as := Spark.Settle(NumbersOf(key) | NumbersOf(parse(t, other)))
		if got, err := Spark.Place(key, as, 1000); got != want || err != nil {
			t.Errorf("beside %s: got %d, %v; want %d", other, got, err, want)
		}
	}
}

func TestAKeyWithNoHashIsRefusedUnlessNoRuleWasNamed(t *testing.T) {
	for rule, key := range map[Rule]string{Hadoop: `[1]`, Spark: `[1,{}]`, PySpark: `{"a":1}`} {
		if _, err := rule.Place(parse(t, key), 0, 3); !errors.Is(err, record.ErrUnsupported) || !strings.Contains(err.Error(), names[rule]) {
			t.Errorf("%s of %s: got %v", names[rule], key, err)
		}
		if _, err := Default.Place(parse(t, key), 0, 3); err != nil {
			t.Errorf("default of %s: got %v", key, err)
		}
	}
}
