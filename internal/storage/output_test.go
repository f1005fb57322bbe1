package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

var (
	overwrite = OutputOptions{Overwrite: true}
	oldJob    = tree{"out/part-00000": "old 0", "out/part-00001": "old 1", "out/part-00002": "old 2", "out/.part-00000.crc": "", "out/_SUCCESS": ""}
	newParts  = tree{"part-00000": "new 0", "part-00001": "new 1"}
	newJob    = tree{"out/part-00000": "new 0", "out/part-00001": "new 1", "out/_SUCCESS": ""}
	newFile   = tree{"": "new"}
)

// commits are the kinds of thing that can replace one another.
var commits = []struct {
	name                 string
	before, write, after tree
}{
	{"new file", tree{}, newFile, tree{"out": "new"}},
	{"new directory", tree{}, newParts, newJob},
	{"file over file", tree{"out": "old"}, newFile, tree{"out": "new"}},
	{"directory over directory", oldJob, newParts, newJob},
	{"file over directory", oldJob, newFile, tree{"out": "new"}},
	{"directory over file", tree{"out": "old"}, newParts, newJob},
	{"MapFile over MapFiles", tree{"out/part-r-00000/data": "", "out/part-r-00000/index": ""}, tree{"part-00000/data": "d", "part-00000/index": ""},
		tree{"out/part-00000/data": "d", "out/part-00000/index": "", "out/_SUCCESS": ""}},
	{"no parts", tree{"out/day=1/part-00000-1f.c000.snappy.parquet": "", "out/000000_0": "", "out/a-r-00001.gz": ""}, tree{}, tree{"out/_SUCCESS": ""}},
}

func TestCommit(t *testing.T) {
	for _, c := range commits {
		t.Run(c.name, func(t *testing.T) {
			everywhere(t, c.before, func(t *testing.T, p place) {
				if len(c.before) > 0 {
					wantError(t, save(t.Context(), p.store, p.root+"out", OutputOptions{}, c.write), "out: already exists: pass --overwrite")
					wantTree(t, p.files(), c.before)
				}
				must(t, save(t.Context(), p.store, p.root+"out", overwrite, c.write))
				wantTree(t, p.files(), c.after)
			})
		})
	}
}

func begin(t *testing.T, p place, dst string, opts OutputOptions, files tree) *Output {
	t.Helper()
	_, single := files[""]
	opts.Directory = !single
	out, err := p.store.Begin(t.Context(), p.root+dst, opts)
	must(t, err)
	t.Cleanup(out.Abort)
	must(t, fill(out, files))
	return out
}

func TestNothingShowsWithoutACommit(t *testing.T) {
	everywhere(t, oldJob, func(t *testing.T, p place) {
		for _, dst := range []string{"out/", "missing/parents/out"} {
			out := begin(t, p, dst, overwrite, newParts)
			w, err := out.Create("part-00002")
			must(t, err)
			wantTree(t, visible(p.files()), oldJob)
			wantError(t, out.Commit(), "still being written")
			if _, err := w.Write([]byte("late")); err == nil {
				t.Error("a write after the end succeeded")
			}
			begin(t, p, dst, overwrite, newParts).Abort()
			wantTree(t, p.files(), oldJob)
		}
	})
}

func TestACancelledRunDoesNotCommit(t *testing.T) {
	everywhere(t, oldJob, func(t *testing.T, p place) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		out, err := p.store.Begin(ctx, p.root+"out", OutputOptions{Directory: true, Overwrite: true})
		must(t, err)
		must(t, fill(out, newParts))
		cancel()
		if err := out.Commit(); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantTree(t, p.files(), oldJob)
	})
}

func TestOfTwoRunsTheFirstToCommitWins(t *testing.T) {
	for _, c := range commits[:2] {
		everywhere(t, nil, func(t *testing.T, p place) {
			first := begin(t, p, "out", OutputOptions{}, c.write)
			second := begin(t, p, "out", OutputOptions{}, tree{"": "second"})
			must(t, first.Commit())
			wantError(t, second.Commit(), "something else made it")
			wantTree(t, p.files(), c.after)
		})
	}
}

func TestOnlyAJobsOutputIsReplaced(t *testing.T) {
	for _, stranger := range []string{"notes.txt", ".git/HEAD", "_notes", "part-list.txt", "day=1/notes.txt", "part-00007/notes.txt", "data"} {
		before := maps.Clone(oldJob)
		before["out/"+stranger] = "precious"
		everywhere(t, before, func(t *testing.T, p place) {
			wantError(t, save(t.Context(), p.store, p.root+"out", overwrite, newParts), "not a job's output")
			wantError(t, save(t.Context(), p.store, p.root+"out", overwrite, newFile), "not a job's output")
			wantTree(t, p.files(), before)
		})
	}
}

