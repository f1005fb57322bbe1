//go:build unix

package doctest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	relativeLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// pages returns the text of each page by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testbed.Root(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(testbed.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// example is a command and what it prints, on stdout and stderr together.
type example struct{ command, output string }

func examplesIn(page string) (examples []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		continued := false
		for line := range strings.Lines(block[1]) {
			command, isCommand := strings.CutPrefix(line, "$ ")
			switch {
			case isCommand:
				examples = append(examples, example{command: command})
			case continued:
				examples[len(examples)-1].command += line
			default:
				examples[len(examples)-1].output += line
			}
			continued = (isCommand || continued) && strings.HasSuffix(line, "\\\n")
		}
	}
	return examples
}

// The commands of one page share a directory, so a later one may use what an earlier one wrote.
func TestExamplesPrintWhatIsShown(t *testing.T) {
	bin := t.TempDir()
	if _, err := testbed.Build(t.Context(), bin); err != nil {
		t.Fatal(err)
	}
	for path, page := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(testbed.Root(), "testdata"))); err != nil {
				t.Fatal(err)
			}
			for _, e := range examplesIn(page) {
				cmd := exec.CommandContext(t.Context(), "bash", "-c", e.command)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
				if strings.HasPrefix(e.command, "go ") {
					cmd.Dir = testbed.Root()
				}
				got, err := cmd.CombinedOutput()
				// A command that is shown to fail prints hfmt's message, or a difference.
				if strings.TrimRight(string(got), "\n") != strings.TrimRight(e.output, "\n") || err != nil && e.output == "" {
					t.Errorf("$ %s(%v)\ngot:\n%swant:\n%s", e.command, err, got, e.output)
				}
			}
		})
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, page := range pages(t) {
		for _, link := range relativeLink.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
