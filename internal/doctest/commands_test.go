//go:build unix

package doctest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/testbed"
)

// shell runs commands in a directory of its own, with hfmt on its PATH.
type shell struct{ bin, dir string }

func (s shell) run(t *testing.T, command string) (output string, err error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "PATH="+s.bin+":"+os.Getenv("PATH"))
	if strings.HasPrefix(command, "go ") {
		cmd.Dir = testbed.Root()
	}
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func TestCommands(t *testing.T) {
	bin := t.TempDir()
	_, err := testbed.Build(t.Context(), bin)
	must(t, err)
	for _, page := range Pages(t) {
		t.Run(filepath.Base(page.Path), func(t *testing.T) {
			t.Parallel()
			runConsoleBlocks(t, shell{bin, t.TempDir()}, page)
			runCommandsInProse(t, shell{bin, t.TempDir()}, page)
		})
	}
}

// example is a command and what it prints, on stdout and stderr together.
type example struct{ command, output string }

func examplesIn(console string) (examples []example) {
	continued := false
	for line := range strings.Lines(console) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case isCommand || len(examples) == 0:
			examples = append(examples, example{command: command})
		case continued:
			examples[len(examples)-1].command += line
		default:
			examples[len(examples)-1].output += line
		}
		continued = (isCommand || continued) && strings.HasSuffix(line, "\\\n")
	}
	return examples
}

// The blocks of one page share a directory, so a later one may use what an earlier one wrote.
func runConsoleBlocks(t *testing.T, s shell, page Page) {
	must(t, os.CopyFS(filepath.Join(s.dir, "testdata"), os.DirFS(filepath.Join(testbed.Root(), "testdata"))))
	for _, block := range page.Blocks {
		if block.Kind != "console" {
			continue
		}
		for _, e := range examplesIn(block.Text) {
			got, err := s.run(t, e.command)
			// A command that is shown to fail prints hfmt's message, or a difference.
			if strings.TrimRight(got, "\n") != strings.TrimRight(e.output, "\n") || err != nil && e.output == "" {
				t.Errorf("$ %s(%v)\ngot:\n%swant:\n%s", e.command, err, got, e.output)
			}
		}
	}
}

// proseFiles makes what the commands in sentences and tables work on.
const proseFiles = `set -e; rm -rf ./*; mkdir dir table
printf 'a\tb\n' | hfmt convert - in.seq --from kvtext
printf '1\001a\n' > table/000000_0
hfmt convert table table.parquet --columns id:bigint,name:string
`

var placeholders = strings.NewReplacer(
	"PATH...", "in.seq", "PATH", "in.seq", "SRC", "in.seq", " A B", " in.seq in.seq", "DST", "out", "DIR", "dir",
	"COMMAND", "cat", "QUERY", "'select * from t'", "NAME", "t", "CODEC", "gzip", "size N", "size 2",
	"input-format CLASS", "input-format SequenceFileInputFormat", "output-format CLASS", "output-format TextOutputFormat",
)

// runCommandsInProse runs each `hfmt ...` with real files for its placeholders. One that is only named must have help.
func runCommandsInProse(t *testing.T, s shell, page Page) {
	for _, span := range codeSpan.FindAllStringSubmatch(page.Prose, -1) {
		words := strings.Fields(span[1])
		if len(words) < 2 || words[0] != "hfmt" {
			continue
		}
		command := proseFiles + placeholders.Replace(strings.Join(words, " "))
		if len(words) == 2 || len(words) == 3 && strings.HasPrefix(words[2], "-") {
			command = placeholders.Replace(strings.Join(words, " ")) + " 1 --help" // a flag may need a value
		}
		if got, err := s.run(t, command); err != nil {
			t.Errorf("%s: %v\n%s", span[0], err, got)
		}
	}
}
