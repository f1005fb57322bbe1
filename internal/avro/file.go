package avro

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/hfmt/hfmt/internal/tabular"
	"github.com/hfmt/hfmt/record"
)

// Magic starts a file.
const Magic = "Obj\x01"

const (
	syncSize  = 16
	schemaKey = "avro.schema"
	codecKey  = "avro.codec"
)

// File is a file whose header has been read. Many goroutines may use it.
type File struct {
	Schema   *record.Schema
	Codec    string
	Metadata map[string]string // without the schema and the codec

	*layout
	decompress func(dst, src []byte, limit int) ([]byte, error)
	sync       []byte
	headerSize int64
	limits     record.Limits
	wanted     []bool // for each column
}

// Open reads the header, and perhaps a little more.
func Open(stored io.Reader, opts tabular.ReaderOptions) (*File, error) {
	f, in := &File{limits: opts.Limits, Metadata: map[string]string{}}, input{Reader: bufio.NewReader(stored)}
	if err := f.readHeader(&in); err != nil {
		return nil, record.Locate("", in.offset, err)
	}
	text, codec := f.Metadata[schemaKey], cmp.Or(f.Metadata[codecKey], "null")
	delete(f.Metadata, schemaKey)
	delete(f.Metadata, codecKey)
	all := Compressions()
	at := slices.IndexFunc(all, func(c tabular.Compression) bool { return storedName(c) == codec })
	if at < 0 {
		return nil, record.Errorf(record.ErrUnsupported, "the Avro codec %.40q is unknown", codec)
	}
	f.Codec, f.decompress, f.headerSize = all[at].Name, all[at].Decompress, in.offset

	calendar, _ := tabular.Calendars(f.Metadata, opts.Lossy)
	var err error
	if f.layout, err = parseLayout(text, calendar, f.limits); err != nil {
		return nil, record.Locate("", int64(len(Magic)), err)
	}
	if f.Schema = (&record.Schema{Value: f.root.Type}); f.root.wire == wireRecord {
		f.Schema, f.wanted = record.SchemaOf(f.root.Fields), opts.Wanted(f.root.Fields)
	}
	f.Schema.Avro = text
	return f, nil
}

func (f *File) readHeader(in *input) error {
	if magic, err := in.append(nil, len(Magic)); err != nil || string(magic) != Magic {
		in.offset = 0
		return cmp.Or(err, record.Errorf(errors.Join(record.ErrCorrupt, record.ErrUnsupported), "this is not an Avro container file"))
	}
	for {
		count, err := in.long()
		if err == nil && count < 0 {
			count = -count
			_, err = in.long()
		}
		if err == nil && count == 0 {
			f.sync, err = in.append(nil, syncSize)
			return err
		}
		for ; err == nil && count > 0; count-- {
			err = f.readEntry(in)
		}
		if err != nil {
			return err
		}
	}
}

func (f *File) readEntry(in *input) error {
	const largestHeader = 64 << 20
	var parts [2][]byte
	for i := range parts {
		size, err := in.long()
		if err == nil && (size < 0 || size > largestHeader-in.offset) {
			err = tabular.Corrupt("the header has an impossible length")
		}
		if err == nil {
			parts[i], err = in.append(nil, int(size))
		}
		if err != nil {
			return err
		}
	}
	f.Metadata[string(parts[0])] = string(parts[1])
	return nil
}

// input reads the framing, and counts its bytes.
type input struct {
	*bufio.Reader
	offset int64
}

var errCut = record.Errorf(record.ErrTruncated, "the file is truncated")

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}

func (in *input) long() (int64, error) {
	for size := 1; ; size++ {
		b, err := in.Peek(size)
		if err != nil {
			return 0, cutShort(err)
		}
		if n, used := binary.Varint(b); used > 0 {
			in.discard(used)
			return n, nil
		} else if used < 0 {
			return 0, errNumber
		}
	}
}

// discard drops bytes that have been peeked at.
func (in *input) discard(n int) {
	_, _ = in.Discard(n)
	in.offset += int64(n)
}

func (in *input) append(dst []byte, n int) ([]byte, error) {
	out, err := record.AppendRead(dst, in.Reader, n)
	in.offset += int64(len(out) - len(dst))
	return out, cutShort(err)
}
