package archive

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
)

func isTarName(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(strings.TrimSuffix(name, codec.ForPath(name).Extension()), ".tar") || strings.HasSuffix(name, ".tgz")
}

// tarSource returns a record for each regular file in a tar file, which is compressed if its name says so.
func tarSource(store *storage.Store, f storage.File, opts PackOptions) *engine.Source {
	open := func(ctx context.Context) (record.Reader, error) {
		stored, closer, err := openStream(ctx, store, f)
		if err != nil {
			return nil, err
		}
		compression := codec.ForPath(f.Path)
		if strings.EqualFold(path.Ext(f.Path), ".tgz") {
			compression = codec.Gzip
		}
		plain := compression.NewReader(stored, codec.ReaderOptions{})
		buffered := bufio.NewReaderSize(plain, record.BatchSize)
		return &tarReader{Closer: closer, path: f.Path, plain: buffered, entries: tar.NewReader(unended{buffered}), opts: opts}, nil
	}
	return newSource(func(yield func(engine.Piece) bool) { yield(engine.Piece{Open: open}) })
}

func openStream(ctx context.Context, store *storage.Store, f storage.File) (io.Reader, io.Closer, error) {
	if f.Size == storage.PipeSize {
		pipe, err := store.OpenPipe(f)
		return pipe, pipe, err
	}
	stored, err := store.Open(ctx, f)
	return io.NewSectionReader(stored, 0, f.Size), stored, err
}

// unended makes the end of the bytes a fault. A tar file ends in zero blocks, but package tar accepts a cut between entries.
type unended struct{ io.Reader }

func (u unended) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

type tarReader struct {
	io.Closer
	path    string
	plain   io.Reader
	entries *tar.Reader
	opts    PackOptions
	started bool
	err     error
}

func (r *tarReader) ReadBatch(b *record.Batch) error {
	startBatch(b)
	for r.err == nil && len(b.Data) < record.BatchSize {
		r.err = r.explain(r.addEntry(b))
	}
	if len(b.Values) > 0 {
		return nil
	}
	return r.err
}

func (r *tarReader) explain(err error) error {
	switch {
	case err == nil || err == io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return err
	case !r.started && (errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF)):
		err = errors.New("this is neither a directory nor a tar file; a compressed tar needs its extension, such as .tar.gz")
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the tar file is truncated")
	}
	return record.Locate(r.path, record.NoOffset, err)
}

func (r *tarReader) addEntry(b *record.Batch) error {
	entry, err := r.entries.Next()
	if err == io.EOF {
		if _, err := io.Copy(io.Discard, r.plain); err != nil { // a codec's checksum comes last
			return err
		}
	}
	if err != nil {
		return err
	}
	r.started = true
	switch entry.Typeflag {
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		return r.addContent(b, entry)
	case tar.TypeDir, tar.TypeXGlobalHeader:
	case tar.TypeLink:
		if !r.opts.Lossy {
			return record.Errorf(record.ErrLossy,
				"%q is a hard link, with no bytes of its own; make the tar with --hard-dereference, or leave it out with --lossy", entry.Name)
		}
		r.opts.LeftOut(entry.Name, "a hard link")
	default:
		r.opts.LeftOut(entry.Name, "a symbolic link or a special file")
	}
	return nil
}

func (r *tarReader) addContent(b *record.Batch, entry *tar.Header) error {
	name, err := cleanName(entry.Name)
	if err != nil {
		return err
	}
	return addFile(b, name, entry.Size, r.opts.Limits, func(dst []byte) ([]byte, error) {
		return record.AppendRead(dst, r.entries, int(entry.Size))
	})
}
