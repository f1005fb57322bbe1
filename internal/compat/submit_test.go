//go:build compat

package compat

import (
	"bytes"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func masterOptions() []string {
	return []string{
		"--master", os.Getenv("HFMT_TEST_SPARK_MASTER"), "--conf", "spark.ui.enabled=false",
		"--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.driver.bindAddress=127.0.0.1",
	}
}

func submitArgs(conversion ...string) []string {
	return slices.Concat([]string{"submit"}, masterOptions(), []string{"convert"}, conversion)
}

func TestSubmit(t *testing.T) {
	account, err := user.Current()
	succeed(t, err)
	t.Setenv("HADOOP_USER_NAME", account.Username)
	startServer(t, "spark")
	t.Run("word count on HDFS", testSubmitWordCount)
	t.Run("S3 to S3", testSubmitOnS3)
	t.Run("bad record", testSubmitBadRecord)
	t.Run("task killed", func(t *testing.T) {
		testSubmitSurvives(t, func(task int) error { return syscall.Kill(task, syscall.SIGKILL) })
	})
	t.Run("worker killed", func(t *testing.T) {
		// A worker leads a process group, which holds its executors and their tasks.
		testSubmitSurvives(t, func(int) error { return syscall.Kill(-serverPID(t, "spark.worker1"), syscall.SIGKILL) })
	})
}

func testSubmitWordCount(t *testing.T) {
	startServer(t, "hdfs")
	in, out := os.Getenv("HFMT_TEST_HDFS")+"/submit/words.txt", os.Getenv("HFMT_TEST_HDFS")+"/submit/counts"
	hfmt(t, "convert", localCopy(t, strings.Repeat("to be or\nnot to be\n", 100)), in)
	hfmt(t, submitArgs(in, out, "--split-size", "500", "--flat-map", `split(value, " ")`, "--count-by-value",
		"--partitions", "2", "--partitioner", "spark", "--to", "scalatext")...)
	// String.hashCode is odd for "be", "not", "or" and "to", and so Spark puts them all in the second part.
	wantCat(t, "", out+"/part-00000")
	wantCat(t, "(be,200)\n(not,100)\n(or,100)\n(to,200)\n", out+"/part-00001")
}

func testSubmitOnS3(t *testing.T) {
	startServer(t, "s3")
	local, bucket := localCopy(t, keyedLines(3<<20)), "s3://"+os.Getenv("HFMT_TEST_S3_BUCKET")
	hfmt(t, "convert", local, bucket+"/submit/in.seq", "--from", "kvtext", "--key-class", "LongWritable")
	hfmt(t, submitArgs(bucket+"/submit/in.seq", bucket+"/submit/out", "--split-size", "1M", "--to", "parquet",
		"--sort-by-key", "--partitions", "3")...)
	hfmt(t, "diff", local, bucket+"/submit/out")
}

func testSubmitBadRecord(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	wantFailure(t, "lines.txt: byte 4: record 3: ", submitArgs(localCopy(t, "1\n2\n{\n"), out, "--from", "jsonl", "--to", "text", "-q")...)
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// testSubmitSurvives calls kill once tasks are writing what others have shuffled.
func testSubmitSurvives(t *testing.T, kill func(task int) error) {
	in, out := localCopy(t, keyedLines(40<<20)), filepath.Join(t.TempDir(), "out")
	cmd := exec.CommandContext(t.Context(), binary, submitArgs(in, out, "--from", "kvtext", "--split-size", "10M",
		"--sort-by", "int(key)", "--partitions", "8", "--codec", "bzip2")...)
	var log bytes.Buffer
	cmd.Stderr = &log
	succeed(t, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for killed := false; !killed; time.Sleep(5 * time.Millisecond) {
		if len(done) > 0 {
			t.Fatalf("the job ended before a task could be killed: %v\n%s", <-done, &log)
		}
		task := writingTask()
		killed = task != 0 && kill(task) == nil
	}
	if err := <-done; err != nil || !strings.Contains(log.String(), "Lost ") {
		t.Fatalf("got %v; want a loss that Spark makes good:\n%s", err, &log)
	}
	hfmt(t, "diff", in, out)
}

// writingTask returns a process that the test bed's first worker runs, and that has a part open; or 0.
func writingTask() int {
	programs, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, program := range programs {
		if path, _ := os.Readlink(program); !strings.HasPrefix(path, runPath("spark", "worker1")) {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "fd", "*"))
		for _, file := range files {
			if path, _ := os.Readlink(file); strings.Contains(path, "part-0") {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(program)))
				return pid
			}
		}
	}
	return 0
}
