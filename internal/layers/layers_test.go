package layers

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// layers go from the bottom up. A package that is not named takes the place of the lowest one that imports it.
var layers = [][]string{
	{"record"},
	{"codec", "internal/javaser"},
	{"writable"},
	{"sequencefile", "textformat"},
	{"pickle"},
	{"internal/engine", "internal/storage", "internal/parquet", "internal/avro"},
	{"internal/format", "internal/shuffle", "internal/expression"},
	{"internal/input", "internal/output", "internal/transform"},
	{"internal/job", "internal/sql"},
	{"dataset"},
	{"dataset/query"},
	{"internal/cli"},
	{"cmd/hfmt"},
}

// reach adds all that a package of the project imports, directly or through others of the
// project, each with an importer. It reads the sources itself, so that go test's cache sees a change.
func reach(t *testing.T, name string, found map[string]string) map[string]string {
	t.Helper()
	anySystem := build.Default
	anySystem.UseAllFiles = true
	p, err := anySystem.ImportDir(filepath.Join(testbed.Root(), name), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range p.Imports {
		if path, own := strings.CutPrefix(path, "github.com/hfmt/hfmt/"); found[path] == "" {
			if found[path] = name; own {
				reach(t, path, found)
			}
		}
	}
	return found
}

// wantOnly checks that a package reaches no module but those whose paths start as given.
func wantOnly(t *testing.T, name string, modules ...string) {
	t.Helper()
	for path, importer := range reach(t, name, map[string]string{}) {
		host, _, _ := strings.Cut(path, "/")
		if strings.Contains(host, ".") && !slices.ContainsFunc(modules, func(m string) bool { return strings.HasPrefix(path, m) }) {
			t.Errorf("%s links %s, through %s", name, path, importer)
		}
	}
}

func TestImportsGoDown(t *testing.T) {
	for i, layer := range layers {
		for _, name := range layer {
			imports := reach(t, name, map[string]string{})
			for _, other := range slices.Concat(layers[i:]...) {
				if importer := imports[other]; importer != "" {
					t.Errorf("%s reaches %s, which is not below it, through %s", name, other, importer)
				}
			}
		}
	}
}

func TestTheFormatPackagesLinkOnlyCompression(t *testing.T) {
	wantOnly(t, "record")
	compression := []string{"github.com/klauspost/compress", "github.com/golang/snappy", "github.com/pierrec/lz4", "github.com/cespare/xxhash"}
	for _, name := range []string{"codec", "writable", "sequencefile", "textformat"} {
		wantOnly(t, name, compression...)
	}
	wantOnly(t, "pickle", append(compression, "github.com/nlpodyssey/gopickle/types", "golang.org/x/text")...)
}

func TestDatasetsLinkNoSQLOrCommandLine(t *testing.T) {
	for path, importer := range reach(t, "dataset", map[string]string{}) {
		if strings.Contains(path, "sqlite") || strings.Contains(path, "spf13") {
			t.Errorf("dataset links %s, through %s", path, importer)
		}
	}
}
