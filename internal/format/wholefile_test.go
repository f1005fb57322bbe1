package format

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestWholeStreamIsMeasuredBeforeItIsKept(t *testing.T) {
	content := bytes.Repeat([]byte("0123456789"), 2<<20)
	file := wholeFile{in: &Input{Size: -1, Stream: func() io.Reader { return bytes.NewReader(content) }}}
	file.limits.RecordSize = len(content)
	if got, err := file.appendContent(nil); err != nil || !bytes.Equal(got, content) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	file.limits.RecordSize--
	if _, err := file.appendContent(nil); !errors.Is(err, record.ErrLimit) {
		t.Errorf("got %v", err)
	}
}
