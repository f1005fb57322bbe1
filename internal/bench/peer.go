package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hfmt/hfmt/internal/testbed"
)

// peer is what hfmt is measured against.
type peer struct {
	name string
	// run returns the best time. A job with no output gives the digest of the records that it read.
	run func(ctx context.Context, b *bench, in, out string) (time.Duration, digest, error)
}

func source(name string) string {
	return filepath.Join(testbed.Root(), "internal", "bench", "peers", name)
}

func jdkTool(name string) string { return filepath.Join(os.Getenv("JAVA_HOME"), "bin", name) }

func (b *bench) classes() string { return filepath.Join(b.outputs, "classes") }

func (b *bench) compilePeers(ctx context.Context) error {
	sources, err := filepath.Glob(source("*.java"))
	if err != nil {
		return err
	}
	args := append([]string{"-proc:none", "-nowarn", "-d", b.classes(), "-cp", filepath.Join(os.Getenv("SPARK_JARS"), "*")}, sources...)
	_, err = testbed.Output(exec.CommandContext(ctx, jdkTool("javac"), args...))
	return err
}

func (b *bench) java(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"-Xmx6g", "-XX:+UseParallelGC", "-cp", b.classes() + ":" + filepath.Join(os.Getenv("SPARK_JARS"), "*")}
	for _, opened := range words("java.lang java.lang.invoke java.util java.nio sun.nio.ch") {
		options = append(options, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	return testbed.Java(ctx, append(append(options, "Peer"), args...)...)
}

// selfTimed runs a peer that prints its best time in nanoseconds, and a digest.
func selfTimed(cmd *exec.Cmd) (time.Duration, digest, error) {
	printed, err := testbed.Output(cmd)
	if err != nil {
		return 0, 0, err
	}
	var best time.Duration
	var read digest
	_, err = fmt.Sscan(printed, &best, &read)
	return best, read, err
}

func warmJVM(name, job string, args []string) peer {
	return peer{name, func(ctx context.Context, b *bench, in, out string) (time.Duration, digest, error) {
		return selfTimed(b.java(ctx, append([]string{job, in, out}, args...)...))
	}}
}

func hadoop(job string, args ...string) peer {
	if strings.HasSuffix(job, "avro") {
		return warmJVM("Avro", job, args)
	}
	return warmJVM("Hadoop", job, args)
}

func sparkJVM(job string, args ...string) peer { return warmJVM("Spark", job, args) }

func pySpark(job string) peer {
	return peer{"PySpark", func(ctx context.Context, _ *bench, in, out string) (time.Duration, digest, error) {
		return selfTimed(testbed.Python(ctx, source("peer.py"), job, in, out))
	}}
}

// fsShell returns a "hadoop fs" command.
func fsShell(ctx context.Context, args ...string) *exec.Cmd {
	classPath := source("") + ":" + filepath.Join(os.Getenv("SPARK_JARS"), "*")
	return testbed.Java(ctx, append([]string{"-cp", classPath, "org.apache.hadoop.fs.FsShell"}, args...)...)
}

var fsText = peer{"fs -text", func(ctx context.Context, _ *bench, in, out string) (time.Duration, digest, error) {
	best, err := timeProcess(out, false, func() *exec.Cmd { return fsShell(ctx, "-text", in) })
	return best.wall, 0, err
}}

var emptyProgram = peer{"empty Go program", func(ctx context.Context, b *bench, _, out string) (time.Duration, digest, error) {
	program := filepath.Join(b.outputs, "empty")
	if err := os.WriteFile(program+".go", []byte("package main\n\nfunc main() {}\n"), 0o644); err != nil {
		return 0, 0, err
	}
	if _, err := testbed.Output(exec.CommandContext(ctx, "go", "build", "-o", program, program+".go")); err != nil {
		return 0, 0, err
	}
	best, err := timeProcess(out, false, func() *exec.Cmd { return exec.CommandContext(ctx, program) })
	return best.wall, notCompared, err
}}

var textExtensions = map[string]string{
	"deflate": ".deflate", "gzip": ".gz", "bzip2": ".bz2", "snappy": ".snappy", "lz4": ".lz4", "zstd": ".zst", "lzo": ".lzo_deflate",
}

// make returns the path of an input, which a peer writes if it is not there yet.
func (b *bench) make(ctx context.Context, in input) (string, error) {
	records := strconv.Itoa(max(1, int(float64(in.records)*b.scale)))
	path := filepath.Join(b.inputs, in.shape+"-"+records+"-"+in.form)
	if mode, codec, _ := strings.Cut(in.form, "-"); mode == "text" {
		path += ".txt" + textExtensions[codec]
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	partial := filepath.Join(b.inputs, "partial")
	if err := os.RemoveAll(partial); err != nil {
		return "", err
	}
	cmd := b.java(ctx, "make", in.shape, records, in.form, partial)
	switch in.form {
	case "pickle":
		cmd = testbed.Python(ctx, source("peer.py"), "make", in.shape, records, in.form, partial)
	case "json", "csv", "parquet", "avro":
		pairs, err := b.make(ctx, in.as("none"))
		if err != nil {
			return "", err
		}
		if cmd = b.java(ctx, "table", pairs, partial, "sequencefile", in.form); in.form == "avro" {
			cmd = b.java(ctx, "to-avro", pairs, partial)
		}
	}
	if _, err := testbed.Output(cmd); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}
