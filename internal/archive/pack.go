// Package archive turns a directory or a tar file into records of (relative name, bytes), and such records into files.
package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/hfmt/hfmt/internal/engine"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// PackOptions tune [Pack].
type PackOptions struct {
	// Output is where the records will go. An earlier output there is not packed.
	Output string
	Limits record.Limits
	// FollowLinks takes in what symbolic links outside the directory lead to.
	FollowLinks bool
	// Lossy leaves out a tar file's hard links, which are otherwise refused.
	Lossy bool
	// LeftOut hears of each entry that is not packed.
	LeftOut func(name, why string)
}

// Pack returns a record for each file below a directory, or in a tar file, and the stored files that it will read.
func Pack(ctx context.Context, store *storage.Store, path string, opts PackOptions) (*engine.Source, []storage.File, error) {
	broken := func(link string) { opts.LeftOut(link, "a symbolic link to nothing") }
	files, err := store.List(ctx, path, storage.ListOptions{Hidden: true, BrokenLink: broken})
	if err != nil {
		return nil, nil, err
	}
	if len(files) == 1 && files[0].Root == files[0].Path && (files[0].Path == path || isTarName(files[0].Path)) {
		return tarSource(store, files[0], opts), files, nil
	}
	if files = without(files, opts.Output); !opts.FollowLinks {
		files = withoutOutsiders(files, opts.LeftOut)
	}
	return fileSource(store, files, opts), files, checkNames(files)
}

// checkNames refuses files that could not all be unpacked. Only several roots, as a glob has, can give a name twice.
func checkNames(files []storage.File) error {
	if len(files) == 0 || files[0].Root == files[len(files)-1].Root {
		return nil
	}
	paths := map[string]string{}
	for _, f := range files {
		if other, taken := paths[f.Relative()]; taken {
			return record.Errorf(record.ErrUsage, "%s and %s would both be packed as %q; pack a directory above them", other, f.Path, f.Relative())
		}
		paths[f.Relative()] = f.Path
	}
	return nil
}

func fileSource(store *storage.Store, files []storage.File, opts PackOptions) *engine.Source {
	return newSource(func(yield func(engine.Piece) bool) {
		for rest := files; len(rest) > 0; {
			group := rest[:groupSize(rest)]
			open := func(ctx context.Context) (record.Reader, error) {
				return &fileReader{ctx: ctx, store: store, files: group, limits: opts.Limits}, nil
			}
			if !yield(engine.Piece{Open: open, Continues: len(rest) < len(files)}) {
				return
			}
			rest = rest[len(group):]
		}
	})
}

func newSource(partition engine.Partition) *engine.Source {
	return &engine.Source{Partitions: []engine.Partition{partition}, Schema: schema(), Uniform: true}
}

// groupSize returns how many of the files make one batch. A remote store is slow to open each, so there they make more.
func groupSize(files []storage.File) (n int) {
	most := 256
	if storage.IsRemote(files[0].Path) {
		most = 4
	}
	for size := int64(0); n < min(len(files), most) && size < record.BatchSize; n++ {
		size += files[n].Size
	}
	return n
}

// fileReader reads some files as one batch.
type fileReader struct {
	ctx    context.Context
	store  *storage.Store
	files  []storage.File
	limits record.Limits
}

func (r *fileReader) ReadBatch(b *record.Batch) error {
	if len(r.files) == 0 {
		return io.EOF
	}
	startBatch(b)
	for _, f := range r.files {
		err := addFile(b, f.Relative(), f.Size, r.limits, func(dst []byte) ([]byte, error) { return r.appendContent(dst, f) })
		if err != nil {
			return record.Locate(f.Path, record.NoOffset, err)
		}
	}
	r.files = nil
	return nil
}

func (r *fileReader) appendContent(dst []byte, f storage.File) ([]byte, error) {
	stored, err := r.store.Open(r.ctx, f)
	if err != nil {
		return dst, err
	}
	defer stored.Close() //nolint:errcheck // it was only read
	// One byte more shows whether the file has grown.
	end := len(dst) + int(f.Size)
	dst = slices.Grow(dst, int(f.Size)+1)
	n, err := stored.ReadAt(dst[len(dst):end+1], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return dst, err
	}
	if int64(n) != f.Size {
		return dst, errors.New("the file changed while it was being packed; run again once nothing is writing it")
	}
	return dst[:end], nil
}

func startBatch(b *record.Batch) {
	b.Reset()
	b.Encoding, b.Schema = encoding(), schema()
}

// addFile adds a Text and a BytesWritable, whose size bytes come from appendContent.
func addFile(b *record.Batch, name string, size int64, limits record.Limits, appendContent func([]byte) ([]byte, error)) error {
	data := append(writable.AppendVInt(b.Data, int64(len(name))), name...)
	key := record.Span{Start: uint32(len(b.Data)), End: uint32(len(data))}
	if size > int64(min(limits.MaxRecordSize(), math.MaxInt32))-int64(key.End-key.Start)-4 {
		return limits.RecordTooLarge()
	}
	data, err := appendContent(binary.BigEndian.AppendUint32(data, uint32(size)))
	if err != nil {
		return err
	}
	b.Data, b.Keys = data, append(b.Keys, key)
	b.Values = append(b.Values, record.Span{Start: key.End, End: uint32(len(data))})
	return nil
}
