// Package doctest reads the README and the manual, so that tests can run all that they show.
// Its own tests run what needs no server, and check the public packages' documentation.
package doctest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// Page is the README or a page of the manual.
type Page struct {
	Path   string
	Prose  string // all but the blocks
	Blocks []Block
}

// Block is a fenced block.
type Block struct {
	Kind string // the word after the opening fence
	Text string
}

// Scripts names each sh block by a text that only it has. TestManual, in the compatibility suite, runs them.
var Scripts = map[string]string{
	"install":   "go install ./cmd/hfmt",
	"submit":    "hfmt submit",
	"kerberos":  "kinit",
	"testbed":   "scripts/testbed start",
	"fuzz":      "scripts/fuzz",
	"benchmark": "go run ./internal/bench",
	"release":   "goreleaser release",
}

// Pages reads every page.
func Pages(t testing.TB) (pages []Page) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testbed.Root(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(paths, filepath.Join(testbed.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parse(path, string(text)))
	}
	return pages
}

func parse(path, text string) Page {
	page, inBlock := Page{Path: path}, false
	for line := range strings.Lines(text) {
		switch bare := strings.TrimSpace(line); {
		case strings.HasPrefix(bare, "```"), strings.HasPrefix(bare, "~~~"):
			if inBlock = !inBlock; inBlock {
				page.Blocks = append(page.Blocks, Block{Kind: bare[3:]})
			}
		case inBlock:
			page.Blocks[len(page.Blocks)-1].Text += line
		default:
			page.Prose += line
		}
	}
	return page
}

// Script returns the sh block that [Scripts] has under a name.
func Script(t testing.TB, name string) string {
	t.Helper()
	var found []string
	for _, page := range Pages(t) {
		for _, block := range page.Blocks {
			if block.Kind == "sh" && strings.Contains(block.Text, Scripts[name]) {
				found = append(found, block.Text)
			}
		}
	}
	if len(found) != 1 {
		t.Fatalf("%d sh blocks have %q, want 1", len(found), Scripts[name])
	}
	return found[0]
}
