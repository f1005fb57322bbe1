package record

// BatchSize is the number of bytes that a reader aims to put in a batch: few
// enough to stay in a core's cache while they are decoded and encoded.
const BatchSize = 256 << 10

// Reader reads batches in order.
type Reader interface {
	// ReadBatch resets b and fills it, or returns io.EOF at a clean end. The
	// records before a fault come first, and the error on the next call. The
	// batch shares no memory with the reader, so it stays valid while another is read.
	ReadBatch(b *Batch) error
}

// Encoding gives meaning to a batch's stored bytes. Many goroutines use it at once.
type Encoding interface {
	// Decode adds the batch's records to b.Rows, which is empty and has b.Data
	// lent to it. At a fault it keeps the records before it, and returns [Batch.Fail].
	Decode(b *Batch) error
}

// Span is the place of a key or a value in a batch's Data.
type Span struct{ Start, End uint32 }

// Batch is a run of records from one file: stored bytes with their Encoding,
// decoded Rows, or both. The zero Batch is empty and ready.
type Batch struct {
	Data     []byte
	Keys     []Span   // empty when keys are not stored apart
	Values   []Span   // one for each record, unless Packed
	Encoding Encoding // nil: the records are in Rows alone
	Packed   bool     // each span holds any number of records, as a pickle does
	Rows     Rows     // valid after Decode

	Schema *Schema // the types that the file declares, or nil
	Format string  // the name of the format that was read

	Path      string
	Offset    int64    // in the stored file, or NoOffset
	Verbatim  bool     // a record is stored at Offset plus the start of its first span
	Positions []uint32 // if not empty, record i is stored at Offset plus Positions[i]

	decoded bool
	origin  *Batch   // the batch that this one was derived from
	origins []uint32 // each record's index in origin; empty: its own
	first   int      // a slice's first record, in origin
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	*b = Batch{
		Data: b.Data[:0], Keys: b.Keys[:0], Values: b.Values[:0], Rows: b.Rows,
		Offset: NoOffset, Positions: b.Positions[:0], origins: b.origins[:0],
	}
	b.Rows.Reset(nil)
}

// Key returns the stored bytes of key i.
func (b *Batch) Key(i int) []byte { return b.Data[b.Keys[i].Start:b.Keys[i].End] }

// Value returns the stored bytes of value i.
func (b *Batch) Value(i int) []byte { return b.Data[b.Values[i].Start:b.Values[i].End] }

// Decode fills Rows, unless that is done. At a fault, the batch is left with the records before it.
func (b *Batch) Decode() error {
	if b.decoded || b.Encoding == nil {
		return nil
	}
	b.decoded = true
	b.Rows.Reset(b.Data)
	err := b.Encoding.Decode(b)
	if err != nil {
		b.Encoding = nil // the stored bytes no longer match the rows
	}
	return err
}

// Count returns the number of records, decoding them only if they are Packed.
func (b *Batch) Count() (int, error) {
	if b.Packed {
		if err := b.Decode(); err != nil {
			return b.Rows.Len(), err
		}
	}
	return b.Len(), nil
}

// Len returns the number of records. A Packed batch has none until it is decoded.
func (b *Batch) Len() int {
	if b.Encoding == nil || b.Packed {
		return b.Rows.Len()
	}
	return len(b.Values)
}

// Fail locates err at record i. The record's number counts from the start of
// the batch that was read; whoever reads the batches adds those before it.
func (b *Batch) Fail(i int, err error) error {
	if b.origin != nil {
		if i += b.first; i < len(b.origins) {
			i = int(b.origins[i])
		}
		return b.origin.Fail(i, err)
	}
	return &Error{Path: b.Path, Offset: b.offsetOf(i), Record: int64(i) + 1, Err: err}
}

// FailPacked locates err in span i of a Packed batch, at the record after those decoded.
func (b *Batch) FailPacked(i int, err error) error {
	return &Error{Path: b.Path, Offset: b.spanOffset(i), Record: int64(b.Rows.Len()) + 1, Err: err}
}

func (b *Batch) offsetOf(i int) int64 {
	if b.Packed {
		return b.Offset
	}
	return b.spanOffset(i)
}

func (b *Batch) spanOffset(i int) int64 {
	switch {
	case i < len(b.Positions):
		return b.Offset + int64(b.Positions[i])
	case b.Verbatim && i < len(b.Keys):
		return b.Offset + int64(b.Keys[i].Start)
	case b.Verbatim && i < len(b.Values):
		return b.Offset + int64(b.Values[i].Start)
	default:
		return b.Offset
	}
}

// Derive empties b to take records computed from those of origin, whose bytes
// they may share and whose places their errors name. Call [Batch.Trace] for each
// record added, unless record i always comes from record i.
func (b *Batch) Derive(origin *Batch) {
	b.Reset()
	b.Rows.Reset(origin.Rows.lent)
	b.origin, b.Format = origin, origin.Format
}

// Trace notes that the next record of a derived batch comes from record i of its origin.
func (b *Batch) Trace(i int) { b.origins = append(b.origins, uint32(i)) }

// Select makes b a view of the given records of origin, which must be decoded if
// it is Packed. Stored bytes are kept, so they can still be copied untouched. A
// view shares origin's memory: use b for nothing but Select.
func (b *Batch) Select(origin *Batch, indexes []uint32) {
	keys, values, rows := b.Keys[:0], b.Values[:0], b.Rows.rows[:0]
	*b = origin.view()
	b.origins = indexes
	b.Keys, b.Values = pick(keys, b.Keys, indexes), pick(values, b.Values, indexes)
	b.Rows.rows = pick(rows, b.Rows.rows, indexes)
}

func pick[T any](dst, from []T, indexes []uint32) []T {
	if len(from) > 0 {
		for _, i := range indexes {
			dst = append(dst, from[i])
		}
	}
	return dst
}

// Slice returns a view of records i up to j, on the terms of [Batch.Select].
func (b *Batch) Slice(i, j int) *Batch {
	v := b.view()
	v.first = i
	v.Keys, v.Values, v.Rows.rows = cut(v.Keys, i, j), cut(v.Values, i, j), cut(v.Rows.rows, i, j)
	return &v
}

func cut[T any](from []T, i, j int) []T {
	if len(from) == 0 {
		return nil
	}
	return from[i:j:j]
}

func (b *Batch) view() Batch {
	v := *b
	v.origin, v.origins, v.first = b, nil, 0
	if b.Packed || b.Encoding == nil {
		v.Encoding, v.Packed, v.Keys, v.Values = nil, false, nil, nil
	} else if !b.decoded {
		v.Rows = Rows{}
	}
	return v
}
