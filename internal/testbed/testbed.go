// Package testbed runs real Hadoop and Spark, as scripts/testbed installs them,
// for the compatibility suite, the fixture generators and the benchmark.
package testbed

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Root returns the project's top directory.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Script runs scripts/testbed with the given arguments, such as "start", "hdfs".
func Script(ctx context.Context, args ...string) (string, error) {
	return Output(exec.CommandContext(ctx, filepath.Join(Root(), "scripts", "testbed"), args...))
}

// Setup installs Spark if need be, and puts the test bed's variables in this process's environment.
func Setup(ctx context.Context) error {
	if _, err := Script(ctx, "install", "spark"); err != nil {
		return err
	}
	script := filepath.Join(Root(), "scripts", "testbed")
	env, err := Output(exec.CommandContext(ctx, "bash", "-c", `eval "$("$0" env)" && env -0`, script))
	if err != nil {
		return err
	}
	os.Clearenv()
	for setting := range strings.SplitSeq(strings.TrimSuffix(env, "\x00"), "\x00") {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// Java returns a command that runs a class or a source file with Spark's and Hadoop's jars.
func Java(ctx context.Context, args ...string) *exec.Cmd {
	args = append([]string{"-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-cp", filepath.Join(os.Getenv("SPARK_JARS"), "*")}, args...)
	return exec.CommandContext(ctx, filepath.Join(os.Getenv("JAVA_HOME"), "bin", "java"), args...)
}

// Python returns a command that runs the Python that has PySpark, pyarrow and NumPy.
func Python(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, os.Getenv("SPARK_PYTHON"), append([]string{"-B"}, args...)...)
}

// Output runs cmd and returns its stdout. An error holds the end of its stderr.
func Output(cmd *exec.Cmd) (string, error) {
	const shown = 4000
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes()[max(0, stderr.Len()-shown):])
	}
	return stdout.String(), nil
}

// Build compiles the hfmt command into dir and returns its path.
func Build(ctx context.Context, dir string) (string, error) {
	binary := filepath.Join(dir, "hfmt")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/hfmt")
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	_, err := Output(cmd)
	return binary, err
}
