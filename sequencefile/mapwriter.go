package sequencefile

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/record"
)

// The files in a MapFile's directory.
const (
	MapDataName  = "data"
	MapIndexName = "index"
)

// DefaultIndexInterval is how many records Hadoop lets pass between entries of an index.
const DefaultIndexInterval = 128

const offsetClass = "org.apache.hadoop.io.LongWritable"

// MapOptions tune a MapWriter. A nil pointer or the zero value writes what Hadoop would, uncompressed.
type MapOptions struct {
	WriterOptions     // for the data
	IndexInterval int // 0: DefaultIndexInterval
	// Compare orders serialized keys. Nil means Hadoop's order for the key's class, which must then be a known one.
	Compare func(a, b []byte) int
}

// MapWriter writes a MapFile. With NullWritable values that is also a SetFile,
// and with the LongWritable keys 0, 1, 2 and so on an ArrayFile.
type MapWriter struct {
	data, index *Writer
	compare     func(a, b []byte) int
	lastKey     []byte
	count       int64

	interval   int
	unindexed  int   // records since the last entry
	lastOffset int64 // of the last entry
	entry      [8]byte
}

// NewMapWriter starts the two files of a MapFile.
func NewMapWriter(data, index io.Writer, keyClass, valueClass string, opts *MapOptions) (*MapWriter, error) {
	opts = cmp.Or(opts, &MapOptions{})
	m := &MapWriter{compare: opts.Compare, interval: cmp.Or(opts.IndexInterval, DefaultIndexInterval)}
	if m.compare == nil {
		m.compare = keyOrder(keyClass)
	}
	if m.compare == nil {
		return nil, record.Errorf(record.ErrUsage, "a MapFile needs sorted keys, and the order of %s is not known", keyClass)
	}
	var err error
	if m.data, err = NewWriter(data, keyClass, valueClass, &opts.WriterOptions); err != nil {
		return nil, err
	}
	m.data.out.placed, m.unindexed = m.place, m.interval
	m.index, err = NewWriter(index, keyClass, offsetClass, &WriterOptions{Codec: codec.Deflate, Sync: opts.Sync})
	return m, err
}

// Header returns the header of the data.
func (m *MapWriter) Header() Header { return m.data.header }

// Write adds a record as [Writer.Write] does. A key less than the one before is refused.
func (m *MapWriter) Write(key, value []byte) error {
	if m.count > 0 && m.compare(m.lastKey, key) > 0 {
		return record.Errorf(record.ErrUsage, "a MapFile needs sorted keys, and that of record %d is less than the one before", m.count+1)
	}
	m.count++
	m.lastKey = append(m.lastKey[:0], key...)
	return m.data.Write(key, value)
}

// WriteBatch adds the stored bytes of a batch's records, as Write does.
func (m *MapWriter) WriteBatch(b *record.Batch) error { return writeEach(b, m.Write) }

// place follows Hadoop's rule, under which a block gets one entry at most.
func (m *MapWriter) place(key []byte, offset int64) (err error) {
	if m.unindexed >= m.interval && offset > m.lastOffset {
		m.unindexed, m.lastOffset = 0, offset
		binary.BigEndian.PutUint64(m.entry[:], uint64(offset))
		err = m.index.Write(key, m.entry[:])
	}
	m.unindexed++
	return err
}

// Close finishes both files, as [Writer.Close] does.
func (m *MapWriter) Close() error { return cmp.Or(m.data.Close(), m.index.Close()) }
