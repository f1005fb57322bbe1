package tinyflate

import (
	"encoding/hex"
	"strings"
	"testing"
)

// The streams are C zlib's. Inflate may decline a stream, so only this test shows that it takes the usual ones.
func TestInflateTakesEachKindOfBlock(t *testing.T) {
	for stream, want := range map[string]string{
		"010600f9ff73746f726564": "stored",
		"cb4b3cbcbe2c55213931edf04a1d853c249eb58281a191b189a999b9852500": "naïve café, naïve café; 0123456789",
		"4b4c4a1c85444200": strings.Repeat("ab", 150),
		"35cac10d00300cc2c0553201c2ec3f5c43a4fe8c0e2c0b3134a234d8f0a4fb081d0e29fcf3d203": "10.0.1.1 10.0.2.2 10.1.2.0 20.2.1.1 11.0.0.2 12.2.0.1 10.0.1.1",
	} {
		src, _ := hex.DecodeString(stream)
		dst := make([]byte, 600)
		if n, ok := Inflate(dst, src); !ok || string(dst[:n]) != want {
			t.Errorf("%s: got %q and %v", stream, dst[:n], ok)
		}
		if _, ok := Inflate(dst[:len(want)-1], src); ok {
			t.Errorf("%s fitted a buffer that is too short", stream)
		}
		if _, ok := Inflate(dst, append(src, 0)); ok {
			t.Errorf("%s passed with a byte more", stream)
		}
		for n := range src {
			if _, ok := Inflate(dst, src[:n]); ok {
				t.Errorf("%s passed when cut to %d bytes", stream, n)
			}
		}
	}
}
