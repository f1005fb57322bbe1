//go:build compat

package compat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hfmt/hfmt/internal/storage"
	"github.com/hfmt/hfmt/internal/testbed"
)

type cluster struct {
	remote
	client *hdfs.Client
}

func TestHDFS(t *testing.T) {
	startServer(t, "hdfs")
	account, err := user.Current()
	succeed(t, err)
	t.Setenv("HADOOP_USER_NAME", account.Username)
	configureHadoop(t, "dfs.blocksize", "1m", "dfs.client.socket-timeout", "3000")
	c := &cluster{remote: remote{url: os.Getenv("HFMT_TEST_HDFS")}}
	c.client, err = hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{strings.TrimPrefix(c.url, "hdfs://")}, User: account.Username})
	succeed(t, err)
	defer func() { _ = c.client.Close() }()
	c.put, c.names = c.putFile, c.listFiles
	c.writing = func(t *testing.T, dir string) bool { return strings.Contains(c.listFiles(t, dir), "/new") }

	c.runCommonTests(t)
	t.Run("many blocks", c.testManyBlocks)
	t.Run("reading backwards", c.testReadingBackwards)
	t.Run("open file", c.testOpenFile)
	t.Run("users", c.testUsers)
	t.Run("swap cut short", c.testSwapCutShort)
	t.Run("PySpark", c.testPySpark)
	t.Run("damaged replica", c.testDamagedReplica)
	t.Run("DataNode lost while reading", c.testLostWhileReading)
	t.Run("DataNode killed while writing", c.testKilledWhileWriting)
}

// configureHadoop points HADOOP_CONF_DIR at the cluster, with the given names and values.
func configureHadoop(t *testing.T, settings ...string) {
	t.Helper()
	text, dir := "", t.TempDir()
	for pair := range slices.Chunk(append(settings, "fs.defaultFS", os.Getenv("HFMT_TEST_HDFS")), 2) {
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", pair[0], pair[1])
	}
	succeed(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte("<configuration>"+text+"</configuration>"), 0o666))
	t.Setenv("HADOOP_CONF_DIR", dir)
}

func (c *cluster) createFile(t *testing.T, name, content string) *hdfs.FileWriter {
	t.Helper()
	succeed(t, c.client.MkdirAll(path.Dir(name), 0o755))
	w, err := c.client.CreateFile(name, 2, 1<<20, 0o644)
	succeed(t, err)
	_, err = io.Copy(w, strings.NewReader(content)) // an empty Write would start a block that never ends
	succeed(t, errors.Join(err, w.Flush()))
	return w
}

func closeOnHDFS(t *testing.T, w *hdfs.FileWriter) {
	t.Helper()
	err := w.Close()
	for tries := 0; hdfs.IsErrReplicating(err) && tries < 100000; tries++ {
		err = w.Close()
	}
	succeed(t, err)
}

func (c *cluster) putFile(t *testing.T, name, content string) {
	t.Helper()
	closeOnHDFS(t, c.createFile(t, name, content))
}

func (c *cluster) listFiles(t *testing.T, dir string) string {
	t.Helper()
	var names []string
	succeed(t, c.client.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && (!info.IsDir() || strings.HasPrefix(info.Name(), ".")) {
			names = append(names, strings.TrimPrefix(name, dir+"/"))
		}
		return nil
	}))
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (c *cluster) testManyBlocks(t *testing.T) {
	text := keyedLines(40 << 20)
	hfmt(t, "convert", "--from", "kvtext", localCopy(t, text), "hdfs:///blocks.seq")
	info, err := c.client.Stat("/blocks.seq")
	if succeed(t, err); info.Sys().(*hdfs.FileStatus).GetBlocksize() != 1<<20 {
		t.Errorf("dfs.blocksize was not heeded: %v", info.Sys())
	}
	classPath := os.Getenv("HADOOP_CONF_DIR") + ":" + filepath.Join(os.Getenv("SPARK_JARS"), "*")
	if output(t, testbed.Java(t.Context(), "-cp", classPath, "org.apache.hadoop.fs.FsShell", "-text", c.url+"/blocks.seq")) != text {
		t.Error("Hadoop reads other records")
	}
	wantPairsAtAnySplit(t, text, c.url+"/blocks.seq")

	whole := strings.Repeat("15 bytes a line\n", 2<<20/16)
	hfmt(t, "convert", localCopy(t, whole), "hdfs:///whole/blocks")
	c.wantNames(t, "/whole", "blocks/_SUCCESS blocks/part-00000")
	wantCat(t, whole, "hdfs:///whole")
}

