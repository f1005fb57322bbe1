package writable

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hfmt/hfmt/record"
)

// The shortcuts must give what a class's shape does, for sound bytes and for damaged ones.
func TestShortcutsAgreeWithShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	leads := []byte{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 3, 4, 7, 0x7f, 0x80, 0x87, 0x88, 0x8e, 0x8f, 0x90, 0xff}
	for _, name := range []string{"NullWritable", "IntWritable", "LongWritable", "DoubleWritable", "Text", "BytesWritable"} {
		quick, err := Lookup(name, "")
		if err != nil {
			t.Fatal(err)
		}
		slow, sound := *quick, 0
		slow.quick = notQuick
		for range 4000 {
			data := make([]byte, random.IntN(10))
			for i := range data {
				data[i] = leads[random.IntN(len(leads))]
			}
			got, want := outcomesOf(quick, data), outcomesOf(&slow, data)
			if got != want {
				t.Fatalf("%s of % x: got %v, want %v", name, data, got, want)
			}
			sound += got.checked
		}
		if sound == 0 {
			t.Errorf("%s: no input was sound", name)
		}
	}
}

type outcomes struct {
	checked                         int
	checkErr, decoded, int64, int32 string
}

func outcomesOf(c *Class, data []byte) (o outcomes) {
	enc, spans := &Encoding{Key: c, Value: c}, []record.Span{{End: uint32(len(data))}}
	checked, err := enc.Check(&record.Batch{Data: data, Keys: spans, Values: spans, Encoding: enc})
	o.checked, o.checkErr = checked, fmt.Sprint(err)
	b := &record.Batch{Data: data, Keys: spans, Values: spans, Encoding: enc}
	if err := b.Decode(); err != nil {
		o.decoded = err.Error()
	} else {
		o.decoded = string(record.AppendPackedRecord(nil, b.Rows.At(0)))
	}
	o.int64, o.int32 = decodedAs[int64](c, data), decodedAs[int32](c, data)
	return o
}

func decodedAs[T any](c *Class, data []byte) string {
	codec, err := NewCodec[T](c, record.Limits{})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(codec.Decode(data))
}
