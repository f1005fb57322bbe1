package format

import (
	"cmp"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/scratch"
	"github.com/hfmt/hfmt/record"
)

var wholeText = &Format{
	Name: "wholetext", Summary: "each file's path and text, as wholeTextFiles gives them (read only)",
	Textual: true, ReadsEmpty: true, Open: openWholeText, Show: showJSON,
}

var binaryFiles = &Format{
	Name: "binary", Summary: "each file's path and bytes, as binaryFiles gives them (read only)",
	ReadsEmpty: true, Show: showJSON,
	Open: func(in *Input, opts *ReadOptions) (*File, error) {
		return wholeFile{in: in, limits: opts.Limits, kind: record.Bytes}.open(), nil
	},
}

func openWholeText(in *Input, opts *ReadOptions) (*File, error) {
	set, err := opts.charset()
	if err != nil {
		return nil, err
	}
	whole := wholeFile{in: in, limits: opts.Limits, kind: record.String}
	if set != nil || codec.ForPath(in.Path) != nil {
		whole.decoded = func() (io.Reader, io.Closer) {
			stored := openStream(in, opts)
			return set.NewReader(stored), stored
		}
	}
	return whole.open(), nil
}

// wholeFile reads a file as one record.
type wholeFile struct {
	in      *Input
	limits  record.Limits
	kind    record.Kind
	decoded func() (io.Reader, io.Closer) // nil: the value is the stored bytes
	done    bool
}

var wholeSchemas = [...]*record.Schema{
	record.String: {Key: stringType, Value: stringType},
	record.Bytes:  {Key: stringType, Value: &record.Type{Kind: record.Bytes}},
}

func (w wholeFile) open() *File {
	return &File{Schema: wholeSchemas[w.kind], Read: func(_, _ int64) (record.Reader, error) { return new(w), nil }}
}

func (w *wholeFile) ReadBatch(b *record.Batch) (err error) {
	if b.Reset(); w.done {
		return io.EOF
	}
	w.done = true
	key, err := hadoopPath(w.in.Path)
	if err != nil {
		return err
	}
	if b.Data, err = w.appendContent(b.Data); err != nil {
		return err
	}
	b.Rows.Reset(b.Data)
	b.Rows.AddRecord(b.Rows.AddString(record.Plain, key), b.Rows.AddBytes(w.kind, record.Plain, b.Data))
	return nil
}

func (w *wholeFile) appendContent(dst []byte) ([]byte, error) {
	in, limit := w.in, min(w.limits.MaxRecordSize(), math.MaxInt32-1)
	var stream io.Reader
	if w.decoded != nil {
		var stored io.Closer
		stream, stored = w.decoded()
		defer stored.Close() //nolint:errcheck // only frees buffers
	} else {
		if in.Size > int64(limit) {
			return dst, w.limits.RecordTooLarge()
		}
		if in.At != nil && in.Size == int64(len(in.Head)) {
			return append(dst, in.Head...), nil
		}
		stream, dst = in.Stream(), slices.Grow(dst, int(max(in.Size, 0))+1)
	}
	content := scratch.NewLookahead(stream)
	defer content.Close() //nolint:errcheck // only temporary data is lost
	const mostUnmeasured = 16 << 20
	first := min(max(mostUnmeasured, cap(dst)-len(dst)), limit+1)
	dst, err := record.AppendRead(dst, content, first)
	if err == nil {
		var rest int64
		if rest, err = content.Fill(int64(limit + 1 - first)); err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return record.AppendRead(slices.Grow(dst, int(rest)), content, int(rest))
		}
	}
	if err == io.EOF { //nolint:errorlint // as above
		return dst, nil
	}
	return dst, cmp.Or(err, w.limits.RecordTooLarge())
}

// hadoopPath spells a path as Hadoop's Path does: a local one is "file:/dir/a b.txt".
func hadoopPath(path string) (string, error) {
	if local, isURL := strings.CutPrefix(path, "file://"); isURL {
		return "file:" + local, nil
	}
	if path == "-" || strings.Contains(path, "://") || strings.HasPrefix(path, "file:/") {
		return path, nil
	}
	absolute, err := filepath.Abs(path)
	return "file:/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), err
}
