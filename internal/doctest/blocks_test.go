package doctest

import (
	"errors"
	"fmt"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/writable"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checker knows what holds each kind of block true.
type checker struct {
	scripts  map[string]bool
	examples []string // the code of those in snippets_test.go that go test runs
}

func newChecker(t *testing.T) checker {
	t.Helper()
	c, files := checker{scripts: map[string]bool{}}, token.NewFileSet()
	for name := range Scripts {
		c.scripts[Script(t, name)] = true
	}
	source, err := os.ReadFile("snippets_test.go")
	must(t, err)
	file, err := parser.ParseFile(files, "", source, parser.ParseComments)
	must(t, err)
	for _, e := range doc.Examples(file) {
		if e.Output != "" {
			c.examples = append(c.examples, unindented(string(source[files.Position(e.Code.Pos()).Offset:files.Position(e.Code.End()).Offset])))
		}
	}
	return c
}

func unindented(code string) string { return "\n" + strings.ReplaceAll(code, "\t", "") }

func (c checker) check(b Block) error {
	switch b.Kind {
	case "console": // TestCommands runs it
		if !strings.HasPrefix(b.Text, "$ ") {
			return errors.New("it does not start with a command")
		}
	case "sh":
		if !c.scripts[b.Text] {
			return errors.New("no test runs it: make it a console block, or add it to Scripts")
		}
	case "go":
		for _, example := range c.examples {
			if strings.Contains(example, unindented(b.Text)) {
				return nil
			}
		}
		return errors.New("it is in no runnable example of snippets_test.go")
	case "layout":
		_, err := writable.Lookup("com.example.Custom", b.Text)
		return err
	case "diagram":
	default:
		return fmt.Errorf("no test knows blocks of the kind %q", b.Kind)
	}
	return nil
}

func TestEveryBlockIsCovered(t *testing.T) {
	c := newChecker(t)
	for _, page := range Pages(t) {
		for _, block := range page.Blocks {
			if err := c.check(block); err != nil {
				t.Errorf("%s: %v:\n%s", filepath.Base(page.Path), err, block.Text)
			}
		}
	}
}

func TestANewBlockIsNotCovered(t *testing.T) {
	c := newChecker(t)
	for _, text := range []string{
		"```sh\nhfmt submit\n```", "```go\nx := 1\n```", "```\nhfmt cat\n```", "- a list\n  ~~~bash\n  ls\n  ~~~", "```console\nls\n```", "```layout\na:\n```",
	} {
		if blocks := parse("", text).Blocks; len(blocks) != 1 || c.check(blocks[0]) == nil {
			t.Errorf("%q passed, as %q", text, blocks)
		}
	}
}

var (
	codeSpan     = regexp.MustCompile("`([^`]*)`")
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range Pages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.Prose, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page.Path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(page.Path), err)
			}
		}
	}
}
