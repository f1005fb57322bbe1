package dataset_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hfmt/hfmt/dataset"
	"github.com/hfmt/hfmt/record"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

// saved returns the text that d is saved as.
func saved[T any](t *testing.T, d dataset.Dataset[T], format string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.txt")
	check(t, d.Save(t.Context(), format, path, nil))
	return readFile(t, path)
}

func roundTrip[T any](t *testing.T, values []T, formats ...string) {
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "out")
			check(t, dataset.Parallelize(values, 3).Save(t.Context(), format, dir, nil))
			equal(t, collect(t, dataset.Read[T](format, dir, nil)), values)
		})
	}
}

func TestGoValuesSurviveEachFormat(t *testing.T) {
	type place struct{ Town string }
	type order struct {
		ID     int32
		Note   *string `hfmt:"note"`
		Items  []string
		Prices map[string]float64
		Ship   place
		Photo  []byte
	}
	orders := []order{
		{1, new("é\n"), []string{"a", ""}, map[string]float64{"a": 1.5}, place{"Oban"}, []byte{0, 255}},
		{2, nil, []string{}, map[string]float64{}, place{}, []byte{}},
	}
	roundTrip(t, orders, "jsonl", "parquet", "avro", "pickle", "pytext")
	roundTrip(t, []place{{"Oban"}}, "sequencefile", "csv")
	roundTrip(t, []pair{{"a", 1}, {"b", 1 << 40}}, "jsonl", "parquet", "avro", "pickle", "pytext", "scalatext", "kvtext", "csv", "tsv", "sequencefile")
	roundTrip(t, []dataset.Pair[int, pair]{{1, pair{"a", 2}}}, "jsonl", "pickle", "pytext", "parquet", "avro")
	roundTrip(t, [][2]int{{1, 2}}, "pickle", "pytext", "jsonl")
	roundTrip(t, []time.Time{time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC)}, "jsonl", "pickle")
	roundTrip(t, []string{"one", "", "three"}, "text", "jsonl", "sequencefile", "pickle", "parquet", "avro", "csv")
	roundTrip(t, []any{int64(1), "a", dataset.Pair[any, any]{"k", []any{true, nil}}}, "jsonl", "pickle")
}

func TestFilesThatHadoopAndSparkWrote(t *testing.T) {
	equal(t, collect(t, dataset.SequenceFile[string, int]("../testdata/fruit.seq", nil))[:2], []pair{{"apple", 3}, {"banana", 12}})
	equal(t, collect(t, dataset.PickleFile[pair]("../testdata/pickle/fruit", nil)), []pair{{"quince", 3}, {"fig", 12}, {"plum", 7}})
	equal(t, collect(t, dataset.ObjectFile[int]("../testdata/objectfile/spark4/longs", nil)), slices.Collect(upTo(13))[1:])
	type stock struct {
		Fruit string
		Count int
	}
	equal(t, collect(t, dataset.PickleFile[stock]("../testdata/pickle/fruit", nil))[1], stock{"fig", 12})
	type row struct {
		Key   string
		Value int
	}
	equal(t, collect(t, dataset.Read[row]("", "../testdata/fruit.seq", nil))[0], row{"apple", 3})
}

func TestWholeFiles(t *testing.T) {
	path := writeFile(t, "a.txt", "one\ntwo")
	url := "file:/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	equal(t, collect(t, dataset.WholeTextFiles(path, nil)), []dataset.Pair[string, string]{{url, "one\ntwo"}})
	equal(t, collect(t, dataset.BinaryFiles(path, nil)), []dataset.Pair[string, []byte]{{url, []byte("one\ntwo")}})
}

type point struct{ X, Y int32 }

func (*point) WritableClass() string           { return "Fixtures$Point" }
func (p *point) ReadFields(in *writable.Input) { p.X, p.Y = in.Int32(), in.Int32() }

func (p *point) WriteFields(out *writable.Output) {
	out.Int32(p.X)
	out.Int32(p.Y)
}

func classesOf(t *testing.T, path string) []string {
	r, err := sequencefile.Open(path)
	check(t, err)
	check(t, r.Close())
	return []string{strings.TrimPrefix(r.Header().KeyClass, "org.apache.hadoop.io."), strings.TrimPrefix(r.Header().ValueClass, "org.apache.hadoop.io.")}
}

func TestOwnWritablesPassThroughAShuffle(t *testing.T) {
	points := dataset.SequenceFile[string, point]("../testdata/sequencefile/points.seq", nil)
	path := filepath.Join(t.TempDir(), "out.seq")
	check(t, dataset.SortByKey(points, &dataset.SortOptions{Descending: true}).Save(t.Context(), "", path, nil))
	equal(t, classesOf(t, path), []string{"Text", "Fixtures$Point"})
	equal(t, collect(t, dataset.SequenceFile[string, point](path, nil)), []dataset.Pair[string, point]{{"p2", point{2, -20}}, {"p1", point{1, -10}}})
}

func TestTheGoTypeDeclaresTheSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.seq")
	check(t, dataset.SequenceFile[string, int64]("../testdata/fruit.seq", nil).Save(t.Context(), "", path, nil))
	equal(t, classesOf(t, path), []string{"Text", "LongWritable"})
	like := &dataset.SaveOptions{Like: "../testdata/fruit.seq", Overwrite: true}
	check(t, dataset.Parallelize([]pair{{"a", 1}}, 1).Save(t.Context(), "", path, like))
	equal(t, classesOf(t, path), []string{"Text", "IntWritable"})

	type staff struct {
		Name string `hfmt:"name"`
		Age  *int   `hfmt:"age"`
	}
	equal(t, saved(t, dataset.Parallelize([]staff{}, 1), "csv"), "name,age\n")
	rows := dataset.Read[staff]("text", writeFile(t, "staff.txt", "ann 31\r\nbo \\N\r\n"), &dataset.ReadOptions{Separator: " "})
	equal(t, collect(t, rows), []staff{{"ann", new(31)}, {"bo", nil}})
	wider := dataset.Read[staff]("csv", writeFile(t, "staff.csv", "Age,team,Name\n31,x,ann\n"), nil)
	equal(t, saved(t, wider, "jsonl"), `{"name":"ann","age":31}`+"\n")
}

func TestOpenTypesAreFoundFromAllTheElements(t *testing.T) {
	widening := dataset.Map(numbers(3000, 1), func(n int) (any, error) { return n << (n / 2999 * 40), nil })
	path := filepath.Join(t.TempDir(), "out.seq")
	check(t, widening.Save(t.Context(), "", path, nil))
	equal(t, classesOf(t, path), []string{"NullWritable", "LongWritable"})
	equal(t, collect(t, dataset.Read[int]("", path, nil))[2998:], []int{2998, 2999 << 40})
}

func TestNothingIsDroppedInBinding(t *testing.T) {
	for name, err := range map[string]error{
		"a key":       countError(t, dataset.Read[int]("", "../testdata/fruit.seq", nil)),
		"high bits":   countError(t, dataset.SequenceFile[string, int8]("../testdata/fruit.seq", nil)),
		"no pair":     countError(t, dataset.Read[dataset.Pair[string, string]]("text", "testdata/poem.txt", nil)),
		"a null":      countError(t, dataset.Read[string]("jsonl", writeFile(t, "a.jsonl", "null\n"), nil)),
		"a lone line": dataset.Parallelize([]string{"a\nb"}, 1).SaveAsTextFile(t.Context(), filepath.Join(t.TempDir(), "out"), nil),
	} {
		if !errors.Is(err, record.ErrLossy) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPairsAndGroupsInsideValuesAreWrittenAsSparkWritesThem(t *testing.T) {
	left, right := dataset.Parallelize([]pair{{"a", 1}, {"a", 2}, {"b", 3}}, 1), dataset.Parallelize([]pair{{"a", 4}, {"c", 5}}, 1)
	equal(t, saved(t, dataset.Join(left, right, nil), "pytext"), "('a', (1, 4))\n('a', (2, 4))\n")
	equal(t, saved(t, dataset.LeftOuterJoin(left, right, nil), "pytext"), "('a', (1, 4))\n('a', (2, 4))\n('b', (3, None))\n")
	equal(t, saved(t, dataset.RightOuterJoin(left, right, nil), "pytext"), "('a', (1, 4))\n('a', (2, 4))\n('c', (None, 5))\n")
	equal(t, saved(t, dataset.GroupByKey(left, nil), "pytext"), "('a', [1, 2])\n('b', [3])\n")
}

func TestAMapFileIsSortedForLookup(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	check(t, dataset.Parallelize([]pair{{"c", 1}, {"b", 2}, {"a", 3}, {"d", 4}}, 2).Save(t.Context(), "mapfile", dir, nil))
	equal(t, partitionsOf(t, dataset.SequenceFile[string, int](dir, nil)), hashed([]pair{{"a", 3}, {"b", 2}, {"c", 1}, {"d", 4}}, 2))
}

func TestSplitsArePartitionsButDoNotChangeAShuffle(t *testing.T) {
	lines := dataset.TextFile("testdata/poem.txt", &dataset.ReadOptions{SplitSize: 30})
	equal(t, partitionsOf(t, lines), [][]string{{"the tide comes in", "the tide goes out"}, {"gulls wait", "the tide comes in"}, nil})
	cached, release := dataset.Cache(lines)
	defer release()
	equal(t, len(partitionsOf(t, dataset.CountByValue(cached, nil))), 1)
}

func TestAPipeCanBeUsedTwice(t *testing.T) {
	file, err := os.Open("testdata/poem.txt")
	check(t, err)
	defer func(stdin *os.File) { os.Stdin, _ = stdin, file.Close() }(os.Stdin)
	os.Stdin = file
	lines, want := dataset.TextFile("-", nil), collect(t, dataset.TextFile("testdata/poem.txt", nil))
	equal(t, collect(t, dataset.Union(lines, lines)), slices.Concat(want, want))
}
