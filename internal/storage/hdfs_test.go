package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/hfmt/hfmt/record"
)

// fakeNameNode speaks enough of Hadoop's RPC to describe a few files, named for what they are.
type fakeNameNode struct {
	net.Listener
	standby, frozen atomic.Bool
}

func startFakeNameNode(t *testing.T) *fakeNameNode {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	n := &fakeNameNode{Listener: listener}
	go func() {
		for conn, err := n.Accept(); err == nil; conn, err = n.Accept() {
			go n.serve(conn)
		}
	}()
	return n
}

func (n *fakeNameNode) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	_, err := io.CopyN(io.Discard, conn, int64(len("hrpc")+3))
	for call := 0; err == nil; call++ { // the first packet describes the connection
		var length uint32
		_ = binary.Read(conn, binary.BigEndian, &length)
		packet := make([]byte, max(length, 1))
		if _, err = io.ReadFull(conn, packet); err == nil && call > 0 && !n.frozen.Load() {
			reply := n.reply(call, packet)
			_, err = conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(reply))), reply...))
		}
	}
}

func (n *fakeNameNode) reply(call int, packet []byte) []byte {
	var firstFields [3]string // of the RPC's header, the method's header, and the request
	for i := range firstFields {
		message, size := protowire.ConsumeBytes(packet)
		if packet = packet[size:]; len(message) > 0 {
			firstFields[i], _ = protowire.ConsumeString(message[1:])
		}
	}
	method, path := firstFields[1], firstFields[2]
	header := []byte{1 << 3, byte(call), 2 << 3, 0}
	if n.standby.Load() {
		header = protowire.AppendString(append(header[:3], 1, 4<<3|2), "org.apache.hadoop.ipc.StandbyException")
		return protowire.AppendBytes(nil, header)
	}
	response := newMessage(method, "Response")
	if err := (protojson.UnmarshalOptions{AllowPartial: true}).Unmarshal([]byte(fakeAnswer(method, path)), response); err != nil {
		panic(err)
	}
	body, _ := proto.MarshalOptions{AllowPartial: true}.Marshal(response)
	return protowire.AppendBytes(protowire.AppendBytes(nil, header), body)
}

func fakeAnswer(method, path string) string {
	extra := map[string]string{
		"/striped":   `,"ecPolicy":{"id":1}`,
		"/encrypted": `,"fileEncryptionInfo":{"suite":2,"cryptoProtocolVersion":2,"key":"","iv":"","keyName":"","ezKeyVersionName":""}`,
	}[path]
	switch {
	case method == "getServerDefaults":
		return `{"serverDefaults":{"blockSize":1024,"bytesPerChecksum":512,"writePacketSize":1,"replication":1,"fileBufferSize":1}}`
	case method == "isFileClosed":
		return fmt.Sprintf(`{"result":%t}`, !strings.HasPrefix(path, "/open"))
	case method == "create" || method == "getFileInfo" && path != "/missing":
		return fmt.Sprintf(`{"fs":{"fileType":"IS_FILE","path":"","length":%d,"permission":{"perm":420},"owner":"","group":"",`+
			`"modificationTime":1,"accessTime":1%s}}`, 10*(1-strings.Count(path, "empty")), extra)
	}
	return "{}"
}

func configure(t *testing.T, settings ...string) *Store {
	t.Helper()
	text := "<configuration>"
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		text += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(text+"</configuration>"), 0o666))
	t.Setenv("HADOOP_CONF_DIR", dir)
	t.Setenv("HADOOP_USER_NAME", "tester")
	s := New(Options{})
	t.Cleanup(s.Close)
	return s
}

func TestHDFSRefusesWhatItWouldMisread(t *testing.T) {
	s := configure(t, "fs.defaultFS=hdfs://"+startFakeNameNode(t).Addr().String())
	for name, want := range map[string]string{
		"striped": "erasure-coded", "encrypted": "files in an HDFS encryption zone", "open": "the file is still being written",
		"open-and-empty": "the file is still being written", "missing": "file does not exist",
	} {
		files, err := s.List(t.Context(), "hdfs:///"+name, ListOptions{})
		if err == nil && files[0].Size > 0 {
			_, err = readFile(t.Context(), s, files[0])
		}
		wantError(t, err, "hdfs:///"+name+": "+want)
	}
}

func TestHDFSDoesNotWriteWhatOthersWouldMisread(t *testing.T) {
	at, err := configure(t).locate(t.Context(), "hdfs://"+startFakeNameNode(t).Addr().String())
	must(t, err)
	for name, want := range map[string]string{"/striped": "erasure-coded", "/encrypted": "encryption zone"} {
		wantError(t, closed(at.fs.(treeSystem).create(t.Context(), name, access{}, true)), want)
	}
}

