// Command release writes what an archive holds beside the program: shell
// completions, man pages and third-party notices. It runs in the project's top directory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hfmt/hfmt/internal/cli"
)

func main() {
	version := flag.String("version", "(devel)", "the version that the man pages name")
	seconds := flag.Int64("time", time.Now().Unix(), "their date, in seconds since 1970")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: release [-version V] [-time SECONDS] DIR")
		os.Exit(2)
	}
	dir := flag.Arg(0)
	err := errors.Join(
		writeCompletions(filepath.Join(dir, "completions")),
		writeManPages(filepath.Join(dir, "man"), *version, time.Unix(*seconds, 0).UTC()),
		writeNotices(context.Background(), filepath.Join(dir, "THIRD-PARTY-NOTICES.txt")),
	)
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func writeCompletions(dir string) error {
	root := cli.Root()
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(dir, "hfmt.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "_hfmt")),
		root.GenFishCompletionFile(filepath.Join(dir, "hfmt.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, "hfmt.ps1")),
	)
}
