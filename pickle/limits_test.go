package pickle_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/pickle"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
)

// wrap returns a batch of one record that holds the pickles, as Java writes a byte[][].
func wrap(limits record.Limits, pickles ...string) *record.Batch {
	data := []byte("\x00\x00\x00\x00\xac\xed\x00\x05ur\x00\x03[[BK\xfd\x19\x15gg\xdb7\x02\x00\x00xp")
	data = binary.BigEndian.AppendUint32(data, uint32(len(pickles)))
	class := "ur\x00\x02[B\xac\xf3\x17\xf8\x06\x08T\xe0\x02\x00\x00xp"
	for _, p := range pickles {
		data = append(binary.BigEndian.AppendUint32(append(data, class...), uint32(len(p))), p...)
		class = "uq\x00~\x00\x02"
	}
	binary.BigEndian.PutUint32(data, uint32(len(data)-4))
	return &record.Batch{Data: data, Values: []record.Span{{End: uint32(len(data))}}, Encoding: pickle.Encoding{Limits: limits}, Packed: true}
}

// listOf returns a pickle of a list of the elements that the opcodes make.
func listOf(opcodes string) string { return "\x80\x04](" + opcodes + "e." }

func longText(size int) string {
	return string(binary.LittleEndian.AppendUint32([]byte("X"), uint32(size))) + strings.Repeat("x", size)
}

func TestBadPicklesAreRefusedInLittleMemory(t *testing.T) {
	doubling := "K\x01" + strings.Repeat("2\x86", 80)
	nested := func(depth int) string { return strings.Repeat("]", depth) + strings.Repeat("a", depth-1) }
	for name, c := range map[string]struct {
		pickle string
		want   error
		says   string
	}{
		"list in itself":      {listOf("]\x94h\x00a"), record.ErrUnsupported, "cycle"},
		"batch in itself":     {"]\x94h\x00a.", record.ErrUnsupported, "cycle"},
		"object in its state": {listOf("cm\nC\n)\x81\x94}\x8c\x02meh\x00sb"), record.ErrUnsupported, "cycle"},
		"doubling":            {listOf(doubling), record.ErrLimit, "--max-expansion"},
		"padded doubling":     {listOf(longText(4<<20) + doubling), record.ErrLimit, "--max-expansion"},
		"large doubling":      {listOf(longText(4<<20) + "K\x01" + strings.Repeat("2\x86", 27)), record.ErrLimit, "--max-block-size"},
		"repeated string":     {listOf("(" + longText(1<<16) + strings.Repeat("2", 1<<16) + "t"), record.ErrLimit, "--max-expansion"},
		"at the depth":        {listOf(nested(1000)), nil, ""},
		"too deep":            {listOf(nested(1001)), record.ErrLimit, "--max-depth"},
		"deep and shared":     {listOf(nested(50_000) + "2"), record.ErrLimit, "--max-depth"},
		"deep calls":          {listOf(strings.Repeat("cm\nf\n", 2000) + "N" + strings.Repeat("\x85R", 2000)), record.ErrLimit, "--max-depth"},
		"far too deep":        {listOf(nested(10 << 20)), record.ErrLimit, "--max-depth"},
		"deep dicts":          {listOf(strings.Repeat("}K\x01", 5<<20) + "N" + strings.Repeat("s", 5<<20)), record.ErrLimit, "--max-depth"},
		"deep tuples":         {listOf("N" + strings.Repeat("\x85\x94", 4<<20)), record.ErrLimit, "--max-depth"},
		"deep marks":          {listOf(strings.Repeat("(", 4<<20) + strings.Repeat("l", 4<<20)), record.ErrLimit, "--max-depth"},
		"deep over doubling":  {listOf(longText(1<<20) + "N" + strings.Repeat("2\x86", 23) + strings.Repeat("\x85", 1500)), record.ErrLimit, "--max-depth"},
		"large, at the depth": {listOf(longText(1<<20) + nested(1000) + strings.Repeat("N0", 5000)), nil, ""},
		"huge integer":        {listOf("\x8b\x00\x00\x10\x00" + strings.Repeat("\x01", 1<<20)), record.ErrLimit, "--max-record-size"},
		"claimed length":      {listOf("\x8e\xff\xff\xff\xff\xff\xff\xff\x7f"), record.ErrTruncated, "truncated"},
		"claimed memo":        {listOf("K\x01r\xff\xff\xff\x7fj\xff\xff\xff\x7f"), nil, ""},
		"missing memo":        {listOf("h\x05"), record.ErrCorrupt, "never stored"},
		"odd dict":            {listOf("}(K\x01u"), record.ErrCorrupt, "no value"},
		"below the mark":      {listOf("K\x01\x86"), record.ErrCorrupt, "too little"},
		"unknown opcode":      {listOf("\xff"), record.ErrCorrupt, "0xff"},
		"newer protocol":      {"\x80\x06].", record.ErrUnsupported, "protocol 6"},
		"persistent id":       {listOf("K\x01Q"), record.ErrUnsupported, "elsewhere"},
		"no list":             {"K\x01.", record.ErrCorrupt, "list of elements"},
		"second pickle":       {"].].", record.ErrCorrupt, "follow its end"},
	} {
		b := wrap(record.Limits{}, c.pickle)
		var err error
		if used := testkit.Allocated(func() { err = b.Decode() }); used > 32<<20 {
			t.Errorf("%s: %d bytes were allocated", name, used)
		}
		if !errors.Is(err, c.want) || err != nil && !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: %v; want %v, with %q", name, err, c.want, c.says)
		}
	}
}

