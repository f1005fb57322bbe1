package format

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
)

func TestALongFirstRowIsMeasuredFirst(t *testing.T) {
	lines := strings.Repeat("a line\n", 6<<20)
	got, err := tableAsJSON(csvFormat, []byte(`"`+lines+"\";2\n3;4\n"), ReadOptions{NoHeader: true}, math.MaxInt32)
	if want := `a line\n","_c1":"2"}` + "\n" + `{"_c0":"3","_c1":"4"}` + "\n"; err != nil || !strings.HasSuffix(got, want) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
	open := bytes.Repeat([]byte("a line\n"), 48<<20)
	open[0] = '"'
	used := testkit.Allocated(func() {
		_, err = tableAsJSON(csvFormat, open, ReadOptions{NoHeader: true, Limits: record.Limits{RecordSize: 300 << 20}}, math.MaxInt32)
	})
	if !errors.Is(err, record.ErrLimit) || used > 150<<20 {
		t.Errorf("%d bytes were allocated, %v", used, err)
	}
}

func TestLargeCellsAreWrittenWithoutACopy(t *testing.T) {
	plain, quoted := bytes.Repeat([]byte("0123456"), 3<<20), bytes.Repeat([]byte(`say "hi"`), 3<<20)
	var b record.Batch
	b.Rows.AddRecord(b.Rows.AddBytes(record.String, record.Plain, plain), b.Rows.AddBytes(record.String, record.Plain, quoted))
	b.Rows.AddRecord(b.Rows.AddInt(record.Plain, 1), b.Rows.AddBytes(record.Bytes, record.Plain, quoted[1:]))
	want := "key,value\n" + string(plain) + `,"` + strings.ReplaceAll(string(quoted), `"`, `""`) + "\"\n1," + base64.StdEncoding.EncodeToString(quoted[1:]) + "\n"

	out := bytes.NewBuffer(make([]byte, 0, len(want)))
	var err error
	used := testkit.Allocated(func() { err = writeBatch(out, csvFormat, &b) })
	if err != nil || out.String() != want || used > 16<<20 {
		t.Errorf("%d bytes for %d, with %d allocated, %v", out.Len(), len(want), used, err)
	}
}

func writeBatch(out io.Writer, f *Format, b *record.Batch) error {
	target, err := f.Target(&WriteOptions{}, &record.Schema{Key: stringType, Value: stringType})
	if err != nil {
		return err
	}
	w, err := target.NewWriter(out)
	if err != nil {
		return err
	}
	encoder := target.NewEncoder()
	return errors.Join(encoder.Encode(b), w.Write(encoder), w.Close())
}
