package sequencefile

import (
	"slices"

	"github.com/hfmt/hfmt/record"
)

func (f *File) learnClasses() {
	f.encoding = opaque{}
	if slices.Contains([]string{f.header.KeyClass, f.header.ValueClass}, "org.apache.hadoop.io.Text") {
		f.minSize = 1
	}
}

func keyOrder(string) func(a, b []byte) int { return nil }

type opaque struct{}

func (opaque) Decode(b *record.Batch) error {
	for i := range b.Values {
		key := b.Rows.AddLent(record.Bytes, record.Opaque, b.Keys[i])
		b.Rows.AddRecord(key, b.Rows.AddLent(record.Bytes, record.Opaque, b.Values[i]))
	}
	return nil
}
