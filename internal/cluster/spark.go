package cluster

import (
	"cmp"
	"context"
	_ "embed" // for the driver
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

//go:embed driver.py
var driver []byte

const (
	pollInterval = 10 * time.Millisecond
	// stopTimeout is how long Spark has to leave the cluster tidily.
	stopTimeout = 20 * time.Second
)

// Spark is one Spark application, which starts with its first round. Close it afterwards.
type Spark struct {
	Program string   // spark-submit; empty: that of SPARK_HOME, or else of PATH
	Options []string // for spark-submit, --master among them
	Worker  string   // the hfmt binary that tasks run
	Log     io.Writer

	dir    string
	rounds int
	stop   context.CancelFunc
	exited chan struct{}
	err    error // set before exited is closed
}

// Schedule is a [Scheduler].
func (s *Spark) Schedule(ctx context.Context, request Request) ([][]byte, error) {
	if s.dir == "" {
		if err := s.start(ctx); err != nil {
			return nil, err
		}
	}
	number := strconv.Itoa(s.rounds)
	s.rounds++
	data, err := json.Marshal(request)
	if err == nil {
		err = os.WriteFile(s.path("request.part"), data, 0o600)
	}
	if err == nil {
		err = os.Rename(s.path("request.part"), s.path("request-"+number))
	}
	if err == nil {
		data, err = s.await(s.path("reply-" + number))
	}
	var reply struct {
		Reports [][]byte
		Failure *Failure
	}
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if reply.Failure != nil {
		return nil, reply.Failure
	}
	return reply.Reports, cmp.Or(ctx.Err(), err)
}

func (s *Spark) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Spark) start(ctx context.Context) (err error) {
	program, err := s.findProgram()
	if err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "hfmt-submit-"); err != nil {
		return err
	}
	worker, err := os.ReadFile(s.Worker)
	if err == nil {
		err = errors.Join(os.WriteFile(s.path("hfmt-worker"), worker, 0o700), os.WriteFile(s.path("driver.py"), driver, 0o600), os.WriteFile(s.path("heartbeat"), nil, 0o600))
	}
	if err != nil {
		return err
	}
	ctx, s.stop = context.WithCancel(ctx)
	// The user's options come second, and so win.
	args := slices.Concat([]string{"--name", "hfmt", "--conf", "spark.log.level=WARN"}, s.Options, []string{s.path("driver.py"), s.dir})
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.Log, s.Log, stopTimeout
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.exited = make(chan struct{})
	go func() {
		defer close(s.exited)
		s.err = cmd.Wait()
	}()
	return nil
}

func (s *Spark) findProgram() (string, error) {
	program := s.Program
	if home := os.Getenv("SPARK_HOME"); program == "" && home != "" {
		program = filepath.Join(home, "bin", "spark-submit")
	}
	found, err := exec.LookPath(cmp.Or(program, "spark-submit"))
	if err != nil {
		return "", fmt.Errorf("%w; set SPARK_HOME, or name the program with --spark-submit", err)
	}
	return found, nil
}

// await returns the content of a file once the driver has made it.
func (s *Spark) await(path string) ([]byte, error) {
	for {
		if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
		select {
		case <-s.exited:
			return nil, fmt.Errorf("spark-submit ended before the job did (%w); its own messages say why", cmp.Or(s.err, errors.New("status 0")))
		case now := <-time.After(pollInterval):
			if err := os.Chtimes(s.path("heartbeat"), now, now); err != nil {
				return nil, err
			}
		}
	}
}

// Close ends the application.
func (s *Spark) Close() {
	if s.exited != nil {
		_ = os.Remove(s.path("heartbeat")) // which tells the driver to stop
		timer := time.AfterFunc(stopTimeout, s.stop)
		<-s.exited
		timer.Stop()
	}
	if s.stop != nil {
		s.stop()
	}
	if s.dir != "" {
		os.RemoveAll(s.dir)
	}
}
