package writable_test

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/writable"
)

func TestHash(t *testing.T) {
	for _, c := range []struct {
		class, data string
		want        int32
	}{
		{"null", "", 0}, {"bool", "01", 0}, {"bool", "00", 1}, {"byte", "ff", -1}, {"long", "0000000100000005", 5},
		{"float", "3fc00000", 0x3fc00000}, {"float", "ff800001", 0x7fc00000}, {"double", "3ff8000000000000", 0},
		{"text", "00", 1}, {"text", `01"a"`, 128}, {"text", `05"hello"`, 127791473}, {"text", `02"é"`, -1017},
		{"bytes", `00000005"hello"`, 127791473}, {"md5", strings.Repeat("fffffffe", 4), -2},
		{"map", `00 00000001 8c 04"good" 85 00000001`, 0x3e9840}, {"SortedMap", `00 00000001 8c 04"good" 85 00000001`, 0x3e983f},
		{"HiveCharWritable", `03"a  "`, 128}, {"DateWritable", "8e4756", 0x4756},
	} {
		if got := writable.Hash(mustDecode(t, mustLookup(t, c.class, ""), spell(t, c.data))); got != c.want {
			t.Errorf("%s %s hashes to %d, want %d", c.class, c.data, got, c.want)
		}
	}
}

func TestSortOrder(t *testing.T) {
	for class, ascending := range map[string][]string{
		"bool":               {"00", "01"},
		"vint":               {"860100", "ff", "00", "8f80"},
		"double":             {"fff0000000000000", "8000000000000000", "0000000000000000", "7ff0000000000000", "fff8000000000000"},
		"text":               {"00", `02"aa"`, `01"b"`, `03"～"`, `04"😀"`},
		"utf8":               {"0001 61", "0006 eda0bdedb880", `u"～"`},
		"HiveCharWritable":   {`02"a "`, "02 6101"},
		"TypedBytesWritable": {"00000005 03 00000001", "00000005 03 ffffffff", "00000005 07 00000000"},
	} {
		c := mustLookup(t, class, "")
		for i := range ascending {
			for j := range ascending {
				a, b := mustDecode(t, c, spell(t, ascending[i])), mustDecode(t, c, spell(t, ascending[j]))
				if want := cmp.Compare(i, j); writable.Compare(a, b) != want || bytes.Compare(writable.AppendKey(nil, a), writable.AppendKey(nil, b)) != want {
					t.Errorf("%s: %s against %s is not %d", class, ascending[i], ascending[j], want)
				}
			}
		}
	}
}

func TestAFreshMapIsInJavasOrder(t *testing.T) {
	v := parseJSON(t, `{"zeta":1,"alpha":2,"q":3,"b":4,"aa":5}`)
	const want = "{q=3, b=4, aa=5, alpha=2, zeta=1}"
	if got := string(writable.AppendString(nil, v)); got != want {
		t.Errorf("shown as %s", got)
	}
	if got := string(writable.AppendString(nil, mustDecode(t, mapClass, mustAppend(t, mapClass, v)))); got != want {
		t.Errorf("stored as %s", got)
	}
}

func TestInvalidUTF8IsReplacedAsInJava(t *testing.T) {
	for data, want := range map[string]string{
		"ff": "?", "e282": "?", "f09f98": "?", "eda0": "?", "eda080": "?", "eda0bdedb880": "??", "c080": "??", "8080": "??",
		"e08080": "???", "f08080": "???", "f4908080": "????", "e28241": "?A", "ed9f41": "?A", "c3a9ff": "é?",
	} {
		if got := strings.ReplaceAll(string(writable.AppendValidUTF8(nil, spell(t, data))), "\ufffd", "?"); got != want {
			t.Errorf("%s gives %q, want %q", data, got, want)
		}
	}
}
