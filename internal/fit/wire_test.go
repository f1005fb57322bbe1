package fit

import (
	"reflect"
	"testing"

	"github.com/hfmt/hfmt/record"
)

func TestASurveyCrossesToAnotherProcessWhole(t *testing.T) {
	var b record.Batch
	rows := &b.Rows
	for i := range 40 {
		key := rows.AddInt(record.Plain, -1<<i)
		entries := rows.Begin(record.Map, record.Plain)
		rows.AddString(record.Plain, string(rune('A'+i)))
		tuple := rows.Begin(record.List, record.Tuple)
		rows.AddBytes(record.Decimal, record.Plain, []byte("-12.345"))
		rows.AddMoment(record.Timestamp, record.Zoned, record.Moment{Nanos: 1})
		rows.AddString(record.JSON, "NaN")
		rows.End(tuple, 3)
		rows.AddRecord(key, rows.End(entries, 1))
	}
	var sent, got Survey
	if err := sent.Add(&b, AllTypes); err != nil {
		t.Fatal(err)
	}
	data, _ := sent.MarshalBinary()
	if err := got.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %v, %+v; want %+v", err, got, sent)
	}
	for size := 0; size < len(data); size += 97 {
		if got.UnmarshalBinary(data[:size]) == nil {
			t.Fatalf("%d of %d bytes passed for the whole", size, len(data))
		}
	}
}
