package sequencefile

import (
	"io"

	"github.com/hfmt/hfmt/record"
)

// Append returns a Writer that continues the file. w must write at the file's end.
//
// The file's classes, compression, metadata and sync value stay as they are, and
// options that name another compression or codec are refused. So is a file that
// does not end in a whole record, since nothing added to it could be read.
func (f *File) Append(w io.Writer, opts *WriterOptions) (*Writer, error) {
	settled, err := f.appendOptions(opts)
	if err == nil {
		err = f.checkEnd()
	}
	var last [markSize]byte
	if err == nil && f.size-f.header.Size >= int64(markSize) {
		_, err = io.ReadFull(io.NewSectionReader(f.at, f.size-int64(markSize), int64(markSize)), last[:])
	}
	if err != nil {
		return nil, record.Locate(f.opts.Path, record.NoOffset, err)
	}
	writer := newWriter(w, f.header, settled)
	// Hadoop writes a mark on opening. Here it waits for a record, so that two never meet.
	writer.out.written, writer.out.markDue = f.size, 0
	if last == f.mark {
		writer.out.afterMark()
	}
	return writer, nil
}

func (f *File) appendOptions(opts *WriterOptions) (o WriterOptions, err error) {
	h := &f.header
	if opts != nil {
		o = *opts
	}
	if h.Version != latestVersion {
		return o, record.Errorf(record.ErrUnsupported, "cannot append to a file of version %d; convert it first", h.Version)
	}
	if f.codecErr != nil {
		return o, f.codecErr
	}
	if o.Compression != "" && o.Compression != h.Compression || o.Codec != nil && o.Codec.Name() != f.codec.Name() {
		return o, record.Errorf(record.ErrUsage, "cannot change a file's compression or codec by appending to it")
	}
	o.Compression, o.Codec = h.Compression, f.codec
	return o.settle()
}

// checkEnd reads from the last mark, or one not long before it, to the end of the file.
func (f *File) checkEnd() error {
	var b record.Batch
	for reach := int64(record.BatchSize); ; reach *= 2 {
		r := f.Split(f.size-reach, f.size)
		for r.ReadBatch(&b) == nil { //nolint:revive // only the error matters
		}
		if !r.seeking || r.Err() != nil {
			return r.Err()
		}
	}
}
