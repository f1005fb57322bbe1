package job

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/hfmt/hfmt/internal/format"
	"github.com/hfmt/hfmt/internal/input"
	"github.com/hfmt/hfmt/internal/storage"
)

// FileFacts is what one file's header says.
type FileFacts struct {
	Path, Format string
	Size         int64 // -1 for a pipe
	Facts        []format.Fact
}

// Summary describes one file, or the parts of one directory.
type Summary struct {
	Path      string
	Directory bool
	Size      int64
	Files     []FileFacts
	Faults    []error // of the files whose headers could not be read
	// Typical holds the first part's facts, with the counts among them summed over all parts.
	Typical  FileFacts
	Warnings []string
}

// Describe reads the header of every input.
func (j *Job) Describe(ctx context.Context) iter.Seq2[int, Summary] {
	return func(yield func(int, Summary) bool) {
		files := j.Plan.Files
		for i, path := range j.Plan.Empty {
			if !yield(i, Summary{Path: path, Directory: true, Warnings: j.inspectDirectory(ctx, path)}) {
				return
			}
		}
		for i := len(j.Plan.Empty); len(files) > 0 && ctx.Err() == nil; i++ {
			n := 1
			for files[0].Root != files[0].Path && n < len(files) && files[n].Root == files[0].Root {
				n++
			}
			if !yield(i, j.summarize(ctx, files[:n])) {
				return
			}
			files = files[n:]
		}
	}
}

func (j *Job) summarize(ctx context.Context, files []*input.File) Summary {
	s := Summary{Path: files[0].Root, Directory: files[0].Root != files[0].Path}
	for _, f := range files {
		s.Size += f.Size
		found, header, err := f.Describe(ctx)
		if err != nil {
			s.Faults = append(s.Faults, err)
			continue
		}
		facts := FileFacts{Path: f.Path, Format: found.Name, Size: f.Size}
		if header != nil {
			facts.Facts = header.Facts
		}
		s.Files = append(s.Files, facts)
	}
	s.compareParts()
	if s.Directory {
		s.Warnings = append(j.inspectDirectory(ctx, s.Path), s.Warnings...)
	}
	return s
}

// compareParts sets Typical, and warns of parts that differ from it. A fact of type int64 is a count.
func (s *Summary) compareParts() {
	if len(s.Files) == 0 {
		return
	}
	first := max(0, slices.IndexFunc(s.Files, func(f FileFacts) bool { return f.Size != 0 }))
	s.Typical = s.Files[first]
	s.Typical.Facts = slices.Clone(s.Typical.Facts)
	var subjects []string
	differing := map[string][]string{}
	differs := func(subject string, f FileFacts, value any) {
		if differing[subject] == nil {
			subjects = append(subjects, subject)
		}
		differing[subject] = append(differing[subject], fmt.Sprintf("%s has %v", s.relative(f.Path), value))
	}
	for _, f := range s.Files[first+1:] {
		if f.Size != 0 && f.Format != s.Typical.Format {
			differs("format", f, f.Format)
			continue
		}
		for i, fact := range f.Facts[:min(len(f.Facts), len(s.Typical.Facts))] {
			typical := &s.Typical.Facts[i]
			count, isCount := fact.Value.(int64)
			if total, ok := typical.Value.(int64); ok && isCount {
				typical.Value = total + count
			} else if !reflect.DeepEqual(fact, *typical) {
				differs(strings.ReplaceAll(fact.Name, "_", " "), f, fact.Value)
			}
		}
	}
	for _, subject := range subjects {
		s.Warnings = append(s.Warnings, fmt.Sprintf("parts disagree on the %s: %s", subject, someOf(differing[subject])))
	}
}

func (s *Summary) relative(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(path, s.Path), `/\`)
}

// inspectDirectory looks among the hidden files too for signs of a job that did not finish.
func (j *Job) inspectDirectory(ctx context.Context, dir string) (warnings []string) {
	all, err := j.store.List(ctx, dir, storage.ListOptions{Hidden: true})
	if err != nil {
		return []string{fmt.Sprintf("its hidden files cannot be listed: %v", err)}
	}
	var leftovers []string
	succeeded, isMapFile := false, false
	for _, f := range all {
		name := strings.ReplaceAll((&Summary{Path: dir}).relative(f.Path), `\`, "/")
		if before, _, found := strings.Cut(name, "_temporary/"); found {
			name = before + "_temporary"
		}
		succeeded = succeeded || name == "_SUCCESS" || strings.HasSuffix(name, "/_SUCCESS")
		isMapFile = isMapFile || name == "index"
		if isLeftover(name) && !slices.Contains(leftovers[max(0, len(leftovers)-1):], name) {
			leftovers = append(leftovers, name)
		}
	}
	if !succeeded && !isMapFile {
		warnings = append(warnings, "there is no _SUCCESS, so a job that wrote this may not have finished")
	}
	if len(leftovers) > 0 {
		warnings = append(warnings, "leftovers of unfinished work: "+someOf(leftovers))
	}
	return warnings
}

func isLeftover(name string) bool {
	for _, mark := range []string{".spark-staging-", ".hive-staging", ".inprogress", ".hfmt-"} {
		if strings.Contains(name, mark) {
			return true
		}
	}
	return strings.HasSuffix(name, "_temporary") || strings.HasSuffix(name, ".tmp") || strings.HasSuffix(name, "._COPYING_")
}

func someOf(items []string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
