package grow

import "testing"

func TestUntouchedKeepsTheBytesAndMovesThemSeldom(t *testing.T) {
	var b []byte
	moves := 0
	for i := range 1 << 20 {
		before := cap(b)
		if b = Untouched(b, 1); cap(b) != before {
			moves++
		}
		b = b[:i+1]
		b[i] = byte(i % 251)
	}
	for i, c := range b {
		if c != byte(i%251) {
			t.Fatalf("byte %d is %d", i, c)
		}
	}
	if moves > 100 {
		t.Errorf("a million steps moved the buffer %d times", moves)
	}
}
