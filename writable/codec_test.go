package writable_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testkit"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/writable"
)

// everything uses each method of Input and Output.
type everything struct {
	Bool      bool
	Byte      int8
	Short     int16
	Int       int32
	Long      int64
	Varying   int64
	Float     float32
	Double    float64
	Text, UTF string
	Bytes     []byte
	Counted   []byte
}

func (*everything) WritableClass() string { return "com.example.Everything" }

func (e *everything) WriteFields(out *writable.Output) {
	out.Bool(e.Bool)
	out.Int8(e.Byte)
	out.Int16(e.Short)
	out.Int32(e.Int)
	out.Int64(e.Long)
	out.VInt(e.Varying)
	out.Float32(e.Float)
	out.Float64(e.Double)
	out.Text(e.Text)
	out.UTF(e.UTF)
	out.Bytes(e.Bytes)
	out.Int32(int32(len(e.Counted)))
	out.Raw(e.Counted)
}

func (e *everything) ReadFields(in *writable.Input) {
	in.Fail(nil)
	*e = everything{
		in.Bool(), in.Int8(), in.Int16(), in.Int32(), in.Int64(), in.VInt(), in.Float32(), in.Float64(),
		in.Text(), in.UTF(), in.Bytes(), in.Raw(in.Count()),
	}
}

func mustCodec[T any](t *testing.T, c *writable.Class) *writable.Codec[T] {
	t.Helper()
	codec, err := writable.NewCodec[T](c, record.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return codec
}

func testCodec[T any](t *testing.T, c *writable.Class, value T, wantClass, data string) {
	t.Helper()
	codec := mustCodec[T](t, c)
	got, err := codec.Append([]byte{}, value)
	wantBytes(t, wantClass, got, spell(t, data))
	back, backErr := codec.Decode(got)
	if err := errors.Join(err, backErr); err != nil || !reflect.DeepEqual(back, value) || strings.TrimPrefix(codec.Class().Name(), hadoopIO) != wantClass {
		t.Errorf("%v as %s came back as %v: %v", value, codec.Class().Name(), back, err)
	}
}

func TestCodecs(t *testing.T) {
	testCodec(t, nil, "é", "Text", `02"é"`)
	testCodec(t, utf8Class, "é", "UTF8", `u"é"`)
	testCodec(t, nil, []byte{1}, "BytesWritable", "00000001 01")
	testCodec(t, textClass, []byte("a"), "Text", `01"a"`)
	testCodec(t, mustLookup(t, "a.B", ""), []byte{1}, "a.B", "01")
	testCodec(t, nil, int32(1), "IntWritable", "00000001")
	testCodec(t, nil, 1, "LongWritable", "0000000000000001")
	testCodec(t, vintClass, 128, "VIntWritable", "8f80")
	testCodec(t, nil, float32(1.5), "FloatWritable", "3fc00000")
	testCodec(t, nil, true, "BooleanWritable", "01")
	testCodec(t, nil, struct{}{}, "NullWritable", "")
	testCodec(t, nil, map[string]int32{"a": 1}, "MapWritable", "00 00000001 8c 0161 85 00000001")
	testCodec(t, mustLookup(t, "a.B", "id:vint, tags:list<text>"), struct {
		ID   int
		Tags []string
	}{7, []string{"x"}}, "a.B", `07 00000001 01"x"`)
	testCodec(t, nil, everything{true, -1, 2, 3, 4, 128, 1.5, 1.5, "a", "\x00", []byte{5}, []byte{6}}, "com.example.Everything",
		`01 ff 0002 00000003 0000000000000004 8f80 3fc00000 3ff8000000000000 01"a" 0002c080 0000000105 0000000106`)
}

func TestCodecErrors(t *testing.T) {
	_, err := writable.NewCodec[everything](textClass, record.Limits{})
	wantError(t, err, record.ErrUsage, "com.example.Everything")
	_, err = writable.NewCodec[[]string](nil, record.Limits{})
	wantError(t, err, record.ErrLossy, "list")
	_, err = mustCodec[int8](t, intClass).Decode(spell(t, "00000100"))
	wantError(t, err, record.ErrLossy, "256")
	_, err = mustCodec[everything](t, nil).Decode(spell(t, "01 ff 00"))
	wantError(t, err, record.ErrCorrupt, "at offset 2: runs short")
}

func TestACodecAllocatesOnlyStrings(t *testing.T) {
	number, text, content := mustCodec[int](t, intClass), mustCodec[string](t, nil), mustCodec[[]byte](t, nil)
	buf, word := make([]byte, 0, 64), []byte("quince")
	allocations := testkit.AllocsPerRun(t, 100, func() {
		buf, _ = number.Append(buf[:0], 70000)
		n, _ := number.Decode(buf)
		buf, _ = content.Append(buf[:0], word)
		b, _ := content.Decode(buf)
		buf, _ = text.Append(buf[:0], "quince")
		if s, _ := text.Decode(buf); n != 70000 || len(b) != len(s) {
			t.Fatal(n, b, s)
		}
	})
	if allocations > 1 {
		t.Errorf("%v allocations", allocations)
	}
}
