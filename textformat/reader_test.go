package textformat

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hfmt/hfmt/record"
)

// readAll returns each line as "offset:text".
func readAll(t *testing.T, r *Reader) []string {
	t.Helper()
	var lines []string
	for line, err := range r.All() {
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%d:%s", line.Offset, line.Text))
	}
	return lines
}

func readBySplits(t *testing.T, text string, size int, opts ReaderOptions) []string {
	t.Helper()
	var lines []string
	for start := 0; start < len(text); start += size {
		split := NewSplitReader(strings.NewReader(text), int64(start), int64(min(start+size, len(text))), opts)
		lines = append(lines, readAll(t, split)...)
	}
	return lines
}

// checkLines reads text whole, a byte at a time, and by splits of the given sizes.
func checkLines(t *testing.T, text, delimiter string, want []string, sizes ...int) {
	t.Helper()
	opts := ReaderOptions{Delimiter: delimiter}
	check := func(how string, got []string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Fatalf("%.60q with delimiter %q, %s:\n got %.40q\nwant %.40q", text, delimiter, how, got, want)
		}
	}
	check("whole", readAll(t, NewReader(iotest.DataErrReader(strings.NewReader(text)), opts)))
	if len(text) < 1000 {
		check("by bytes", readAll(t, NewReader(iotest.OneByteReader(strings.NewReader(text)), opts)))
	}
	if opts.Splittable() {
		for _, size := range sizes {
			check(fmt.Sprint("by splits of ", size), readBySplits(t, text, size, opts))
		}
	}
}

func TestLinesAsHadoopReadsThem(t *testing.T) {
	for _, c := range []struct {
		text, delimiter string
		want            []string
	}{
		{"", "", nil},
		{"a\nb\r\nc\rd\r\r\n\ne", "", []string{"0:a", "2:b", "5:c", "7:d", "9:", "11:", "12:e"}},
		{"a\n\n", "", []string{"0:a", "2:"}},
		{"\ufeffa\n\ufeffb\n", "", []string{"0:a", "5:\ufeffb"}},
		{"\ufeff", "", nil},
		{"\ufeff\n", "", []string{"0:"}},
		{"a\r\nb\n", "\n", []string{"0:a\r", "3:b"}},
		{"1aaab2", "aab", []string{"0:1a", "5:2"}},
		{"x;;;y;;", ";;", []string{"0:x", "3:;y"}},
	} {
		checkLines(t, c.text, c.delimiter, c.want, 1, 2, 3, 4, 5, 100)
	}
}

func TestSplitOwnsTheLineAtItsEnd(t *testing.T) {
	const text = "ab\ncd\r\nef\n"
	for cut, want := range []int{1: 1, 1, 2, 2, 2, 2, 3, 3, 3} {
		if got := readAll(t, NewSplitReader(strings.NewReader(text), 0, int64(cut), ReaderOptions{})); len(got) != want {
			t.Errorf("the split up to %d has %q, want %d lines", cut, got, want)
		}
	}
}

func TestOverlappingDelimiterIsNotSplit(t *testing.T) {
	_, err := NewSplitReader(strings.NewReader("a\n\n\nb"), 2, 4, ReaderOptions{Delimiter: "\n\n"}).Next()
	if !errors.Is(err, record.ErrUsage) {
		t.Errorf("got %v", err)
	}
}

// plainLines is the definition of lines, with no regard for speed.
func plainLines(text, delimiter string) []string {
	ends := []string{delimiter}
	if delimiter == "" {
		ends = []string{"\r\n", "\r", "\n"}
	}
	var lines []string
	start := 0
	for at := 0; at < len(text); at++ {
		for _, end := range ends {
			if strings.HasPrefix(text[at:], end) {
				lines = append(lines, fmt.Sprintf("%d:%s", start, text[start:at]))
				start = at + len(end)
				at = start - 1
				break
			}
		}
	}
	if start < len(text) {
		lines = append(lines, fmt.Sprintf("%d:%s", start, text[start:]))
	}
	return lines
}

func TestRandomTextAtAnySplitSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		text := make([]byte, random.IntN(40))
		for i := range text {
			text[i] = "aab\r\n"[random.IntN(5)]
		}
		delimiter := []string{"", "", "b", "ab", "aab", "aa", "aba", "\r\n"}[random.IntN(8)]
		checkLines(t, string(text), delimiter, plainLines(string(text), delimiter), 1, 2, 3, 7, 20)
	}
}

func TestTerminatorsAcrossReads(t *testing.T) {
	for _, delimiter := range []string{"", "<\r\n>"} {
		for _, edge := range []int{4 * leastRead, record.BatchSize} {
			for size := edge - 3; size <= edge-1; size++ {
				text := strings.Repeat("x", size) + "<\r\n>y\r"
				want := []string{"0:" + text[:size], fmt.Sprint(size+4, ":y\r")}
				if delimiter == "" {
					want = []string{"0:" + text[:size+1], fmt.Sprint(size+3, ":>y")}
				}
				checkLines(t, text, delimiter, want, 100_000, len(text))
			}
		}
	}
}

