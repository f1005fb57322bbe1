package delimited

import (
	"bytes"
	"fmt"

	"github.com/hfmt/hfmt/internal/batches"
	"github.com/hfmt/hfmt/internal/charset"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
)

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
	if w.pairIsRow && rec.IsPair() {
		return w.rows.add(record.Value{}, batches.PairAsRow(&w.tree, w.data, rec))
	}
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
	if v.Tag() == record.Opaque {
		return v, record.Errorf(record.ErrUnsupported, "the value is the stored bytes of its class, not text; give its fields with --value-layout")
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
