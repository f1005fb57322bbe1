package pickle_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/hfmt/hfmt/pickle"
)

// PySpark saved [("quince", 3), ("fig", 12), ("plum", 7)] in four parts.
func Example() {
	r, err := pickle.Open("../testdata/pickle/fruit", nil)
	if err != nil {
		log.Fatal(err)
	}
	type stock struct {
		Fruit string
		Count int
	}
	for s, err := range pickle.Elements[stock](r) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(s.Fruit, s.Count)
	}
	if err := r.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// quince 3
	// fig 12
	// plum 7
}

// sc.pickleFile(path) loads this file as [("fig", {"ripe": True})].
func ExampleCreate() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	w, err := pickle.Create(filepath.Join(dir, "part-00000"), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.WritePair("fig", map[string]bool{"ripe": true}), w.Close())
	// Output: <nil> <nil>
}

func ExampleUnmarshal() {
	data, err := pickle.Marshal(types.Tuple{"fig", []int{1, 2}})
	if err != nil {
		log.Fatal(err)
	}
	var v any
	if err := pickle.Unmarshal(data, &v); err != nil {
		log.Fatal(err)
	}
	pair := v.(*types.Tuple)
	fmt.Println(pair.Get(0), *pair.Get(1).(*types.List))
	// Output: fig [1 2]
}
