package record

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestAppendReadTakesNoMemoryForAFalseLength(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), 4<<20)
	got, err := AppendRead([]byte("x"), bytes.NewReader(data), len(data)+1)
	if !errors.Is(err, io.EOF) || cap(got) > 1<<20 {
		t.Errorf("got %v, holding %d bytes", err, cap(got))
	}
	r := bytes.NewReader(data)
	got, err = AppendRead([]byte("x"), r, len(data)-3)
	if err != nil || got[0] != 'x' || !bytes.Equal(got[1:], data[:len(data)-3]) || r.Len() != 3 {
		t.Errorf("got %d bytes and %v, leaving %d", len(got), err, r.Len())
	}
}