func TestWhatArrivesDuringTheRunIsNotWiped(t *testing.T) {
	everywhere(t, oldJob, func(t *testing.T, p place) {
		out := begin(t, p, "out", overwrite, newParts)
		must(t, save(t.Context(), p.store, p.root+"out/notes.txt", OutputOptions{}, newFile))
		wantError(t, out.Commit(), `it holds "notes.txt"`)
	})
}

func TestTheInputIsNotWiped(t *testing.T) {
	everywhere(t, oldJob, func(t *testing.T, p place) {
		input := File{Path: strings.Replace(p.root, "s3:", "s3a:", 1) + "out/part-00001"}
		opts := OutputOptions{Overwrite: true, Inputs: []File{input}}
		wantError(t, save(t.Context(), p.store, p.root+"./out/", opts, newParts), "holds the input")
		must(t, save(t.Context(), p.store, p.root+"out/part-00001", opts, newFile)) // one file may replace itself
	})
}

func TestNamesStayInside(t *testing.T) {
	inTree(t, nil)
	out := begin(t, place{store: New(Options{})}, "out", OutputOptions{}, newParts)
	for _, name := range []string{"", ".", "../x", "/x", "a/../../x", "a//b", "part-00000"} {
		if _, err := out.Create(name); err == nil {
			t.Errorf("created %q", name)
		}
	}
}

func TestManyPartsAtOnceAndOddNames(t *testing.T) {
	everywhere(t, tree{"a.lzo.index": "stale"}, func(t *testing.T, p place) {
		dst := "new/" + strings.Repeat("n", 250)
		out, want := begin(t, p, dst, OutputOptions{NoSuccess: true}, nil), tree{"a.lzo": ""}
		var group errgroup.Group
		for i := range 3 * syncedSingly {
			name := fmt.Sprintf("sub %d/é+%%%d", i%3, i)
			want[dst+"/"+name] = name
			group.Go(func() error { return fill(out, tree{name: name}) })
		}
		must(t, errors.Join(group.Wait(), out.Commit()))
		out.Abort()
		empty, err := p.store.Begin(t.Context(), p.root+"a.lzo", OutputOptions{})
		must(t, err)
		must(t, empty.Commit())
		wantTree(t, p.files(), want)
	})
}

func viaJSON[T any](t *testing.T, in T) (out T) {
	t.Helper()
	text, err := json.Marshal(in)
	must(t, errors.Join(err, json.Unmarshal(text, &out)))
	return out
}

func attempt(t *testing.T, shared Shared, name string, files tree) []Part {
	t.Helper()
	store := New(Options{})
	defer store.Close()
	a, err := store.Join(t.Context(), viaJSON(t, shared), name)
	must(t, err)
	must(t, fill(a, files))
	parts, err := a.Finish()
	must(t, err)
	return viaJSON(t, parts)
}

func TestOneAttemptIsAdoptedForEachPart(t *testing.T) {
	everywhere(t, oldJob, func(t *testing.T, p place) {
		out := begin(t, p, "out", overwrite, nil)
		shared, err := out.Share()
		must(t, err)
		attempt(t, shared, "0.0", tree{"part-00000": "lost"})
		must(t, out.Adopt(attempt(t, shared, "0.1", tree{"part-00000": "new 0"})...))
		must(t, out.Adopt(attempt(t, shared, "1.0", tree{"part-00001": "new 1"})...))
		attempt(t, shared, "1.1", tree{"part-00001": "speculative"})
		wantTree(t, visible(p.files()), oldJob)
		must(t, out.Commit())
		if _, err := p.store.Join(t.Context(), shared, "late"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("joining after the commit: %v", err)
		}
		wantTree(t, p.files(), newJob)
	})
}

func TestAdoptingTwiceRulesOutTheCommit(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, p place) {
		out := begin(t, p, "out", overwrite, nil)
		shared, err := out.Share()
		must(t, err)
		must(t, out.Adopt(attempt(t, shared, "a", newParts)...))
		wantError(t, out.Adopt(attempt(t, shared, "b", newParts)...), "written twice")
		wantError(t, out.Commit(), "written twice")
		wantTree(t, p.files(), nil)
	})
}

func TestAnAttemptCanWriteTheOneFile(t *testing.T) {
	everywhere(t, nil, func(t *testing.T, p place) {
		out, err := p.store.Begin(t.Context(), p.root+"out", OutputOptions{})
		must(t, err)
		shared, err := out.Share()
		must(t, err)
		must(t, errors.Join(out.Adopt(attempt(t, shared, "a", newFile)...), out.Commit()))
		wantTree(t, p.files(), tree{"out": "new"})
	})
}
