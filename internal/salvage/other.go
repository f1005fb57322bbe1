package salvage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// After a fault, ranges start small, since another may be near, and then double.
const (
	smallestRange = 1 << 10
	largestRange  = 1 << 20
)

// examineOther goes through a file that is no SequenceFile with its format's own
// reader. After a fault, it starts again as a split would, if the format has splits.
func (f *file) examineOther(ctx context.Context, at io.ReaderAt, bad []Range) error {
	f.bad = bad
	damage, err := f.checkCompression(at)
	if err != nil {
		return err
	}
	header, err := f.openOther(at)
	fault := &record.Error{Err: err}
	switch {
	case err != nil && !isDamage(err):
		return err
	case err == nil && header.Splittable:
		return f.examineRanges(ctx, header)
	case err == nil:
		fault, err = f.examineRange(ctx, header, Range{0, f.Size})
	default:
		err = nil
	}
	if fault = cmp.Or(damage, fault); fault != nil {
		f.report.lose(min(max(fault.Offset, 0), f.Size), f.Size, fault)
	}
	return err
}

func (f *file) compression() *codec.Codec {
	if !f.format.Textual {
		return nil
	}
	return codec.ForPath(f.Path)
}

// checkCompression fences off a stream or a block that is corrupt, since what it gives before it fails may be wrong too.
func (f *file) checkCompression(at io.ReaderAt) (damage *record.Error, err error) {
	c := f.compression()
	if c == nil {
		return nil, nil
	}
	plain := c.NewReader(io.NewSectionReader(fenced{at, f.bad}, 0, f.Size), codec.ReaderOptions{Limits: f.opts.Limits})
	if _, err = io.Copy(io.Discard, plain); err == nil || !isDamage(err) {
		return nil, err
	}
	damage, _ = errors.AsType[*record.Error](record.Locate("", 0, err))
	if errors.Is(err, record.ErrCorrupt) && !errors.Is(err, errChecksum) {
		damage.Offset = plain.Suspect()
		fence := damage.Offset
		if c.Name() == codec.Bzip2.Name() {
			fence += 16 // a block ends only with the mark of the next
		}
		f.bad = []Range{{fence, f.Size + 1}}
	}
	return damage, nil
}

// loseLine notes a bad line, whose offsets in a compressed file are those of the text.
func (f *file) loseLine(start, end int64, cause error) {
	if f.compression() != nil {
		cause = fmt.Errorf("in the decompressed text: %w", bare(cause))
	} else {
		end = min(end, f.Size)
	}
	f.closeGap(start)
	f.report.lose(start, end, cause)
}

func (f *file) openOther(at io.ReaderAt) (*format.File, error) {
	end := f.Size
	if at = (fenced{at, f.bad}); f.cut && f.format.Textual {
		at, end = unended{at}, end+1
	}
	in := &format.Input{Path: f.Path, Size: f.Size, At: at, Stream: func() io.Reader { return io.NewSectionReader(at, 0, end) }}
	in.Head = make([]byte, min(f.Size, format.HeadSize))
	n, err := at.ReadAt(in.Head, 0)
	if n < len(in.Head) && !isDamage(err) {
		return nil, err
	}
	in.Head = in.Head[:n]
	return f.open(in)
}

func (f *file) examineRanges(ctx context.Context, header *format.File) error {
	for start, size := int64(0), int64(largestRange); start < f.Size; {
		end := min(start+size, f.Size)
		fault, err := f.examineRange(ctx, header, Range{start, end})
		if err != nil {
			return err
		}
		if fault == nil {
			start, size = end, min(2*size, largestRange)
			continue
		}
		at := max(fault.Offset, start)
		if f.gap == nil {
			f.gap = &record.Error{Offset: at, Err: fault.Err}
		}
		start, size = at+1, smallestRange
	}
	f.closeGap(f.Size)
	return nil
}

// examineRange counts the records of a range, up to any damage, and keeps the range if it has some.
func (f *file) examineRange(ctx context.Context, header *format.File, r Range) (fault *record.Error, err error) {
	records := int64(0)
	reader, err := f.readSound(header, r)
	reader.leftOut = f.loseLine
	for b := new(record.Batch); err == nil; {
		if err = ctx.Err(); err == nil {
			err = reader.ReadBatch(b)
		}
		if err == nil && b.Len() > 0 {
			first, _ := errors.AsType[*record.Error](b.Fail(0, io.EOF))
			f.closeGap(max(first.Offset, r.Start))
			records += int64(b.Len())
		}
	}
	if f.report.Records += records; records > 0 {
		f.ranges = append(f.ranges, r)
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		err = nil
	}
	return reader.fault, errors.Join(err, reader.Close())
}

// closeGap ends the loss that is open, if one is.
func (f *file) closeGap(end int64) {
	if f.gap != nil {
		f.report.lose(f.gap.Offset, end, f.gap.Err)
		f.gap = nil
	}
}
