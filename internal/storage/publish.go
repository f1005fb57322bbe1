package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/hfmt/hfmt/internal/crc"
)

func (s *treeStage) publish(ctx context.Context, parts []*Part) error {
	if err := s.complete(ctx, parts); err != nil {
		return err
	}
	if err := s.target.reinspect(ctx); err != nil {
		return err
	}
	ctx, cancel := withGrace(ctx) // a swap that has begun should end
	defer cancel()
	restore, err := s.hideCompanions(ctx)
	if err == nil {
		err = s.swap(ctx)
	}
	if err != nil {
		restore()
		return err
	}
	for _, dir := range append(s.made, s.target.at.path) {
		if err := s.system.sync(ctx, parent(dir), false); err != nil {
			return fmt.Errorf("written, but perhaps not yet on the disk: %w", err)
		}
	}
	return nil
}

// complete gathers the parts that other processes wrote, adds _SUCCESS, and waits for the disk.
func (s *treeStage) complete(ctx context.Context, parts []*Part) error {
	for _, part := range parts {
		if err := s.adopt(ctx, part); err != nil {
			return err
		}
	}
	opts := s.target.opts
	if !opts.Directory {
		return nil
	}
	if !opts.NoSuccess {
		if err := closed(s.create(ctx, &Part{Name: successName})); err != nil {
			return err
		}
	}
	if err := s.system.grant(ctx, s.root, s.target.dirAccess()); err != nil {
		return err
	}
	return s.system.sync(ctx, s.root, s.created.Load() > syncedSingly || len(s.dirs) > 0)
}

func (s *treeStage) adopt(ctx context.Context, part *Part) error {
	from := strings.TrimSuffix(join(s.dir, attemptsName+"/"+part.Attempt+"/"+part.Name), "/")
	to, err := s.place(ctx, part.Name)
	if err == nil {
		err = s.system.rename(ctx, from, to)
	}
	if err != nil {
		return fmt.Errorf("taking %q from attempt %s: %w", part.Name, part.Attempt, err)
	}
	return nil
}

// companions returns the files beside a destination that describe its old contents.
func (t *target) companions() []string {
	var names []string
	for _, dst := range []string{t.at.path, strings.TrimRight(t.shown.path, "/")} {
		if !t.at.remote {
			names = append(names, crc.Sidecar(dst))
		}
		if strings.HasSuffix(dst+".index", lzoIndex) {
			names = append(names, dst+".index")
		}
	}
	return names
}

// hideCompanions runs before the swap: old data without its sidecar is whole, but new data with it is not.
func (s *treeStage) hideCompanions(ctx context.Context) (restore func(), err error) {
	hidden := map[string]string{}
	restore = func() {
		for name, place := range hidden {
			_ = s.system.rename(ctx, place, name)
		}
	}
	for i, name := range s.target.companions() {
		if e, err := s.system.stat(ctx, name); err != nil || !e.mode.IsRegular() {
			continue
		}
		place := join(s.dir, fmt.Sprint("companion", i))
		if s.system.rename(ctx, name, place) == nil {
			hidden[name] = place
		} else if err := s.system.remove(ctx, name); err != nil { // beside a link, it may be on another disk
			return restore, err
		}
	}
	return restore, nil
}

// swap puts the new contents in place. If it fails with the old ones moved aside, discard puts them back.
func (s *treeStage) swap(ctx context.Context) error {
	dst, old := s.target.at.path, s.target.old
	if old != nil {
		if !old.mode.IsDir() && !s.target.opts.Directory {
			return s.system.replace(ctx, s.root, dst)
		}
		if err := s.system.exchange(ctx, s.root, dst); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		if err := s.system.rename(ctx, dst, join(s.dir, oldName)); err != nil {
			return err
		}
	}
	err := s.system.rename(ctx, s.root, dst)
	if errors.Is(err, fs.ErrExist) {
		return errAppeared
	}
	return err
}