func TestEveryElementMayShareOneLargeValue(t *testing.T) {
	const elements = 5000
	for name, shared := range map[string]string{"string": longText(100_000), "list": "](" + strings.Repeat("K\x07", 100_000) + "e"} {
		b := wrap(record.Limits{}, listOf(shared+"\x940"+strings.Repeat("K\x01h\x00\x86", elements)))
		if err := b.Decode(); err != nil || b.Rows.Len() != elements {
			t.Fatalf("%s: %d records, then %v", name, b.Rows.Len(), err)
		}
		if last := b.Rows.At(elements - 1).Value; last.Len() != 100_000 || b.Rows.Size() > 2<<20 {
			t.Errorf("%s: the last has length %d, in a tree of %d bytes", name, last.Len(), b.Rows.Size())
		}
	}
}

func TestLimitsCanBeRaised(t *testing.T) {
	doubled := listOf("K\x01" + strings.Repeat("2\x86", 16))
	if err := wrap(record.Limits{}, doubled).Decode(); !errors.Is(err, record.ErrLimit) {
		t.Errorf("by default: %v", err)
	}
	if err := wrap(record.Limits{Expansion: 10_000}, doubled).Decode(); err != nil {
		t.Errorf("raised: %v", err)
	}
}

func TestContainersThatGrowInTurnKeepTheirItems(t *testing.T) {
	grow := strings.Repeat("h\x00K\x01a0h\x01K\x02a0", 20)
	got := repr(decode(t, []byte("]\x94]\x94"+grow+"\x86.")))
	if want := "([1" + strings.Repeat(", 1", 19) + "], [2" + strings.Repeat(", 2", 19) + "])"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestAFaultIsLocatedAfterTheRecordsBeforeIt(t *testing.T) {
	b := wrap(record.Limits{}, listOf("K\x01K\x02"), "(K\x03]\x94h\x00at.")
	err := b.Decode()
	if located, ok := errors.AsType[*record.Error](err); !ok || located.Record != 4 || b.Rows.Len() != 3 {
		t.Errorf("%d records, then %v", b.Rows.Len(), err)
	}
}

func TestElementsThatShareMuchComeAFewAtATime(t *testing.T) {
	const elements = 300
	shared := "](" + strings.Repeat("K\x07", 10_000) + "e\x940"
	var pickles []string
	for first := 0; first < 2*elements; first += elements {
		opcodes := shared
		for i := first; i < first+elements; i++ {
			opcodes += "M" + string([]byte{byte(i), byte(i >> 8)}) + "h\x00\x85\x86"
		}
		pickles = append(pickles, listOf(opcodes))
	}
	file, err := write(nil, wrap(record.Limits{}, append(pickles, listOf("]\x94h\x00a"))...))
	if err != nil {
		t.Fatal(err)
	}
	stored, err := sequencefile.NewReader(bytes.NewReader(file), nil)
	if err != nil {
		t.Fatal(err)
	}
	r, count := pickle.Batches(stored, pickle.Encoding{}), 0
	var b record.Batch
	for err = r.ReadBatch(&b); err == nil; err = r.ReadBatch(&b) {
		if b.Rows.Size() > 10<<20 {
			t.Fatalf("a batch takes %d bytes", b.Rows.Size())
		}
		for i := range b.Len() {
			if rec := b.Rows.At(i); rec.Key.Int() != int64(count) || rec.Value.First().Len() != 10_000 {
				t.Fatalf("record %d has the key %d", count, rec.Key.Int())
			}
			count++
		}
	}
	if count != 2*elements || !strings.Contains(err.Error(), "cycle") {
		t.Errorf("%d records, then %v", count, err)
	}
}

func TestElementsThatComeAFewAtATimeAreLimitedTogether(t *testing.T) {
	shared := longText(1<<20) + "0N" + strings.Repeat("2\x86", 18) + "\x940"
	file, err := write(nil, wrap(record.Limits{}, listOf(shared+strings.Repeat("h\x00\x85", 100_000))))
	if err != nil {
		t.Fatal(err)
	}
	r, err := pickle.NewReader(bytes.NewReader(file), nil)
	if err == nil {
		_, err = r.Next()
	}
	if !errors.Is(err, record.ErrLimit) {
		t.Errorf("got %v", err)
	}
}
