package doctest

import (
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// publicPackages returns the documentation of each package that another module can import.
func publicPackages(t *testing.T) (packages []*doc.Package) {
	t.Helper()
	must(t, filepath.WalkDir(testbed.Root(), func(dir string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return err
		}
		if name := d.Name(); name == "internal" || name == "testdata" || strings.HasPrefix(name, ".") && dir != testbed.Root() {
			return fs.SkipDir
		}
		if p, err := build.ImportDir(dir, 0); err == nil && !p.IsCommand() && len(p.GoFiles) > 0 {
			packages = append(packages, readPackage(t, p))
		}
		return nil
	}))
	return packages
}

func readPackage(t *testing.T, p *build.Package) *doc.Package {
	t.Helper()
	var files []*ast.File
	positions := token.NewFileSet()
	for _, name := range slices.Concat(p.GoFiles, p.TestGoFiles, p.XTestGoFiles) {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.ParseComments)
		must(t, err)
		files = append(files, file)
	}
	documented, err := doc.NewFromFiles(positions, files, p.Dir)
	must(t, err)
	return documented
}

// contents is a package's names, methods among them, and all its examples.
type contents struct {
	names, undocumented []string
	examples            []*doc.Example
}

func contentsOf(p *doc.Package) (c contents) {
	c.examples = p.Examples
	c.add(p.Funcs, p.Consts, p.Vars)
	for _, t := range p.Types {
		c.note(t.Name, t.Doc, t.Examples)
		c.add(slices.Concat(t.Funcs, t.Methods), t.Consts, t.Vars)
	}
	return c
}

func (c *contents) add(funcs []*doc.Func, consts, vars []*doc.Value) {
	for _, f := range funcs {
		c.note(strings.TrimSpace(f.Recv+" "+f.Name), f.Doc, f.Examples)
	}
	for _, group := range slices.Concat(consts, vars) {
		for _, spec := range group.Decl.Specs {
			v := spec.(*ast.ValueSpec)
			c.note(v.Names[0].Name, group.Doc+v.Doc.Text()+v.Comment.Text(), nil)
		}
	}
}

func (c *contents) note(name, comment string, examples []*doc.Example) {
	if c.names, c.examples = append(c.names, name), append(c.examples, examples...); comment == "" {
		c.undocumented = append(c.undocumented, name)
	}
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	var checked []string
	for _, p := range publicPackages(t) {
		c := contentsOf(p)
		if len(c.names) == 0 {
			continue
		}
		if checked = append(checked, p.Name); p.Doc == "" {
			t.Errorf("package %s has no doc comment", p.Name)
		}
		if len(c.undocumented) > 0 {
			t.Errorf("package %s has no doc comment for %s", p.Name, strings.Join(c.undocumented, ", "))
		}
		if !slices.ContainsFunc(c.examples, func(e *doc.Example) bool { return e.Output != "" }) {
			t.Errorf("package %s has no example with an output, which go test would run", p.Name)
		}
	}
	if !slices.Contains(checked, "sequencefile") || !slices.Contains(checked, "query") {
		t.Errorf("found only the packages %q", checked)
	}
}
