package lookup

import (
	"encoding/hex"
	"strings"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/textformat"
	"github.com/hfmt/hfmt/writable"
)

// serialize returns the stored keys that text may stand for, likeliest first. Bytes
// may be typed as text or as the hex that cat prints, and a layout's fields as JSON.
func serialize(text string, class *writable.Class) (keys [][]byte, err error) {
	var tree record.Tree
	var readings []record.Ref
	t := class.Type()
	if t.Kind >= record.List {
		ref, err := textformat.ParseJSON(&tree, []byte(text), record.Limits{})
		if err != nil {
			return nil, record.Errorf(record.ErrUsage, "a key of the class %s must be given as JSON: %v", class.Name(), err)
		}
		readings = append(readings, ref)
	} else {
		readings = append(readings, tree.AddString(record.Plain, text))
	}
	if raw, err := hex.DecodeString(strings.ReplaceAll(text, " ", "")); err == nil && t.Kind == record.Bytes {
		readings = append(readings, tree.AddBytes(record.Bytes, t.Tag, raw))
	}
	for _, ref := range readings {
		var key []byte
		if key, err = class.Append(nil, tree.Value(ref)); err == nil {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, record.Errorf(record.ErrUsage, "%q is not a key of the class %s: %v", text, class.Name(), err)
	}
	return keys, nil
}
