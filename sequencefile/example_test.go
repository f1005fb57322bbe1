package sequencefile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hfmt/hfmt/codec"
	"github.com/hfmt/hfmt/sequencefile"
	"github.com/hfmt/hfmt/writable"
)

func Example() {
	r, err := sequencefile.Open("../testdata/fruit.seq")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close() //nolint:errcheck // it is only read
	for name, count := range sequencefile.Pairs[string, int32](r) {
		fmt.Println(name, count)
	}
	fmt.Println(r.Err())
	// Output:
	// apple 3
	// banana 12
	// cherry 250
	// damson 40
	// quince 7
	// <nil>
}

// Point matches a Java class whose write method writes two ints.
type Point struct{ X, Y int32 }

func (*Point) WritableClass() string { return "Fixtures$Point" }

func (p *Point) ReadFields(in *writable.Input) { p.X, p.Y = in.Int32(), in.Int32() }

func (p *Point) WriteFields(out *writable.Output) {
	out.Int32(p.X)
	out.Int32(p.Y)
}

func ExamplePairs_customWritable() {
	r, err := sequencefile.Open("../testdata/sequencefile/points.seq")
	if err != nil {
		log.Fatal(err)
	}
	for name, point := range sequencefile.Pairs[string, Point](r) {
		fmt.Println(name, point)
	}
	fmt.Println(r.Err(), r.Close())
	// Output:
	// p1 {1 -10}
	// p2 {2 -20}
	// <nil> <nil>
}

func ExampleCreate() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)

	w, err := sequencefile.Create[string, int64](filepath.Join(dir, "stock.seq"), &sequencefile.WriterOptions{Codec: codec.Snappy})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Write("quince", 7), w.Close())
	// Output: <nil> <nil>
}

func ExampleGet() {
	m, err := sequencefile.OpenMap("../testdata/sequencefile/mapfile-block")
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close() //nolint:errcheck // it is only read
	fmt.Println(sequencefile.Get[int](m, 84))
	// Output: [42] <nil>
}

func ExampleFile_Split() {
	f, err := sequencefile.OpenFile("../testdata/sequencefile/none.seq", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close() //nolint:errcheck // it is only read
	half := f.Size() / 2
	for _, split := range []*sequencefile.Reader{f.Split(0, half), f.Split(half, f.Size())} {
		var keys []int
		for key := range sequencefile.Pairs[int, string](split) {
			keys = append(keys, key)
		}
		fmt.Println(keys, split.Err())
	}
	// Output:
	// [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19] <nil>
	// [20 21 22 23 24 25 26 27 28 29] <nil>
}
