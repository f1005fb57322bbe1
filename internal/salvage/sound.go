package salvage

import (
	"bytes"
	"errors"
	"io"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/record"
)

// zeroRun is more zero bytes than text in any character set has together.
const zeroRun = "\x00\x00\x00\x00\x00\x00\x00\x00"

var errZeroedText = record.Errorf(record.ErrCorrupt, "the line has a run of zero bytes, as a crash leaves")

// soundReader gives decoded batches. It leaves out bad lines, and ends at any other damage.
type soundReader struct {
	records record.Reader
	textual bool
	// leftOut, if set, hears of each bad line.
	leftOut func(start, end int64, cause error)

	fault *record.Error
	trial record.Batch
}

func (f *file) readSound(header *format.File, r Range) (reader *soundReader, err error) {
	reader = &soundReader{textual: f.format.Textual}
	if reader.records, err = header.Read(r.Start, r.End); err != nil {
		reader.records = nil
		return reader, reader.note(err)
	}
	return reader, nil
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
	if r.textual && b.Encoding != nil && len(b.Keys) == 0 && len(b.Positions) >= len(b.Values) {
		r.dropBadLines(b)
	}
	return r.note(b.Decode())
}

func (r *soundReader) dropBadLines(b *record.Batch) {
	kept := 0
	for i := 0; i < len(b.Values); i++ {
		sound, cause := r.soundLines(b, i)
		copy(b.Values[kept:], b.Values[i:i+sound])
		copy(b.Positions[kept:], b.Positions[i:i+sound])
		if kept, i = kept+sound, i+sound; cause != nil && r.leftOut != nil {
			end := int64(b.Positions[i]) + int64(len(b.Value(i))) + 1
			if i+1 < len(b.Values) {
				end = int64(b.Positions[i+1])
			}
			r.leftOut(b.Offset+int64(b.Positions[i]), b.Offset+end, cause)
		}
	}
	b.Values, b.Positions = b.Values[:kept], b.Positions[:kept]
}

// soundLines counts the lines from first up to a bad one, and says what is wrong with that.
func (r *soundReader) soundLines(b *record.Batch, first int) (count int, cause error) {
	const step = 64 // so that each of many bad lines costs little
	for at := first; at < len(b.Values); at += step {
		lines := b.Values[at:min(at+step, len(b.Values))]
		r.trial = record.Batch{Data: b.Data, Values: lines, Encoding: b.Encoding, Schema: b.Schema, Rows: r.trial.Rows}
		cause = r.trial.Decode()
		sound := r.trial.Rows.Len()
		for i := range min(sound+1, len(lines)) {
			if bytes.Contains(b.Value(at+i), []byte(zeroRun)) {
				sound, cause = i, errZeroedText
				break
			}
		}
		if count += sound; cause != nil {
			return count, cause
		}
	}
	return count, nil
}

func (r *soundReader) Close() error { return batches.Close(r.records) }
