package salvage

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/sequencefile"
)

// member is what is kept of one SequenceFile. A stored file has several if they were joined.
type member struct {
	Range   // in the stored file
	header  sequencefile.Header
	kept    []stretch // counted from Start
	records int64
}

// examineFramed finds the members of a file in any format that is stored as a SequenceFile.
func (f *file) examineFramed(ctx context.Context, at io.ReaderAt, bad []Range) (err error) {
	whole := view{at, f.Size, &err}
	proven := true
	for base := int64(0); base < f.Size && err == nil; {
		stored, headerErr := whole.headerAt(base, f.opts.Limits)
		if headerErr != nil && !isDamage(headerErr) {
			return headerErr
		} else if headerErr != nil {
			next := whole.findHeader(base+1, f.Size, f.opts.Limits)
			f.report.lose(base, next, headerErr)
			base = next
			continue
		}
		m, memberErr := f.examineMember(ctx, whole, base, stored, bad)
		err = cmp.Or(err, memberErr)
		f.members, f.report.Records, base = append(f.members, m), f.report.Records+m.records, m.End
		proven = proven && provesItself(m.header)
	}
	f.report.Joined = max(len(f.members)-1, 0)
	f.report.Proven = proven && len(f.members) > 0
	return err
}

// provesItself reports whether the codec's checksums cover keys and values alike.
func provesItself(h sequencefile.Header) bool {
	return checksummed(h) && h.Compression == sequencefile.BlockCompression
}

func (f *file) examineMember(ctx context.Context, whole view, base int64, stored *sequencefile.File, bad []Range) (member, error) {
	h := stored.Header()
	w := walker{view: whole.from(base), file: stored, header: h, mark: h.Mark(), limits: f.opts.Limits}
	w.lose = func(start, end int64, cause error) { f.report.lose(base+start, base+end, cause) }
	if !provesItself(h) {
		w.bad = shifted(bad, base)
	}
	classes := *f.opts
	classes.Encoding = "" // text in another character set is no damage
	encoding, err := classes.Writables(h)
	if err != nil {
		return member{}, err
	}
	w.encoding, w.known = encoding, !encoding.Key.Opaque() && !encoding.Value.Opaque()
	end, err := w.walk(ctx)
	return member{Range{base, base + end}, h, w.kept, w.records}, err
}

// input returns the header and the kept records as a sound SequenceFile.
func (m member) input(path string, at io.ReaderAt) (*format.Input, error) {
	mark := m.header.Mark()
	stream := func() io.Reader {
		parts := []io.Reader{io.NewSectionReader(at, m.Start, m.header.Size)}
		for _, s := range m.kept {
			if s.restored {
				parts = append(parts, bytes.NewReader(mark[:]))
				s.Start += int64(len(mark))
			}
			parts = append(parts, io.NewSectionReader(at, m.Start+s.Start, s.End-s.Start))
		}
		return io.MultiReader(parts...)
	}
	head, err := io.ReadAll(io.LimitReader(stream(), format.HeadSize))
	return &format.Input{Path: path, Head: head, Stream: stream}, err
}