func TestHDFSFindsTheActiveNameNode(t *testing.T) {
	dead, first, second := startFakeNameNode(t), startFakeNameNode(t), startFakeNameNode(t)
	must(t, dead.Close())
	first.standby.Store(true)
	s := configure(t, "fs.defaultFS=hdfs://${service}", "service=ours", "dfs.ha.namenodes.ours=\n a, b,c ",
		"dfs.namenode.rpc-address.ours.a="+dead.Addr().String(), "dfs.namenode.rpc-address.ours.b="+first.Addr().String(),
		"dfs.namenode.rpc-address.ours.c="+second.Addr().String(),
		"dfs.ha.namenodes.theirs=a", "dfs.namenode.rpc-address.theirs.a="+first.Addr().String(), "dfs.ha.namenodes.broken=a")
	list := func(url string) error {
		_, err := s.List(t.Context(), url, ListOptions{})
		return err
	}
	must(t, errors.Join(list("hdfs://ours/f"), list("hdfs:///f"), list("hdfs:/f")))
	wantError(t, list("hdfs://theirs/f"), "it is a standby")
	wantError(t, list("hdfs://broken/f"), "has no dfs.namenode.rpc-address.broken.a")
	first.standby.Store(false)
	second.standby.Store(true)
	must(t, list("hdfs://ours/f"))
}

func TestHDFSNeverWaitsForever(t *testing.T) {
	node := startFakeNameNode(t)
	node.frozen.Store(true)
	url := "hdfs://" + node.Addr().String() + "/f"
	_, err := configure(t, "ipc.client.rpc-timeout.ms=50").List(t.Context(), url, ListOptions{})
	wantError(t, err, "timeout")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := configure(t).List(ctx, url, ListOptions{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestHDFSNeedsANameNode(t *testing.T) {
	if _, err := configure(t, "fs.defaultFS=file:///").List(t.Context(), "hdfs:///f", ListOptions{}); !errors.Is(err, record.ErrUsage) {
		t.Errorf("got %v", err)
	}
}

func TestHadoopSettings(t *testing.T) {
	t.Setenv("SIZE", "2")
	c := expandConfig(map[string]string{"a": "${env.SIZE}${env.NO_SUCH_UNIT:-M}", "loop": "x${loop}", "b": "${unknown}"})
	if c.number("a", 0) != 2<<20 || c.number("b", 7) != 7 || c.number("none", 7) != 7 || len(c["loop"]) > 100 {
		t.Errorf("got %q", c)
	}
	for text, want := range map[string]fs.FileMode{"": 0o022, "077": 0o077, "u=rwx,g=rx,o=": 0o027} {
		if got := (hadoopConfig{"fs.permissions.umask-mode": text}).umask(); got != want {
			t.Errorf("umask %q is %o", text, got)
		}
	}
	for authority, want := range map[string]string{"host": "host:8020", "host:1": "host:1", "[::1]": "[::1]:8020"} {
		if got, err := c.nameNodes(authority); err != nil || got[0] != want {
			t.Errorf("%s is %q, %v", authority, got, err)
		}
	}
}

func TestKerberosErrorsShowTheWayAndNoSecret(t *testing.T) {
	inTree(t, tree{"krb5.conf": "[libdefaults]\ndefault_realm = X\n", "keytab": "\x05\x02\x00\x00\x01\x00hush", "cache": "\x05\x04hush"})
	t.Setenv("KRB5_CONFIG", "krb5.conf")
	for _, c := range []struct{ keytab, cache, want string }{
		{"keytab", "", "keytab is not a keytab"}, {"", "FILE:cache", "cache is not a ticket cache"},
		{"", "KEYRING:persistent:0", "KEYRING: ticket cache cannot be read"}, {"", "absent", "absent"},
	} {
		t.Setenv("KRB5_CLIENT_KTNAME", c.keytab)
		t.Setenv("KRB5CCNAME", c.cache)
		_, err := kerberosLogin()
		if wantError(t, err, c.want); !strings.Contains(err.Error(), "run kinit") || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v", err)
		}
	}
}

func TestALeaseLapsesWithItsProcessOrItsTerm(t *testing.T) {
	now, never := time.Now(), 1<<31-1
	for lease, want := range map[entry]bool{
		{name: fmt.Sprint(leasePrefix(), os.Getpid()), modified: now}: false,
		{name: fmt.Sprint(leasePrefix(), never), modified: now}:       true,
		{name: fmt.Sprint("lock-elsewhere-", never), modified: now}:   false,
		{name: "lock-elsewhere-1", modified: now.Add(-2 * leaseTerm)}: true,
	} {
		if hasLapsed(lease) != want {
			t.Errorf("%s: lapsed is not %t", lease.name, want)
		}
	}
}
