package input

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

// formatByName returns the file's format for as long as none of its bytes are known.
func (f *File) formatByName() *format.Format {
	byExtension, _ := format.ForPath(f.Path)
	if f.lead != nil {
		return cmp.Or(f.plan.named, byExtension, f.lead.Format)
	}
	return cmp.Or(f.plan.named, byExtension, format.Text)
}

// detect finds the format from the file's own marks, then from its extension,
// then from the files beside it. Even with an error, it returns a format.
func (f *File) detect(in *format.Input) (*format.Format, error) {
	marked := f.formatByMarks(in)
	byExtension, _ := format.ForPath(f.Path)
	found := cmp.Or(marked, byExtension, format.Text)
	if marked == nil && (!found.Textual || codec.ForPath(f.Path) == nil) {
		if err := refuseForeign(in.Head); err != nil {
			return found, err
		}
	}
	if byExtension != nil || f.lead == nil || f.lead.rank == hasNoBytes {
		return found, nil
	}
	// A part that lost its marks must not pass for text, nor a pickle part for plain bytes.
	lead := f.lead.Format
	leadExtension, _ := format.ForPath(f.lead.Path)
	switch {
	case !lead.Textual && (marked == nil || marked == format.SequenceFile && leadExtension == nil):
		return lead, nil
	case lead.Textual && marked != nil && leadExtension == nil, format.DamageConfuses(marked, lead):
		return found, record.Errorf(record.ErrCorrupt,
			"its format is %s, but %s, beside it, has no such marks and may be damaged; name the format with --from, or give the two as separate arguments",
			marked.Name, f.lead.Path)
	}
	return found, nil
}

func (f *File) formatByMarks(in *format.Input) *format.Format {
	if f.MapFile {
		return format.MapFile
	}
	for _, candidate := range format.All {
		if candidate.Marks != nil && candidate.Marks(in, &f.plan.opts.ReadOptions) {
			return candidate
		}
	}
	return nil
}

const (
	useSpark   = "which hfmt does not read; convert it with Spark or Hive, or use --from binary for its bytes"
	decompress = "which is read only if it is text and its name ends in "
)

// foreignFiles are the kinds of file that turn up beside Hadoop's and must not be shown as text.
var foreignFiles = []struct{ magic, what string }{
	{"ORC", "an ORC file, " + useSpark},
	{"RCF\x01", "a Hive RCFile, " + useSpark},
	{"PARE", "an encrypted Parquet file, " + useSpark},
	{"ARROW1", "an Arrow file, " + useSpark},
	{"DATABLK*", "an HBase HFile, which hfmt does not read; use HBase's Export tool, whose output it does"},
	{"\xd1\x11\xd3\x68\x91\xb5\xd7\xb6", "a Hadoop TFile, such as YARN's logs, which hfmt does not read; use yarn logs"},
	{"crc\x00", "a checksum sidecar; name the file that it belongs to"},
	{"SQLite format 3\x00", "an SQLite database; export it as CSV"},
	{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
	{"\xac\xed\x00\x05", "a bare Java object stream, not a Spark object file; use --from binary for its bytes"},
	{"\x80\x04\x95", "a bare Python pickle, not a PySpark pickle file; use --from binary for its bytes"},
	{"\x80\x05\x95", "a bare Python pickle, not a PySpark pickle file; use --from binary for its bytes"},
	{"\x1f\x8b\x08", "gzip data, " + decompress + ".gz; rename it, or pipe it through gzip -dc"},
	{"BZh", "bzip2 data, " + decompress + ".bz2; rename it, or pipe it through bzip2 -dc"},
	{"\x28\xb5\x2f\xfd", "zstd data, " + decompress + ".zst; rename it, or pipe it through zstd -dc"},
	{"\x89LZO\x00", "lzop data, " + decompress + ".lzo; rename it, or pipe it through lzop -dc"},
	{"\x04\x22\x4d\x18", "LZ4 data, " + decompress + ".lz4; rename it, or pipe it through lz4 -dc"},
	{"\xfd7zXZ\x00", "xz data, which is not a Hadoop codec; pipe it through xz -dc"},
}

func refuseForeign(head []byte) error {
	for _, foreign := range foreignFiles {
		if bytes.HasPrefix(head, []byte(foreign.magic)) && !looksLikeText(head) {
			return record.Errorf(record.ErrUnsupported, "this is %s", foreign.what)
		}
	}
	return nil
}

// looksLikeText tells a file that starts with "ORCHID" from an ORC file.
func looksLikeText(head []byte) bool {
	const cutCharacter = utf8.UTFMax - 1
	for at, c := range string(head) {
		invalid := c == utf8.RuneError && at < len(head)-cutCharacter
		if invalid || c < ' ' && !strings.ContainsRune("\t\n\r\f\x01\x02\x03\x1b", c) {
			return false
		}
	}
	return true
}

// readPipeHead waits for a full head, unless a line of text comes first: a log that is being followed may give no more.
func readPipeHead(r io.Reader) ([]byte, error) {
	const longestMagic = 8
	head := make([]byte, 0, format.HeadSize)
	for len(head) < cap(head) {
		n, err := r.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		if bytes.HasSuffix(head, []byte("\n")) && looksLikeText(head) && !bytes.ContainsAny(head[:min(len(head), longestMagic)], "\x01\x02\x03") {
			break
		}
	}
	return head, nil
}

// Detect returns the format that path has when no flag describes it. A pipe, which looking would use up, is text.
func Detect(ctx context.Context, store *storage.Store, path string) (*format.Format, error) {
	listed, err := store.List(ctx, path, storage.ListOptions{})
	if err != nil || slices.ContainsFunc(listed, func(f storage.File) bool { return f.Size == storage.PipeSize }) {
		return format.Text, err
	}
	p, err := newPlan(ctx, store, Options{})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	err = p.add(ctx, listed)
	return p.Format(), err
}
