// Package cli is the hfmt command: its flags, messages and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/hfmt/hfmt/record"
)

// The exit statuses.
const (
	statusDone        = 0
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// errReported ends a command with status 1 when it has said why already.
var errReported = errors.New("reported")

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal lets the command clean up; a second ends it at once.
	a := &app{stdin: os.Stdin, stdout: newStdout(os.Stdout), stderr: os.Stderr}
	context.AfterFunc(ctx, func() {
		stop()
		a.stdout.awaitStall()
		os.Exit(statusInterrupted) // output to a stream leaves nothing to clean up
	})
	signal.Ignore(syscall.SIGPIPE)
	return a.run(ctx, os.Args[1:])
}

// Run runs one command line on the given streams and returns its exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: newStdout(stdout), stderr: stderr}
	return a.run(ctx, args)
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootCommand(args)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	a.close()
	switch {
	case err == nil || a.stdout.closed && !errors.Is(err, errReported): // a reader that leaves must not hide a verdict
		return statusDone
	case ctx.Err() != nil:
		a.say("interrupted")
		return statusInterrupted
	case errors.Is(err, errReported):
		return statusFailed
	case !a.started || errors.Is(err, record.ErrUsage):
		a.say("%v", err)
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return statusUsage
	default:
		a.report(err)
		return statusFailed
	}
}

func usageErrorf(format string, args ...any) error {
	return record.Errorf(record.ErrUsage, format, args...)
}