// endless is a file of one line that counts the bytes asked of it.
type endless struct{ size, read int64 }

func (e *endless) ReadAt(p []byte, at int64) (int, error) {
	n := int(max(0, min(int64(len(p)), e.size-at)))
	clear(p[:n])
	if e.read += int64(n); n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func TestLongLineIsReadInLinearTime(t *testing.T) {
	const splitSize = 1 << 20
	file := &endless{size: 3 * longLine}
	var b record.Batch
	var sizes []int
	for start := int64(0); start < file.size; start += splitSize {
		for r := NewSplitReader(file, start, start+splitSize, ReaderOptions{}); r.ReadBatch(&b) == nil; {
			sizes = append(sizes, len(b.Value(0)))
		}
	}
	if !slices.Equal(sizes, []int{int(file.size)}) || file.read > 4*file.size {
		t.Errorf("lines of %v bytes, from reading %d", sizes, file.read)
	}
}

func TestLineLimit(t *testing.T) {
	opts := ReaderOptions{Limits: record.Limits{RecordSize: 3}}
	r := NewReader(strings.NewReader("abc\r\nabcd\n"), opts)
	if line, err := r.Next(); err != nil || string(line.Text) != "abc" {
		t.Fatal(line, err)
	}
	_, err := r.Next()
	if located, ok := errors.AsType[*record.Error](err); !ok || located.Offset != 5 || !errors.Is(err, record.ErrLimit) {
		t.Errorf("got %v", err)
	}

	var b record.Batch
	opts.Limits.RecordSize = 8 * longLine
	err = NewSplitReader(&endless{size: 1 << 40}, 0, 1, opts).ReadBatch(&b)
	if !errors.Is(err, record.ErrLimit) || cap(b.Data) > 3*longLine {
		t.Errorf("got %v, holding %d bytes", err, cap(b.Data))
	}
}

func TestFaultFollowsWholeLinesOnly(t *testing.T) {
	r := NewReader(io.MultiReader(strings.NewReader("a\nhalf"), iotest.ErrReader(io.ErrUnexpectedEOF)), ReaderOptions{})
	if line, err := r.Next(); err != nil || string(line.Text) != "a" {
		t.Fatal(line, err)
	}
	for range 2 {
		if line, err := r.Next(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal(line, err)
		}
	}
}

func TestLinesOfAPipeAreNotHeldBack(t *testing.T) {
	in, out := io.Pipe()
	go fmt.Fprint(out, "first\nsec")
	if line, err := NewReader(in, ReaderOptions{}).Next(); err != nil || string(line.Text) != "first" {
		t.Fatal(line, err)
	}
}

func TestSkipBlankAndUnfinished(t *testing.T) {
	opts := ReaderOptions{Skip: Line.IsBlank, Unfinished: func(line Line, _ bool) bool { return strings.HasSuffix(string(line.Text), `\`) }}
	got := readAll(t, NewReader(iotest.OneByteReader(strings.NewReader("\ufeff \t\na\\\r\nb\n\nc\\\n")), opts))
	if want := []string{"6:a\\\r\nb", "13:c\\\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// repeated is a file of one line over and over, and then an ending.
type repeated struct {
	line, ending string
	count        int64
}

func (r repeated) ReadAt(p []byte, offset int64) (n int, err error) {
	size := r.count * int64(len(r.line))
	for n < len(p) && offset+int64(n) < size {
		n += copy(p[n:], r.line[(offset+int64(n))%int64(len(r.line)):])
	}
	more, err := strings.NewReader(r.ending).ReadAt(p[n:], max(0, offset+int64(n)-size))
	if n += more; n == len(p) {
		err = nil
	}
	return n, err
}

func TestJoinedLinesAreMeasuredFirst(t *testing.T) {
	line := strings.Repeat("x", 998) + "\r\n"
	opts := ReaderOptions{
		Limits:     record.Limits{RecordSize: 8 * longLine},
		Unfinished: func(l Line, _ bool) bool { return string(l.Text) != "end" },
	}
	var b record.Batch
	err := NewSplitReader(repeated{line, "", 1 << 30}, 0, 1<<40, opts).ReadBatch(&b)
	if !errors.Is(err, record.ErrLimit) || !strings.Contains(err.Error(), "quote") || cap(b.Data) > 3*longLine {
		t.Errorf("got %v, holding %d bytes", err, cap(b.Data))
	}
	err = NewSplitReader(repeated{line, "end\nend\n", 40_000}, 0, 1<<40, opts).ReadBatch(&b)
	if err != nil || len(b.Values) != 2 || len(b.Value(0)) != 40_000*len(line)+len("end") {
		t.Errorf("got %v, and the lines %v", err, b.Values)
	}
}
