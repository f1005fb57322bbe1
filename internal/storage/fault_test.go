package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// faultyDisk consults step before everything that changes the disk.
type faultyDisk struct {
	localDisk
	noExchange bool
	step       func() error
}

func (d *faultyDisk) do(change func() error) error {
	if err := d.step(); err != nil {
		return err
	}
	return change()
}

func (d *faultyDisk) begin(ctx context.Context, t *target) (stage, error) {
	return beginTree(ctx, d, t)
}

func (d *faultyDisk) mkdir(ctx context.Context, dir string, perm fs.FileMode) error {
	return d.do(func() error { return d.localDisk.mkdir(ctx, dir, perm) })
}

func (d *faultyDisk) create(ctx context.Context, path string, like access, _ bool) (w io.WriteCloser, err error) {
	err = d.do(func() (err error) { w, err = d.localDisk.create(ctx, path, like, false); return err })
	return faultyFile{w, d}, err
}

func (d *faultyDisk) hold(ctx context.Context, home string, fresh bool) (release func(), err error) {
	err = d.do(func() (err error) { release, err = d.localDisk.hold(ctx, home, fresh); return err })
	return release, err
}

func (d *faultyDisk) rename(ctx context.Context, from, to string) error {
	return d.do(func() error { return d.localDisk.rename(ctx, from, to) })
}

func (d *faultyDisk) replace(ctx context.Context, from, to string) error {
	return d.do(func() error { return d.localDisk.replace(ctx, from, to) })
}

func (d *faultyDisk) exchange(ctx context.Context, a, b string) error {
	if d.noExchange {
		return errors.ErrUnsupported
	}
	return d.do(func() error { return d.localDisk.exchange(ctx, a, b) })
}

func (d *faultyDisk) removeAll(ctx context.Context, path string) error {
	return d.do(func() error { return d.localDisk.removeAll(ctx, path) })
}

func (d *faultyDisk) sync(context.Context, string, bool) error { return d.step() }

type faultyFile struct {
	io.WriteCloser
	disk *faultyDisk
}

func (f faultyFile) Write(p []byte) (n int, err error) {
	err = f.disk.do(func() (err error) { n, err = f.WriteCloser.Write(p); return err })
	return n, err
}

func (f faultyFile) Close() error { return errors.Join(f.WriteCloser.Close(), f.disk.step()) }

// fault is one commit, going wrong at one step.
type fault struct {
	commit, step int
	noExchange   bool
}

// run calls strike at the fault's step and after it, and reports whether the commit got that far.
func (f fault) run(ctx context.Context, strike func(first bool) error) (reached bool, err error) {
	s, steps := New(Options{}), 0
	s.local = &faultyDisk{noExchange: f.noExchange, step: func() error {
		if steps++; steps > f.step {
			return strike(steps == f.step+1)
		}
		return nil
	}}
	err = save(ctx, s, "out", overwrite, commits[f.commit].write)
	return steps > f.step, err
}

// atEveryStep checks the commit rule after each fault, and that the next run succeeds.
func atEveryStep(t *testing.T, try func(*testing.T, fault) (reached bool)) {
	for i, c := range commits {
		for _, noExchange := range []bool{false, true} {
			if _, single := c.write[""]; noExchange && (len(c.before) == 0 || single && c.before["out"] != "") { // these exchange nothing
				continue
			}
			for f, reached := (fault{commit: i, noExchange: noExchange}), true; reached; f.step++ {
				reached = false
				t.Run(fmt.Sprint(c.name, f), func(t *testing.T) {
					inTree(t, c.before)
					reached = try(t, f)
					s := New(Options{})
					if len(c.before) > 0 && len(visible(onDisk(t))) == 0 && (noExchange || !canExchange()) {
						wantError(t, save(t.Context(), s, "out", OutputOptions{}, c.write), "already exists")
					}
					if got := visible(onDisk(t)); !maps.Equal(got, c.after) {
						wantTree(t, got, c.before)
					}
					must(t, save(t.Context(), s, "out", overwrite, c.write))
					wantTree(t, onDisk(t), c.after)
				})
			}
		}
	}
}

func canExchange() bool { return !errors.Is(renameExchange("no", "such"), errors.ErrUnsupported) }

func TestAnErrorAtEveryStep(t *testing.T) {
	for name, strike := range map[string]func(first bool) error{
		"full disk": func(bool) error { return syscall.ENOSPC },
		"one error": func(first bool) error {
			if first {
				return syscall.EIO
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			atEveryStep(t, func(t *testing.T, f fault) bool {
				reached, err := f.run(t.Context(), strike)
				if err == nil {
					wantTree(t, visible(onDisk(t)), commits[f.commit].after)
				} else if name == "one error" {
					wantTree(t, onDisk(t), visible(onDisk(t)))
				}
				return reached
			})
		})
	}
}

const killVariable = "HFMT_TEST_KILL_AT"

func TestMain(m *testing.M) {
	var f fault
	if _, err := fmt.Sscan(os.Getenv(killVariable), &f.commit, &f.step, &f.noExchange); err != nil {
		os.Exit(m.Run())
	}
	_, err := f.run(context.Background(), func(bool) error {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		time.Sleep(time.Minute)
		return nil
	})
	fmt.Print("survived: ", err)
}

func TestAKillAtEveryStep(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	atEveryStep(t, func(t *testing.T, f fault) bool {
		cmd := exec.CommandContext(t.Context(), self)
		cmd.Env = append(os.Environ(), fmt.Sprint(killVariable, "=", f.commit, f.step, f.noExchange))
		said, err := cmd.Output()
		if killed := err != nil && len(said) == 0; !killed && (string(said) != "survived: <nil>" || f.step == 0) {
			t.Fatalf("%s, %v", said, err)
		}
		return err != nil
	})
}

func TestAFailedCommitKeepsTheSidecar(t *testing.T) {
	before := tree{"out": "old", ".out.crc": "sums"}
	for f := (fault{commit: 2}); ; f.step++ {
		inTree(t, before)
		reached, _ := f.run(t.Context(), func(first bool) error {
			if first {
				return syscall.EIO
			}
			return nil
		})
		if got := visible(onDisk(t)); got["out"] == "old" {
			wantTree(t, got, before)
		} else {
			wantTree(t, got, tree{"out": "new"})
		}
		if !reached {
			return
		}
	}
}
