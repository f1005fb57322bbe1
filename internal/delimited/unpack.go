package delimited

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

// Unpacking takes apart what one file's values hold: text, JSON, or rows of a table.
type Unpacking struct {
	Text    bool             // a value of bytes is text
	JSON    bool             // a value is JSON, and an object's members are columns
	Rows    *Options         // if set, a value is a row of these columns
	Charset *charset.Charset // of the text in a value of bytes
	Limits  record.Limits

	keyName   string // of the leading column; empty: the key is a dummy
	ignoreKey bool   // whatever it holds
}

// Settle decides what becomes of the key, from the declared schema, which may be
// nil, and the first record. It returns the schema of the unpacked records.
func (u *Unpacking) Settle(declared *record.Schema, first record.Record) (*record.Schema, error) {
	if u.Rows == nil && !u.JSON {
		if declared == nil || declared.Value.Kind != record.Bytes {
			return declared, nil
		}
		return &record.Schema{Key: declared.Key, Value: stringType}, nil
	}
	u.ignoreKey = declared != nil && declared.Key == nil
	keyType := &record.Type{Open: true}
	if declared != nil && declared.Key != nil {
		keyType = declared.Key
	}
	// A class other than NullWritable and BytesWritable means real keys, whatever the first one is.
	real := keyType.Kind != record.Null && keyType.Kind != record.Bytes || !isDummy(first.Key)
	if u.Rows != nil && u.Rows.Columns[0].Name == "key" && keyType.Class == "" && first.IsPair() {
		real = true
	}
	if real {
		u.keyName = "key"
	}
	if u.Rows == nil {
		if real && u.holdsMemberNamedKey(first.Value) {
			u.keyName = "_key"
		}
		return nil, nil
	}
	if real && u.Rows.Columns[0].Name != "key" {
		if slices.ContainsFunc(u.Rows.Columns, func(f record.Field) bool { return f.Name == "key" }) {
			u.keyName = "_key"
		}
		u.Rows.Columns = append([]record.Field{{Name: u.keyName, Type: keyType}}, u.Rows.Columns...)
	} else if real && len(u.Rows.Columns) == 1 {
		return nil, record.Errorf(record.ErrUsage, "--columns names the records' key, but no column for their values")
	}
	return record.SchemaOf(u.Rows.Columns), nil
}

func isDummy(key record.Value) bool {
	return key.Kind() == record.Null || key.Kind() == record.Bytes && key.Len() == 0
}

func (u *Unpacking) holdsMemberNamedKey(value record.Value) bool {
	v, err := (&unpacker{Unpacking: u}).content(value)
	return err == nil && v.Kind() == record.Map && v.Field("key").Present()
}

// Attach makes b decode to the unpacked records. A batch with no stored bytes is unpacked at once.
func (u *Unpacking) Attach(b *record.Batch) error {
	if b.Encoding == nil {
		return u.replaceRows(b)
	}
	b.Encoding = unpackingEncoding{u, b.Encoding}
	return nil
}

type unpackingEncoding struct {
	*Unpacking
	stored record.Encoding
}

func (e unpackingEncoding) Decode(b *record.Batch) error {
	if _, isLines := e.stored.(textformat.Text); isLines && !e.JSON && e.Rows != nil {
		return e.splitLines(b)
	}
	fault := e.stored.Decode(b)
	return cmp.Or(e.replaceRows(b), fault)
}

// splitLines spares lines of text their decoding into Strings.
func (u *Unpacking) splitLines(b *record.Batch) error {
	rows := newRows(u.Rows, false, &b.Rows)
	for i, line := range b.Values {
		if err := rows.addLine(b.Data, line); err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

var spareRows = sync.Pool{New: func() any { return new(record.Rows) }}

// replaceRows unpacks b's decoded rows. At a fault it keeps the records before it.
func (u *Unpacking) replaceRows(b *record.Batch) error {
	stored := spareRows.Get().(*record.Rows)
	defer spareRows.Put(stored)
	*stored, b.Rows = b.Rows, *stored
	defer stored.Reset(nil)
	b.Rows.Reset(b.Data)

	w := unpacker{Unpacking: u, out: &b.Rows, data: b.Data}
	if u.Rows != nil {
		w.rows = newRows(u.Rows, u.keyName != "", &b.Rows)
	}
	for i := range stored.Len() {
		if err := w.add(stored.At(i)); err != nil {
			return b.Fail(i, err)
		}
	}
	return nil
}

// unpacker is the state for unpacking one batch.
type unpacker struct {
	*Unpacking
	out     *record.Rows
	data    []byte
	rows    *rows
	tree    record.Tree // holds one value's content
	decoder *charset.Decoder
	text    []byte
}

func (w *unpacker) add(rec record.Record) error {
	value, err := w.content(rec.Value)
	switch {
	case err != nil:
		return err
	case w.rows == nil && !w.JSON:
		w.out.Copy(record.Record{Key: rec.Key, Value: value})
	case w.keyName == "" && !w.ignoreKey && !isDummy(rec.Key):
		return record.Errorf(record.ErrLossy, "the file's first key is empty, so it has no column, but this key is not; convert to jsonl first, or take the values apart with --value")
	case w.rows != nil:
		return w.rows.add(rec.Key, value)
	case w.keyName == "":
		w.out.Copy(record.Record{Value: value})
	default:
		return w.addKeyed(rec.Key, value)
	}
	return nil
}

// content returns what a value of text or bytes holds.
func (w *unpacker) content(v record.Value) (_ record.Value, err error) {
	isBytes := v.Kind() == record.Bytes
	if !isBytes && (v.Kind() != record.String || !w.JSON) {
		return v, nil
	}
	text := v.Bytes()
	if isBytes && w.Charset != nil {
		if w.decoder == nil {
			w.decoder = new(w.Charset.NewDecoder())
		}
		if w.text, err = w.decoder.Append(w.text[:0], text); err != nil {
			return v, err
		}
		text = w.text
	}
	w.tree.Reset(w.data)
	if !w.JSON {
		return w.tree.Value(w.tree.AddBytes(record.String, record.Plain, text)), nil
	}
	if text = bytes.TrimPrefix(text, []byte("\ufeff")); len(text) == 0 {
		return w.tree.Value(w.tree.AddNull()), nil // as Kafka's tombstones are stored
	}
	ref, err := textformat.ParseJSON(&w.tree, text, w.Limits)
	if err != nil {
		return v, fmt.Errorf("--value-as json: %w", err)
	}
	return w.tree.Value(ref), nil
}

// addKeyed adds an object with the key as its first member, and any other value as a pair.
func (w *unpacker) addKeyed(key, value record.Value) error {
	if value.Kind() != record.Map && value.Kind() != record.Null {
		w.out.Copy(record.Record{Key: key, Value: value})
		return nil
	}
	row := w.out.Begin(record.Map, record.JSON)
	w.out.AddString(record.Plain, w.keyName)
	w.out.Add(key)
	for name, member := range value.Entries() {
		if name.Kind() == record.String && string(name.Bytes()) == w.keyName {
			return record.Errorf(record.ErrLossy, "the JSON has a member %q, which is the column for the record's key; name all members with --columns", w.keyName)
		}
		w.out.Add(name)
		w.out.Add(member)
	}
	w.out.AddRecord(record.NoKey, w.out.End(row, 1+value.Len()))
	return nil
}
