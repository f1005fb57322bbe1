package cli

import "testing"

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"1": 1, "64M": 64 << 20, "1g": 1 << 30, "1.5KiB": 1536, "2 MB": 2 << 20, "0": 0, "-1": 0, "M": 0, "NaN": 0, "9e9T": 0} {
		if got, err := parseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestSeparators(t *testing.T) {
	for text, want := range map[string]string{`;`: ";", `\t`: "\t", `\r\n`: "\r\n", `\x01`: "\x01", `\001`: "\x01", `\1`: "\x01", `\0`: "\x00", `\`: `\`, `\|`: `\|`} {
		var got string
		if err := separatorValue(&got).Set(text); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
