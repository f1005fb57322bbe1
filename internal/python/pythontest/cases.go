// Package pythontest gives tests the values that CPython pickled and printed for testdata/pickle.
package pythontest

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// Case is one value. What Python cannot be the judge of is empty.
type Case struct {
	Python    int    // 2 or 3
	Group     string // as testdata/generate/python_values.py has them
	Pickles   [][]byte
	JSON      string
	Repr, Str string
}

// Cases returns the values of Python 2 and then those of Python 3.
func Cases(t testing.TB) (cases []Case) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, version := range []int{2, 3} {
		file, err := os.Open(filepath.Join(testbed.Root(), "testdata", "pickle", fmt.Sprintf("python%d.jsonl.gz", version)))
		check(err)
		lines, err := gzip.NewReader(file)
		check(err)
		for decoder := json.NewDecoder(lines); decoder.More(); {
			c := Case{Python: version}
			check(decoder.Decode(&c))
			cases = append(cases, c)
		}
		check(file.Close())
	}
	return cases
}