// A later version of the client library gives the bytes at 5 MiB + 200 for the second read.
func (c *cluster) testReadingBackwards(t *testing.T) {
	text, store := keyedLines(6<<20), storage.New(storage.Options{})
	defer store.Close()
	c.putFile(t, "/seek", text)
	r, err := store.Open(t.Context(), storage.File{Path: c.url + "/seek"})
	succeed(t, err)
	for _, off := range []int{5 << 20, 200, 1<<20 - 50, 2<<20 + 300<<10, len(text) - 100} {
		got := make([]byte, 100)
		if _, err := r.ReadAt(got, int64(off)); err != nil || string(got) != text[off:off+100] {
			t.Errorf("at %d: %q, %v", off, got, err)
		}
	}
}

func (c *cluster) testOpenFile(t *testing.T) {
	for i, text := range []string{"short\n", keyedLines(5 << 19)} {
		dir := fmt.Sprint("/open", i)
		w := c.createFile(t, dir+"/log", text)
		wantFailure(t, "the file is still being written", "count", c.url+dir)
		closeOnHDFS(t, w)
		wantSameRecords(t, text, c.url+dir)
	}
}

func (c *cluster) testUsers(t *testing.T) {
	c.putFile(t, "/users/private.txt", "old\n")
	succeed(t, c.client.Chmod("/users/private.txt", 0o600))
	source := localCopy(t, "new\n")
	hfmt(t, "convert", source, c.url+"/users/private.txt", "--overwrite")
	hfmt(t, "convert", source, c.url+"/users/out")
	other := strings.Replace(c.url, "127.0.0.1", "localhost", 1)
	wantFailure(t, "holds the input", "convert", other+"/users/out", "hdfs:///users/out", "--overwrite")
	t.Setenv("HADOOP_USER_NAME", "guest")
	wantCat(t, "new\n", c.url+"/users/out")
	wantFailure(t, "ermission denied", "cat", c.url+"/users/private.txt")
	wantFailure(t, "ermission denied", "convert", source, c.url+"/users/other")
}

func (c *cluster) testSwapCutShort(t *testing.T) {
	c.putFile(t, "/swap/.out.hfmt-AAAAAAAAAAAA/old/part-00000", "old\n")
	c.putFile(t, "/swap/.out.hfmt-AAAAAAAAAAAA/new/part-00000", "new\n")
	wantFailure(t, "already exists", "convert", localCopy(t, "next\n"), c.url+"/swap/out")
	wantSameRecords(t, "old\n", c.url+"/swap/out")
}

