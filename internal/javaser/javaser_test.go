package javaser_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/javaser"
	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/textformat"
)

var versions = []string{"spark2", "spark4"}

func fixture(t testing.TB, version, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "objectfile", version, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func stored(t testing.TB, version, name string) *record.Batch {
	t.Helper()
	r, err := sequencefile.NewReader(bytes.NewReader(fixture(t, version, name)), nil)
	if err != nil {
		t.Fatal(err)
	}
	var b record.Batch
	if err := r.ReadBatch(&b); err != nil {
		t.Fatal(err)
	}
	b.Encoding, b.Packed = javaser.Arrays{}, true
	return &b
}

func jsonLines(t *testing.T, b *record.Batch) string {
	t.Helper()
	text, err := textformat.AppendJSONLines(nil, b)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestValuesPrintAsSparkPrintedThem(t *testing.T) {
	for _, version := range versions {
		b := stored(t, version, "values")
		if err := b.Decode(); err != nil {
			t.Fatal(err)
		}
		// The stream does not show which Scala wrote a CompactBuffer, and 2.13 prints one as a Seq.
		printed := strings.ReplaceAll(string(fixture(t, version, "values.txt")), ",Seq(", ",CompactBuffer(")
		lines := strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
		if b.Rows.Len() != len(lines) {
			t.Fatalf("%s: %d records for %d lines", version, b.Rows.Len(), len(lines))
		}
		for i, want := range lines {
			rec := b.Rows.At(i)
			if got := "(" + string(rec.Key.Bytes()) + "," + string(javaser.AppendString(nil, rec.Value)) + ")"; got != want {
				t.Errorf("%s:\n got %.300s\nwant %.300s", version, got, want)
			}
		}
	}
}

func TestValuesAsJSON(t *testing.T) {
	want := map[string]string{
		"byte": `-3`, "char": `"中"`, "float": `0.1`, "BigInteger": `-123456789012345678901234567890`, "BigDecimal": `-1.50`,
		"sql Date": `"2020-02-29"`, "sql Timestamp": `"1969-12-31T23:59:58.123456789Z"`, "OffsetTime": `"03:04:05-00:20"`,
		"Tuple3": `[1,"a",[2,3]]`, "Some": `1`, "None": `null`, "TreeMap": `{"1":"a","2":"b"}`, "java TreeSet": `["a","b"]`,
		"case class": `{"$class":"Person","age":30,"name":"Ann","tags":["x","y"]}`, "case object": `{"$class":"Marker$"}`,
		"Row with schema": `{"id":1,"name":null}`, "group of 3": `[1,2,3]`,
		"bytes": `"Af8="`, "doubles": `[[1.5],[]]`, "chars": `["a","b"]`, "booleans": `[true,false]`, "Date": `"1970-01-01T00:00:01.500000Z"`,
		"class": `"java.lang.String"`, "derived": `{"$class":"Derived","id":7,"label":"d","$data":["AQI=","extra"]}`,
	}
	for _, version := range versions {
		got := jsonLines(t, stored(t, version, "values")) + jsonLines(t, stored(t, version, "objects"))
		for name, value := range want {
			if line := `{"key":"` + name + `","value":` + value + "}\n"; !strings.Contains(got, line) {
				t.Errorf("%s lacks %s", version, line)
			}
		}
		if got := jsonLines(t, stored(t, version, "longs")); got != "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n" {
			t.Errorf("%s: longs are %q", version, got)
		}
	}
}

func TestACycleIsRefusedAfterTheRecordsBeforeIt(t *testing.T) {
	b := stored(t, "spark4", "cycle")
	if err := b.Decode(); !errors.Is(err, record.ErrUnsupported) || !strings.Contains(err.Error(), "record 2: a value contains itself") || b.Rows.Len() != 1 {
		t.Errorf("%d records, then %v", b.Rows.Len(), err)
	}
}

// decodeStream decodes one record of an object file.
func decodeStream(stream []byte, limits record.Limits) (*record.Batch, error) {
	b := &record.Batch{Encoding: javaser.Arrays{Limits: limits}, Packed: true}
	b.Data = append(binary.BigEndian.AppendUint32(nil, uint32(len(stream))), stream...)
	b.Values = []record.Span{{End: uint32(len(b.Data))}}
	return b, b.Decode()
}

const (
	// objectArray starts an Object[] and describes its class, which takes the first handle. Its length comes next.
	objectArray  = "\x75\x72\x00\x13[Ljava.lang.Object;\x90\xce\x58\x9f\x10\x73\x29\x6c\x02\x00\x00\x78\x70"
	anotherArray = "\x75\x71\x00\x7e\x00\x00"
	one, two     = "\x00\x00\x00\x01", "\x00\x00\x00\x02"
)

func TestLimits(t *testing.T) {
	doubling := javaser.Magic + objectArray + one + strings.Repeat(anotherArray+two, 100) + "\x70\x70"
	for handle := 101; handle > 2; handle-- {
		doubling += "\x71\x00\x7e\x00" + string([]byte{byte(handle)})
	}
	nested := func(depth int) string {
		return javaser.Magic + objectArray + one + strings.Repeat(anotherArray+one, depth) + "\x70"
	}
	for name, c := range map[string]struct {
		stream string
		limits record.Limits
		want   error
	}{
		"doubling":      {doubling, record.Limits{}, record.ErrLimit},
		"at the depth":  {nested(1000), record.Limits{}, nil},
		"too deep":      {nested(1001), record.Limits{}, record.ErrLimit},
		"far too deep":  {nested(100_000), record.Limits{}, record.ErrLimit},
		"raised depth":  {nested(5000), record.Limits{Depth: 5000}, nil},
		"claimed count": {javaser.Magic + objectArray + "\x7f\xff\xff\xff\x70", record.Limits{}, record.ErrTruncated},
		"bad handle":    {javaser.Magic + objectArray + one + "\x71\x00\x7e\x00\x09", record.Limits{}, record.ErrCorrupt},
	} {
		if _, err := decodeStream([]byte(c.stream), c.limits); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestLongString(t *testing.T) {
	text := strings.Repeat("ab", 40_000)
	b, err := decodeStream(append(binary.BigEndian.AppendUint64([]byte(javaser.Magic+objectArray+one+"\x7c"), uint64(len(text))), text...), record.Limits{})
	if err != nil || string(b.Rows.At(0).Value.Bytes()) != text {
		t.Errorf("the string is not read back: %v", err)
	}
}

func TestEveryCutIsAnErrorAndNoFlipPanics(t *testing.T) {
	for _, version := range versions {
		whole := stored(t, version, "values")
		for r := range whole.Values {
			stream := whole.Value(r)[4:]
			for i := range min(len(stream), 2500) {
				if _, err := decodeStream(stream[:i], record.Limits{}); err == nil {
					t.Fatalf("%s: record %d decodes when cut at %d", version, r, i)
				}
				stream[i] ^= 1 << (i % 8)
				b, _ := decodeStream(stream, record.Limits{})
				for j := range b.Rows.Len() {
					javaser.AppendString(nil, b.Rows.At(j).Value)
				}
				stream[i] ^= 1 << (i % 8)
			}
		}
	}
}

func TestNothingIsAllocatedForEachRecord(t *testing.T) {
	b := stored(t, "spark4", "values")
	if allocations := testkit.AllocsPerRun(t, 20, func() { testkit.DecodeAgain(t, b) }); allocations > float64(b.Rows.Len())/2 {
		t.Errorf("%v allocations for %d records, of which only big numbers need any", allocations, b.Rows.Len())
	}
}

func BenchmarkDecode(b *testing.B) {
	batch := stored(b, "spark4", "values")
	b.SetBytes(int64(len(batch.Data)))
	for b.Loop() {
		testkit.DecodeAgain(b, batch)
	}
}
