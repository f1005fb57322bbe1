package salvage

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/sequencefile"
)

// member is what is kept of one SequenceFile. A stored file has several if they were joined.
type member struct {
	Range    // in the stored file
	header   sequencefile.Header
	restored patch     // the header's bytes, if the file had lost its own
	kept     []stretch // counted from Start
	records  int64
}

// examineFramed finds the members of a file in any format that is stored as a SequenceFile.
func (f *file) examineFramed(ctx context.Context, at io.ReaderAt, bad []Range) (err error) {
	whole := view{at, f.Size, &err}
	for base := int64(0); base < f.Size && err == nil; {
		m, memberErr := f.examineMember(ctx, whole, base, bad)
		base, err = m.End, cmp.Or(err, memberErr)
		if m.header.Size > 0 {
			f.members, f.report.Records = append(f.members, m), f.report.Records+m.records
		}
	}
	f.report.Joined = max(len(f.members)-1, 0)
	f.report.Proven = len(f.members) > 0 && !slices.ContainsFunc(f.members, func(m member) bool { return !provesItself(m.header) })
	return err
}

// provesItself reports whether the codec's checksums cover keys and values alike.
func provesItself(h sequencefile.Header) bool {
	return checksummed(h) && h.Compression == sequencefile.BlockCompression
}

// examineMember walks the SequenceFile at base. If there is none, the result has no header, and ends at the next.
func (f *file) examineMember(ctx context.Context, whole view, base int64, bad []Range) (member, error) {
	var restored patch
	w, err := f.newWalker(whole, base)
	if err != nil && isDamage(err) {
		next := whole.findHeader(base+1, f.Size, f.opts.Limits)
		if f.headless = true; f.model != nil {
			restored = f.restoreHeader(ctx, whole, next)
		}
		if restored.bytes == nil {
			f.report.lose(base, next, err)
			return member{Range: Range{base, next}}, nil
		}
		f.report.lose(base, restored.offset+int64(len(restored.bytes)), err)
		base = restored.offset
		w, err = f.newWalker(whole.with(restored), base)
	}
	if err != nil {
		return member{}, err
	}
	w.lose = func(start, end int64, cause error) { f.report.lose(base+start, base+end, cause) }
	if !provesItself(w.header) {
		w.bad = shifted(bad, base)
	}
	end, err := w.walk(ctx)
	return member{Range{base, base + end}, w.header, restored, w.kept, w.records}, err
}

func (f *file) newWalker(whole view, base int64) (*walker, error) {
	stored, err := whole.headerAt(base, f.opts.Limits)
	if err != nil {
		return nil, err
	}
	h, classes := stored.Header(), *f.opts
	classes.Encoding = "" // text in another character set is no damage
	encoding, err := classes.Writables(h)
	if err != nil {
		return nil, err
	}
	w := &walker{
		view: whole.from(base), file: stored, header: h, mark: h.Mark(), limits: f.opts.Limits,
		encoding: encoding, known: !encoding.Key.Opaque() && !encoding.Value.Opaque(),
	}
	if packed := packedEncoding(f.format.Name, w.limits); packed != nil && !f.opts.Raw && pickle.CheckHeader(h) == nil {
		w.encoding = &eachPacked{encoding: packed}
	}
	return w, nil
}

// input returns the header and the kept records as a sound SequenceFile.
func (m member) input(path string, at io.ReaderAt) (*format.Input, error) {
	mark := m.header.Mark()
	stream := func() io.Reader {
		parts := []io.Reader{io.NewSectionReader(patched{at, m.restored}, m.Start, m.header.Size)}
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
