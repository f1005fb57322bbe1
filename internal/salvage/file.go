package salvage

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/dircolumns"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// file is one input, and what is to be kept of it.
type file struct {
	storage.File
	store  *storage.Store
	format *format.Format
	opts   *format.ReadOptions
	report *Report

	directories dircolumns.Columns // of a partitioned table

	// Of a SequenceFile:
	members  []member
	headless bool
	model    *sequencefile.Header // what a lost header may have said

	// Of a file in any other format:
	ranges []Range       // each is read up to its first fault
	bad    []Range       // where reading must stop
	cut    bool          // its sidecar shows that it went on
	gap    *record.Error // a loss whose end is not known yet
}

func (f *file) reset() {
	f.members, f.ranges, f.gap, f.report.Records, f.report.Lost = nil, nil, nil, 0, []Loss{}
}

// examine decides what to keep. A file that cannot be read is a loss like any other.
func (f *file) examine(ctx context.Context) error {
	f.reset()
	err := f.weigh(ctx)
	if ctx.Err() != nil || errors.Is(err, record.ErrUsage) {
		return errors.Join(ctx.Err(), err)
	}
	if err != nil {
		f.report.lose(f.keptEnd(), f.Size, err)
	}
	return nil
}

func (f *file) keptEnd() (end int64) {
	for _, m := range f.members {
		for _, s := range m.kept {
			end = m.Start + s.End
		}
	}
	for _, r := range f.ranges {
		end = r.Start
	}
	return end
}

func (f *file) weigh(ctx context.Context) error {
	e, err := readEvidence(f.File, f.report)
	if err != nil {
		return err
	}
	at, err := f.store.Open(ctx, f.File)
	if err != nil {
		return err
	}
	defer at.Close() //nolint:errcheck // it was only read
	f.cut = e.cut
	examine := f.examineOther
	if isFramed(f.format) {
		examine = f.examineFramed
	}
	if f.Size > 0 {
		err = examine(ctx, at, e.bad)
	}
	if err == nil && e.badEnd != nil && !f.report.endsCut() {
		f.reset()
		err = examine(ctx, at, slices.Concat(e.bad, e.badEnd))
	}
	if e.cut {
		f.report.lose(f.Size, f.Size, errShorter)
	}
	f.report.Proven = f.report.Proven || e.covered == f.Size && (e.badEnd == nil || !f.report.endsCut())
	return err
}

// pieces gives the records that are kept.
func (f *file) pieces(yield func(engine.Piece) bool) {
	for i, m := range f.members {
		open := func(at io.ReaderAt) (*format.File, record.Reader, error) {
			header, err := f.openMember(m, at)
			if err != nil {
				return nil, nil, err
			}
			r, err := header.Read(0, f.Size)
			return header, r, err
		}
		if m.records > 0 && !yield(f.piece(i > 0, open)) {
			return
		}
	}
	for i, r := range f.ranges {
		open := func(at io.ReaderAt) (*format.File, record.Reader, error) {
			header, err := f.openOther(at)
			if err != nil {
				return nil, nil, err
			}
			sound, err := f.readSound(header, r)
			return header, sound, err
		}
		if !yield(f.piece(i > 0, open)) {
			return
		}
	}
}

func (f *file) openMember(m member, at io.ReaderAt) (*format.File, error) {
	in, err := m.input(f.Path, at)
	if err != nil {
		return nil, err
	}
	return f.open(in)
}

// open reads the header, so that records come as they would to convert.
func (f *file) open(in *format.Input) (*format.File, error) {
	header, err := f.format.OpenRecords(in, f.opts)
	if err != nil {
		return nil, err
	}
	return header, f.format.AddDirectoryColumns(header, f.opts, f.directories, filepath.ToSlash(f.Relative()))
}

// header returns what the kept records' header says.
func (f *file) header(ctx context.Context) (*format.File, error) {
	at, err := f.store.Open(ctx, f.File)
	if err != nil {
		return nil, err
	}
	defer at.Close() //nolint:errcheck // it was only read
	if len(f.members) > 0 {
		return f.openMember(f.members[0], at)
	}
	return f.openOther(at)
}

func (f *file) piece(continues bool, open func(io.ReaderAt) (*format.File, record.Reader, error)) engine.Piece {
	return engine.Piece{Continues: continues, Open: func(ctx context.Context) (record.Reader, error) {
		at, err := f.store.Open(ctx, f.File)
		if err != nil {
			return nil, err
		}
		header, records, err := open(at)
		if err != nil {
			return nil, errors.Join(record.Locate(f.report.Path, record.NoOffset, err), at.Close())
		}
		return &keptReader{f, header.Schema, records, at}, nil
	}}
}

// keptReader labels batches with their file.
type keptReader struct {
	file    *file
	schema  *record.Schema
	records record.Reader
	stored  io.Closer
}

func (r *keptReader) ReadBatch(b *record.Batch) error {
	err := r.records.ReadBatch(b)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
		return record.Locate(r.file.report.Path, record.NoOffset, err)
	}
	b.Path, b.Format, b.Schema = r.file.report.Path, r.file.format.Name, r.schema
	return err
}

func (r *keptReader) Close() error {
	return errors.Join(batches.Close(r.records), r.stored.Close())
}
