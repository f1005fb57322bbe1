package salvage

import (
	"context"
	"errors"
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
	header, err := f.openOther(at)
	if err != nil && isDamage(err) {
		f.report.lose(0, f.Size, err)
		return nil
	} else if err != nil {
		return err
	}
	if header.Splittable {
		return f.examineRanges(ctx, header)
	}
	return f.examineWhole(ctx, header, at)
}

func (f *file) examineWhole(ctx context.Context, header *format.File, at io.ReaderAt) error {
	fault, err := f.examineRange(ctx, header, Range{0, f.Size})
	if fault == nil {
		return err
	}
	start := min(max(fault.Offset, 0), f.Size)
	if c := codec.ForPath(f.Path); c != nil && f.format.Textual && fault.Record == 0 && errors.Is(fault, record.ErrCorrupt) && !errors.Is(fault, errChecksum) {
		// What a damaged stream or block gave before it failed may be wrong too.
		plain := c.NewReader(io.NewSectionReader(at, 0, f.Size), codec.ReaderOptions{Limits: f.opts.Limits})
		if _, err := io.Copy(io.Discard, plain); err != nil {
			start = min(start, plain.Suspect())
		}
		f.reset()
		f.bad = []Range{{start, f.Size + 1}}
		if header, err = f.openOther(at); err == nil {
			_, err = f.examineRange(ctx, header, Range{0, f.Size})
		}
	}
	f.report.lose(start, f.Size, fault)
	return err
}

func (f *file) openOther(at io.ReaderAt) (*format.File, error) {
	at = fenced{at, f.bad}
	in := &format.Input{Path: f.Path, Size: f.Size, At: at, Stream: func() io.Reader { return io.NewSectionReader(at, 0, f.Size) }}
	in.Head = make([]byte, min(f.Size, format.HeadSize))
	n, err := at.ReadAt(in.Head, 0)
	if n < len(in.Head) && !isDamage(err) {
		return nil, err
	}
	in.Head = in.Head[:n]
	return f.format.Open(in, f.opts)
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
	reader, err := readSound(header, r)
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

// soundReader gives decoded batches, and ends at the first damage.
type soundReader struct {
	records record.Reader
	fault   *record.Error
}

func readSound(header *format.File, r Range) (*soundReader, error) {
	records, err := header.Read(r.Start, r.End)
	if err != nil {
		reader := new(soundReader)
		return reader, reader.note(err)
	}
	return &soundReader{records: records}, nil
}

// note keeps damage to itself, and returns any other error.
func (r *soundReader) note(err error) error {
	if !isDamage(err) {
		return err
	}
	r.fault, _ = errors.AsType[*record.Error](record.Locate("", record.NoOffset, err))
	return nil
}

func (r *soundReader) ReadBatch(b *record.Batch) error {
	if r.fault != nil {
		return io.EOF
	}
	if err := r.records.ReadBatch(b); err != nil {
		if err = r.note(err); err == nil {
			return io.EOF
		}
		return err
	}
	return r.note(b.Decode())
}

func (r *soundReader) Close() error {
	if closer, ok := r.records.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
