package textformat

import (
	"errors"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestLinesAsTextOutputFormatWritesThem(t *testing.T) {
	var b record.Batch
	rows := &b.Rows
	rows.AddRecord(rows.AddString(record.Plain, "k\xff"), rows.AddFloat(record.Plain, 1e10))
	rows.AddRecord(rows.AddInt(record.Int32, 1), rows.AddNull())
	rows.AddRecord(rows.AddNull(), rows.AddBytes(record.Bytes, record.Plain, []byte{1, 255}))
	rows.AddRecord(rows.AddNull(), rows.AddNull())
	rows.AddRecord(record.NoKey, rows.AddString(record.Plain, "a\nb"))

	const sound = "k\xff\t1.0E10\n1\n01 ff\n"
	if got, err := AppendLines(nil, &b, WriterOptions{Lossy: true}); err != nil || string(got) != sound+"a\nb\n" {
		t.Errorf("lossy: %q, %v", got, err)
	}
	got, err := AppendLines(nil, &b, WriterOptions{})
	if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != 4 || string(got) != sound {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWriterRefusesOnlyWhatWouldNotReadBack(t *testing.T) {
	for _, c := range []struct {
		key, value string
		opts       WriterOptions
		want       string // empty: refused
	}{
		{key: "k", value: "a\tb", want: "k\ta\tb\n"},
		{key: "", value: "", want: "\t\n"},
		{key: "k\t", value: "v"},
		{key: "k", value: "a\n"},
		{key: "k", value: "a\rb"},
		{key: "k", value: "a\rb", opts: WriterOptions{Delimiter: "\n"}, want: "k\ta\rb\n"},
		{key: "k", value: "a\nb", opts: WriterOptions{Delimiter: "\n\n"}, want: "k\ta\nb\n\n"},
		{key: "k", value: "a\n", opts: WriterOptions{Delimiter: "\n\n"}},
		{key: "k", value: ":v", opts: WriterOptions{Separator: "::"}, want: "k:::v\n"},
		{key: "k:", value: "v", opts: WriterOptions{Separator: "::"}},
	} {
		var out strings.Builder
		w := NewWriter(&out, c.opts)
		err := w.WritePair([]byte(c.key), []byte(c.value))
		if flushErr := w.Flush(); flushErr != nil || out.String() != c.want || errors.Is(err, record.ErrLossy) != (c.want == "") {
			t.Errorf("%q and %q gave %q, %v", c.key, c.value, out.String(), err)
		}
	}
}
