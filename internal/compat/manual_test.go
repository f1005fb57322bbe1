//go:build compat

package compat

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hfmt/hfmt/internal/doctest"
	"github.com/hfmt/hfmt/internal/testbed"
)

// TestManual runs the sh blocks of the README and the manual.
func TestManual(t *testing.T) {
	tests := map[string]func(*testing.T, script){
		"install": testInstalling, "submit": testSubmitting, "kerberos": testLoggingIn, "testbed": testByHand,
		"fuzz": testFuzzing, "benchmark": testBenchmarking, "release": testReleasing,
	}
	account, err := user.Current()
	succeed(t, err)
	t.Setenv("HADOOP_USER_NAME", account.Username)
	putOnPath(t, filepath.Dir(binary))
	for _, name := range slices.Sorted(maps.Keys(doctest.Scripts)) {
		t.Run(name, func(t *testing.T) {
			if tests[name] == nil {
				t.Fatal("nothing runs this block")
			}
			tests[name](t, script(doctest.Script(t, name)))
		})
	}
}

type script string

// with puts the test bed in the place of a user's own setting, or a quick form in that of a long one.
func (s script) with(t *testing.T, shown, used string) script {
	t.Helper()
	if !strings.Contains(string(s), shown) {
		t.Fatalf("the block no longer has %q:\n%s", shown, s)
	}
	return script(strings.ReplaceAll(string(s), shown, used))
}

// run returns what the script prints. Every command must succeed.
func (s script) run(t *testing.T, dir string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euc", string(s))
	cmd.Dir = dir
	return output(t, cmd)
}

func putOnPath(t *testing.T, dir string) { t.Setenv("PATH", dir+":"+os.Getenv("PATH")) }

// installed returns the directory of the programs that 'testbed install' gave.
func installed(part string) string { return runPath("..", "..", part, "bin") }

func testInstalling(t *testing.T, s script) {
	const runTests = "go test ./...\n"
	ci, err := os.ReadFile(filepath.Join(testbed.Root(), ".ci", "run"))
	if succeed(t, err); !strings.Contains(string(ci), "\n"+runTests) {
		t.Errorf(".ci/run does not run %s", runTests)
	}
	t.Setenv("GOBIN", t.TempDir())
	t.Setenv("CGO_ENABLED", "0") // as the command under test, whose build is cached
	if got := (s.with(t, runTests, "") + "$GOBIN/hfmt count testdata/fruit.seq").run(t, testbed.Root()); got != "5\n" {
		t.Errorf("the installed command printed %q", got)
	}
}

func testSubmitting(t *testing.T, s script) {
	startServer(t, "hdfs")
	startServer(t, "spark")
	configureHadoop(t)
	text := localCopy(t, "to be or\nnot to be\n")
	hfmt(t, "convert", text, "hdfs:///logs")
	hfmt(t, "convert", text, "hdfs:///text")
	master := strings.Join(slices.Concat(masterOptions(), []string{"--conf", "spark.executorEnv.HADOOP_CONF_DIR=" + os.Getenv("HADOOP_CONF_DIR")}), " ")
	if s = s.with(t, "--master spark://master:7077", master); strings.Count(string(s), "--master") != strings.Count(string(s), master) {
		t.Fatalf("the block names another cluster:\n%s", s)
	}
	s.with(t, "--partitions 100", "--partitions 3").run(t, t.TempDir())
	wantCat(t, "{\"value\":\"to be or\"}\n{\"value\":\"not to be\"}\n", "hdfs:///logs-parquet", "--from", "parquet")
	wantSameRecords(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", "hdfs:///counts", "--unordered")
}

func testLoggingIn(t *testing.T, s script) {
	startServer(t, "hdfs-krb")
	home, keytab := t.TempDir(), runPath("hdfs-krb", "user.keytab")
	succeed(t, os.Symlink(keytab, filepath.Join(home, "etl.keytab")))
	t.Setenv("KRB5_CONFIG", runPath("hdfs-krb", "krb5.conf"))
	t.Setenv("HADOOP_CONF_DIR", runPath("hdfs-krb", "conf"))
	t.Setenv("KRB5_CLIENT_KTNAME", keytab)
	hfmt(t, "convert", localCopy(t, "secret\n"), "hdfs:///data")
	t.Setenv("KRB5_CLIENT_KTNAME", "")
	t.Setenv("HOME", home)
	kinit := fmt.Sprintf("%s/kinit -k -t %s hfmt", installed("hdfs"), keytab) // the user has no password
	if got := s.with(t, "kinit", kinit).run(t, home); got != "secret\nsecret\n" {
		t.Errorf("got %q", got)
	}
}

func testByHand(t *testing.T, s script) {
	stopAtEnd(t, "hdfs")
	const stop = "scripts/testbed stop"
	if got := s.with(t, stop, `hfmt count "$HFMT_TEST_HDFS/fruit.seq"; `+stop).run(t, testbed.Root()); got != "5\n" {
		t.Errorf("got %q", got)
	}
}

func testFuzzing(t *testing.T, s script) {
	got := s.with(t, " 5m ", " 1x ").run(t, testbed.Root())
	if !strings.Contains(got, "FuzzPickle\n") || !strings.Contains(got, "SequenceFile: PASS") || !strings.Contains(got, "Pickle: PASS") {
		t.Errorf("got %s", got)
	}
}

func testBenchmarking(t *testing.T, s script) {
	dir := t.TempDir()
	s.with(t, "docs/speed.svg", fmt.Sprintf("%s/speed.svg -inputs %[1]s -outputs %[1]s -scale 0.001 -run 'small records'", dir)).run(t, testbed.Root())
	if chart, err := os.ReadFile(filepath.Join(dir, "speed.svg")); !strings.Contains(string(chart), "small records") {
		t.Errorf("the chart is %q, %v", chart, err)
	}
}

// testReleasing makes only this machine's archive, since each of the others is a build from nothing.
func testReleasing(t *testing.T, s script) {
	_, err := testbed.Script(t.Context(), "install", "goreleaser")
	succeed(t, err)
	putOnPath(t, installed("goreleaser"))
	settings, err := os.ReadFile(filepath.Join(testbed.Root(), ".goreleaser.yaml"))
	succeed(t, err)
	dir := t.TempDir()
	narrowed := script(settings).with(t, "[linux, darwin, windows]", "["+runtime.GOOS+"]").with(t, "[amd64, arm64]", "["+runtime.GOARCH+"]")
	succeed(t, os.WriteFile(filepath.Join(dir, "settings.yaml"), fmt.Appendf(nil, "%s\ndist: %s/dist\n", narrowed, dir), 0o666))
	s = s.with(t, "--snapshot", "--snapshot --config "+dir+"/settings.yaml")
	s = s.with(t, "check-install dist", fmt.Sprintf("check-install %s/dist %s/%s", dir, runtime.GOOS, runtime.GOARCH))
	if got := s.run(t, testbed.Root()); !strings.Contains(got, "contents and first example") {
		t.Errorf("got %s", got)
	}
}
