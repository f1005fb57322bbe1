package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/job"
	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/transform"
)

// unreliable schedules as Spark may: it runs tasks twice, in any order, and mixes up the blocks.
type unreliable struct {
	random       *rand.Rand
	inputs, sent [][][]byte // frames, by task
	attempts     int
}

func (u *unreliable) schedule(ctx context.Context, request Request) ([][]byte, error) {
	if request.Advance {
		u.inputs = u.sent
	} else if request.Assignments != nil {
		u.inputs = slices.Collect(slices.Chunk(request.Assignments, 1))
	}
	u.sent = make([][][]byte, request.Receivers)
	reports := make([][]byte, len(u.inputs))
	for _, task := range u.random.Perm(len(u.inputs)) {
		var outputs []*bytes.Buffer
		for range 1 + u.random.IntN(2) {
			stdout, err := u.attempt(ctx, task, request.Round)
			if err != nil {
				return nil, FailureOf(err)
			}
			outputs = append(outputs, stdout)
		}
		for stdout := outputs[u.random.IntN(len(outputs))]; reports[task] == nil; {
			address, data, err := readFrame(stdout, nil)
			switch {
			case err != nil:
				return nil, err
			case address == toReport:
				reports[task] = data
			default:
				u.sent[address] = slices.Insert(u.sent[address], u.random.IntN(len(u.sent[address])+1), data)
			}
		}
	}
	return reports, nil
}

func (u *unreliable) attempt(ctx context.Context, task int, round []byte) (*bytes.Buffer, error) {
	var stdin, stdout bytes.Buffer
	for _, frame := range append([][]byte{round}, u.inputs[task]...) {
		_ = writeFrame(&stdin, 0, frame)
	}
	_ = writeFrame(&stdin, toEnd, nil)
	open, closer := io.Pipe()
	defer func() { _ = closer.Close() }()
	u.attempts++
	return &stdout, Task{Index: task, Attempt: fmt.Sprint(u.attempts), Cores: 2}.Run(ctx, io.MultiReader(&stdin, open), &stdout)
}

func writeInputs(t *testing.T) string {
	t.Helper()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	files := map[string]string{
		"pairs/c.jsonl": `{"key":-1099511627776,"value":{"n":1,"late":"x"}}` + "\n",
		"pairs/d.jsonl": "",
		"mixed/a.csv":   "a\n1\n",
		"mixed/b.csv":   "a,b\n2,3\n",
		"broken.jsonl":  strings.Repeat("1\n", 1000) + "{\n",
	}
	for _, name := range []string{"pairs/a.jsonl", "pairs/b.jsonl"} {
		for range 100 {
			files[name] += fmt.Sprintf(`{"key":%d,"value":{"n":%d}}`+"\n", random.IntN(40)-20, random.IntN(9))
		}
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// convert runs spec here or, given a scheduler, as tasks.
func convert(t *testing.T, spec job.Spec, stdout io.Writer, schedule Scheduler) error {
	t.Helper()
	store := storage.New(storage.Options{})
	defer store.Close()
	j, err := job.Open(t.Context(), store, spec)
	if err != nil {
		return err
	}
	defer j.Close()
	if schedule == nil {
		return j.Convert(t.Context(), stdout)
	}
	return Convert(t.Context(), j, Options{}, schedule)
}

// listing returns each part's name and records.
func listing(t *testing.T, dir string) (names []string, parts []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if paths == nil {
		paths, _ = filepath.Glob(filepath.Join(dir, "*"))
	}
	for _, path := range paths {
		var records strings.Builder
		spec := job.Spec{Inputs: []string{path}, Output: storage.Stdio}
		spec.Write.Format = "jsonl"
		if err := convert(t, spec, &records, nil); err != nil {
			t.Fatal(err)
		}
		names, parts = append(names, filepath.Base(path)), append(parts, records.String())
	}
	return names, parts
}

func TestTasksGiveTheLocalResult(t *testing.T) {
	inputs := writeInputs(t)
	for i, c := range []struct {
		in, out, to, steps, partitioner string
		partitions                      int
		ranges                          bool // the parts are cut by a sample, so only their sum is the same
	}{
		{in: "pairs", to: "parquet"},
		{in: "pairs", to: "sequencefile"},
		{in: "pairs", out: "one.avro"},
		{in: "mixed", to: "parquet"},
		{in: "pairs", steps: "where=key>0", partitions: 7},
		{in: "pairs", steps: "where=key>99", partitions: 2, to: "sequencefile"},
		{in: "pairs", partitions: 5, partitioner: "spark"},
		{in: "pairs", steps: "value=value.n reduce-by-key=sum"},
		{in: "pairs", steps: "value=value.n reduce-by-key=max", partitions: 3, to: "mapfile"},
		{in: "pairs", steps: "map=value.n reduce=sum"},
		{in: "pairs", steps: "where=false reduce=count"},
		{in: "pairs", steps: "map=key count-by-value sort-by=value desc", out: "one.jsonl"},
		{in: "pairs", steps: "distinct", partitions: 4, partitioner: "pyspark"},
		{in: "pairs", steps: "sort-by-key", partitions: 3, ranges: true},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			spec := job.Spec{Inputs: []string{filepath.Join(inputs, c.in)}, Running: transform.Options{Partitions: c.partitions, Partitioner: c.partitioner}}
			spec.Read.SplitSize, spec.Write.Format = 1000, c.to
			for step := range strings.FieldsSeq(c.steps) {
				op, arg, _ := strings.Cut(step, "=")
				spec.Steps = append(spec.Steps, transform.Step{Op: op, Arg: arg})
			}
			var names, parts [2][]string
			for side, schedule := range []Scheduler{nil, (&unreliable{random: rand.New(rand.NewPCG(2, uint64(i)))}).schedule} {
				dir := t.TempDir()
				if spec.Output = filepath.Join(dir, c.out); c.out == "" {
					spec.Output = filepath.Join(dir, "out")
				}
				if err := convert(t, spec, nil, schedule); err != nil {
					t.Fatal(err)
				}
				if names[side], parts[side] = listing(t, dir); c.ranges {
					if slices.Contains(parts[side][1:], "") {
						t.Errorf("an empty range among %q", parts[side])
					}
					parts[side] = []string{strings.Join(parts[side], "")}
				}
			}
			if len(names[0]) == 0 || !slices.Equal(names[0], names[1]) || !slices.Equal(parts[0], parts[1]) {
				t.Errorf("here: %q\n%q\nas tasks: %q\n%q", names[0], parts[0], names[1], parts[1])
			}
		})
	}
}

func TestABadRecordIsLocatedAndNothingIsCommitted(t *testing.T) {
	dir := t.TempDir()
	spec := job.Spec{Inputs: []string{filepath.Join(writeInputs(t), "broken.jsonl")}, Output: filepath.Join(dir, "out")}
	spec.Read.SplitSize, spec.Write.Format = 500, "text"
	err := convert(t, spec, nil, (&unreliable{random: rand.New(rand.NewPCG(3, 3))}).schedule)
	if err == nil || !strings.Contains(err.Error(), "broken.jsonl: byte 2000: ") || strings.Contains(err.Error(), ": record ") {
		t.Errorf("got %v; want the offset, and no number that was counted within a split", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
