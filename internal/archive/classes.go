package archive

import (
	"sync"

	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// encoding is that of a packed file: its name as Text and its content as BytesWritable.
var encoding = sync.OnceValue(func() *writable.Encoding {
	name, _ := writable.Lookup("Text", "") // both are built in
	content, _ := writable.Lookup("BytesWritable", "")
	return &writable.Encoding{Key: name, Value: content}
})

var schema = sync.OnceValue(func() *record.Schema { return encoding().Schema() })
