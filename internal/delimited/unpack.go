package delimited

import (
	"sync"

	"github.com/hfmt/hfmt/internal/batches"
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
	// KeyIsField says that the key was cut from the same line as the value, so the columns may start with it.
	KeyIsField bool

	keyName   string // of the leading column; empty: the key is a dummy
	ignoreKey bool   // whatever it holds
	pairIsRow bool   // a pair is a row's fields key and value, as in JSON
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
	keyType := &record.Type{Open: true}
	if declared != nil && declared.Key != nil {
		keyType = declared.Key
	}
	u.ignoreKey = declared != nil && declared.Key == nil
	// Only a key of bytes, or of a type that is not declared, shows by its content whether it is a dummy.
	keyed := keyType.Kind != record.Null && keyType.Kind != record.Bytes || !isDummy(first.Key)
	switch {
	case u.Rows == nil:
		if keyed {
			u.keyName = keyName(u.holdsMemberNamedKey(first.Value))
		}
		return nil, nil
	case declared == nil && !u.JSON && u.Rows.place("key") >= 0 && u.Rows.place("value") >= 0:
		u.pairIsRow = true
	case keyed && first.IsPair() && u.startsWithKey(first.Value):
		u.keyName = u.Rows.Columns[0].Name
	case keyed && u.Rows.place("key") != 0:
		u.keyName = keyName(u.Rows.place("key") > 0)
		u.Rows.Columns = append([]record.Field{{Name: u.keyName, Type: keyType}}, u.Rows.Columns...)
	case keyed && len(u.Rows.Columns) == 1:
		return nil, record.Errorf(record.ErrUsage, "--columns names the records' key, but no column for their values")
	case keyed:
		u.keyName = "key"
	}
	return record.SchemaOf(u.Rows.Columns), nil
}

// startsWithKey reports whether the value has just the fields for the columns after the first.
func (u *Unpacking) startsWithKey(value record.Value) bool {
	switch kind, rest := value.Kind(), len(u.Rows.Columns)-1; {
	case u.JSON || kind == record.Null || kind == record.Bytes || kind >= record.List:
		return false
	case kind == record.String:
		row := newHiveRow(u.Rows)
		return u.KeyIsField && row.count(value.Bytes(), 0) == rest
	default:
		return rest == 1
	}
}

func keyName(taken bool) string {
	if taken {
		return "_key"
	}
	return "key"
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
	if _, isLines := b.Encoding.(textformat.Text); isLines && !u.JSON && u.Rows != nil {
		b.Encoding = lineSplitter{u}
		return nil
	}
	return batches.AfterDecode(b, u.replaceRows)
}

// lineSplitter spares lines of text their decoding into Strings.
type lineSplitter struct{ *Unpacking }

func (u lineSplitter) Decode(b *record.Batch) error {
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
