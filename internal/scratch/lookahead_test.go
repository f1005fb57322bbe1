package scratch

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestLookingAheadChangesNothingThatIsRead(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random, data := rand.New(source), make([]byte, 20_000)
	_, _ = source.Read(data)
	l := NewLookahead(iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(data))))
	t.Cleanup(func() { _ = l.Close() })
	for at := 0; at < len(data); {
		p := make([]byte, 1+random.IntN(300))
		if offset := at + random.IntN(2)*random.IntN(500); random.IntN(8) == 0 {
			want := data[min(offset, len(data)):min(offset+len(p), len(data))]
			if n, err := l.ReadAt(p, int64(offset)); !bytes.Equal(p[:n], want) || errors.Is(err, io.EOF) != (n < len(p)) {
				t.Fatalf("looking from %d at %d: %d bytes, %v", at, offset, n, err)
			}
		}
		n, err := l.Read(p)
		if !bytes.Equal(p[:n], data[at:at+n]) || err != nil && at+n < len(data) {
			t.Fatalf("reading at %d: %d bytes, %v", at, n, err)
		}
		at += n
	}
	if n, err := l.Fill(1); n != 0 || !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %d, %v", n, err)
	}
}