func (c *cluster) testPySpark(t *testing.T) {
	c.putFile(t, "/spark/words.txt", "to be or\nnot to be\n")
	hfmt(t, "convert", c.url+"/spark/words.txt", c.url+"/spark/counts",
		"--flat-map", `split(value, " ")`, "--count-by-value", "--to", "sequencefile", "--partitions", "2")
	got := output(t, testbed.Python(t.Context(), filepath.Join("testdata", "hdfs_both_ways.py"), c.url+"/spark"))
	if want := "[('be', 2), ('not', 1), ('or', 1), ('to', 2)]\n"; got != want {
		t.Errorf("PySpark read %q, want %q", got, want)
	}
	wantCat(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", c.url+"/spark/theirs.seq")
	wantCat(t, "('be', 2)\n('not', 1)\n('or', 1)\n('to', 2)\n", c.url+"/spark/theirs.txt")
	hfmt(t, "convert", c.url+"/spark/words.txt", c.url+"/spark/theirs.txt/", "--overwrite")
}

// Given a large buffer, the client library passes on bytes that failed their checksum.
func (c *cluster) testDamagedReplica(t *testing.T) {
	const mark = "damage me\n"
	text := strings.Repeat(mark, 20000)
	c.putFile(t, "/damaged", text)
	damage := func(node string) {
		t.Helper()
		blocks, _ := filepath.Glob(runPath("hdfs", node, "current/*/current/finalized/*/*/blk_*[0-9]"))
		for _, block := range blocks {
			if info, err := os.Stat(block); err == nil && info.Size() == int64(len(text)) {
				succeed(t, os.WriteFile(block, []byte(text[:100000]+"X"+text[100001:]), 0o666))
				return
			}
		}
		t.Fatalf("%s has no replica", node)
	}
	damage("dn1")
	for range 8 { // either replica may be tried first
		wantSameRecords(t, text, c.url+"/damaged")
	}
	damage("dn2")
	wantFailure(t, "invalid checksum", "cat", c.url+"/damaged")
}

func (c *cluster) testLostWhileReading(t *testing.T) {
	text := keyedLines(60 << 20)
	c.putFile(t, "/long", text)
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		var got, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), binary, "cat", c.url+"/long", "--jobs", "2")
		cmd.Stderr = &stderr
		stdout, err := cmd.StdoutPipe()
		succeed(t, errors.Join(err, cmd.Start()))
		_, _ = io.CopyN(&got, stdout, 1<<20)
		signalServer(t, "hdfs.dn1", signal)
		_, _ = io.Copy(&got, stdout)
		if err := cmd.Wait(); err != nil {
			t.Errorf("after %v: %v: %s", signal, err, &stderr)
		}
		wantSameRecords(t, text, localCopy(t, got.String()))
		if signal == syscall.SIGSTOP {
			signalServer(t, "hdfs.dn1", syscall.SIGCONT)
		}
	}
	reviveServer(t, "hdfs")
}

func (c *cluster) testKilledWhileWriting(t *testing.T) {
	configureHadoop(t, "dfs.blocksize", "4m")
	text := keyedLines(10 << 20)
	run := startFeeding(t, text, c.url+"/retried/out.txt")
	eventually(t, "the first block", func() bool {
		summary, err := c.client.GetContentSummary("/retried")
		return err == nil && summary.Size() > 0
	})
	signalServer(t, "hdfs.dn2", syscall.SIGKILL)
	succeed(t, run.finish(text))
	wantSameRecords(t, text+text, c.url+"/retried/out.txt")
	c.wantNames(t, "/retried", "out.txt")
}

func TestHDFSWithKerberos(t *testing.T) {
	startServer(t, "hdfs-krb")
	url, text := os.Getenv("HFMT_TEST_HDFS_KRB"), keyedLines(3<<19)
	t.Setenv("KRB5_CONFIG", runPath("hdfs-krb", "krb5.conf"))
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "no-tickets"))
	t.Setenv("KRB5_CLIENT_KTNAME", "")
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	wantFailure(t, "if it needs Kerberos", "cat", url+"/out")
	t.Setenv("HADOOP_CONF_DIR", runPath("hdfs-krb", "conf"))
	wantFailure(t, "run kinit", "cat", url+"/out")
	for variable, file := range map[string]string{"KRB5_CLIENT_KTNAME": "user.keytab", "KRB5CCNAME": "user.ccache"} {
		t.Run(file, func(t *testing.T) {
			t.Setenv(variable, "FILE:"+runPath("hdfs-krb", file))
			hfmt(t, "convert", localCopy(t, text), url+"/out", "--partitions", "2", "--overwrite")
			wantCat(t, text, "hdfs:///out")
		})
	}
}
