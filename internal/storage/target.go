package storage

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hfmt/hfmt/record"
)

var (
	errExists   = record.Errorf(fs.ErrExist, "already exists: pass --overwrite to replace it")
	errAppeared = record.Errorf(fs.ErrExist, "something else made it while this run was writing, and is left as it is")
)

// target is a destination, and the rules for what may be replaced there.
type target struct {
	store *Store
	shown location // as the user wrote it
	at    location // absolute, clean, and past any symbolic link
	opts  OutputOptions

	old        *entry // what is there now, or nil
	fileAccess access // for new files, so that what was private stays so
}

func (t *target) prepare(ctx context.Context) error {
	t.at = t.shown.with(path.Clean(t.shown.path))
	if !t.shown.remote {
		resolved, err := realPath(t.shown.path)
		if err != nil {
			return err
		}
		t.at.path = resolved
	}
	t.at.fs.sweep(ctx, t.at.path)
	return t.inspect(ctx)
}

// inspect looks at what is at the destination, and fails unless it may be replaced.
func (t *target) inspect(ctx context.Context) error {
	t.old = nil
	old, err := t.at.fs.stat(ctx, t.at.path)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	if !t.opts.Overwrite {
		return errExists
	}
	t.old = &old
	if !old.mode.IsDir() {
		t.fileAccess = access{perm: old.mode.Perm(), owner: old.info}
		return nil
	}
	if input, ok := t.heldInput(ctx); ok {
		return record.Errorf(fs.ErrExist, "will not replace a directory that holds the input %s: write somewhere else", input)
	}
	tree, err := treeUnder(ctx, t.at)
	if err != nil {
		return err
	}
	return t.checkJobOutput(ctx, tree, t.at)
}

// reinspect is the last look before a commit, since the run may have been long.
func (t *target) reinspect(ctx context.Context) error {
	err := t.inspect(ctx)
	if errors.Is(err, errExists) {
		return errAppeared
	}
	return cmp.Or(err, context.Cause(ctx))
}

// dirAccess is the access of a new directory. Its owner must be able to move it.
func (t *target) dirAccess() access {
	if t.old == nil {
		return access{}
	}
	perm := t.old.mode & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
	if !t.old.mode.IsDir() {
		perm |= perm & 0o444 >> 2
	}
	return access{perm: perm | 0o700, owner: t.old.info}
}

// checkJobOutput fails if anything under dir is not what Hadoop, Spark or Hive leave.
func (t *target) checkJobOutput(ctx context.Context, tree dirReader, dir location) error {
	entries, err := tree.readDir(ctx, dir.path, func(name string) bool { return !isJobLitter(name) })
	if err != nil {
		return err
	}
	mapFile := isPartName(path.Base(dir.path)) && dir.path != t.at.path || isMapFile(ctx, dir, entries)
	for _, e := range entries {
		switch {
		case e.mode.IsDir() && (isPartName(e.name) || strings.Index(e.name, "=") > 0):
			if err := t.checkJobOutput(ctx, tree, dir.child(e.name)); err != nil {
				return err
			}
		case e.mode.IsRegular() && (isPartName(e.name) || mapFile && (e.name == "data" || e.name == "index" || e.name == "bloom")):
			t.narrowAccess(ctx, dir, e)
		default:
			stranger := strings.TrimPrefix(dir.child(e.name).path, join(t.at.path, ""))
			return record.Errorf(fs.ErrExist, "will not replace a directory that is not a job's output (it holds %q): "+
				"remove it yourself, or write somewhere else", stranger)
		}
	}
	return nil
}

// narrowAccess gives new files the first old part's owner, and no permission that some part lacks.
func (t *target) narrowAccess(ctx context.Context, dir location, part entry) {
	if t.fileAccess.perm == 0 && part.mode.Perm() != 0 {
		first, _ := dir.fs.stat(ctx, dir.child(part.name).path) // if it has gone, it has no owner to keep
		t.fileAccess = access{perm: part.mode.Perm(), owner: first.info}
	}
	t.fileAccess.perm &= part.mode.Perm() | 0o600
}

// isJobLitter reports whether name is what a job, or a look at its output, leaves beside the parts.
func isJobLitter(name string) bool {
	switch name {
	case successName, "_temporary", "_logs", "_metadata", "_common_metadata", ".DS_Store", "Thumbs.db":
		return true
	}
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc") ||
		strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_") ||
		strings.HasSuffix(name, folderMarker) || isStageName(name)
}

// isPartName knows part-00000, MultipleOutputs' name-r-00000 and Hive's 000000_0, with any ending.
func isPartName(name string) bool {
	if _, digits := partNumber(name); digits >= partDigits {
		return true
	}
	const number = "[0-9][0-9][0-9][0-9][0-9]"
	stem, _, _ := strings.Cut(name, ".")
	stem, _, _ = strings.Cut(stem, "_copy_")
	named, _ := path.Match("*-[mr]-"+number, stem)
	hive, _ := path.Match("0"+number+"_[0-9]", stem)
	return named || hive
}

// heldInput finds an input that is inside the old directory.
func (t *target) heldInput(ctx context.Context) (string, bool) {
	outside := map[string]bool{}
	for _, input := range t.opts.Inputs {
		at, err := t.store.locate(ctx, input.Path)
		if err != nil || at.remote != t.at.remote {
			continue
		}
		if at.remote && t.holdsRemote(ctx, at) || !at.remote && t.holdsLocal(at.path, input.Direct, outside) {
			return input.Path, true
		}
	}
	return "", false
}

// holdsRemote allows for one cluster going by several names.
func (t *target) holdsRemote(ctx context.Context, input location) bool {
	if !strings.HasPrefix(path.Clean(input.path), join(t.at.path, "")) {
		return false
	}
	if input.fs == t.at.fs {
		return true
	}
	theirs, err := input.fs.stat(ctx, t.at.path)
	return err == nil && theirs.version != "" && theirs.version == t.old.version
}

// holdsLocal looks above both the input's name and, if that is a link, its data.
func (t *target) holdsLocal(input string, direct bool, outside map[string]bool) bool {
	if input == Stdio {
		input = "/dev/stdin"
	}
	dir, _ := filepath.Split(input)
	if !outside[dir] && t.isAbove(dir+".") {
		return true
	}
	if outside[dir] = true; direct {
		return false
	}
	_, err := os.Readlink(input)
	return err == nil && t.isAbove(input)
}

func (t *target) isAbove(name string) bool {
	name, err := realPath(name)
	for last := ""; err == nil && name != last; last, name = name, filepath.Dir(name) {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, t.old.info) {
			return true
		}
	}
	return false
}

// isRelative reports whether name stays inside the directory that it is joined to.
func isRelative(name string) bool {
	return name != "." && path.Clean(name) == name && filepath.IsLocal(name)
}
