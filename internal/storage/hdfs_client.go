package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/hfmt/hfmt/record"
)

// failoverPatience is how long a lost NameNode is sought again.
const failoverPatience = 45 * time.Second

// nameNodes keeps a client of whichever NameNode is active.
type nameNodes struct {
	addresses []string
	options   hdfs.ClientOptions
	patience  time.Duration

	mu     sync.Mutex
	client *hdfs.Client // nil after a failure
	closed bool
}

// dialNameNodes gives up at once, since a wrong address is likelier now than a failover.
func dialNameNodes(ctx context.Context, config hadoopConfig, authority string) (*nameNodes, hdfs.ServerDefaults, error) {
	n := &nameNodes{options: hdfs.ClientOptionsFromConf(hadoopconf.HadoopConf(config)), patience: failoverPatience}
	n.options.NamenodeDialFunc = dialer(config.timeout("ipc.client.rpc-timeout.ms"), false)
	n.options.DatanodeDialFunc = dialer(config.timeout("dfs.client.socket-timeout"), true)
	defaults, err := await(ctx, func() (none hdfs.ServerDefaults, err error) {
		if n.addresses, err = config.nameNodes(authority); err != nil {
			return none, err
		}
		if n.options.KerberosClient != nil {
			n.options.KerberosClient, err = kerberosLogin()
		} else {
			n.options.User, err = hadoopUser()
		}
		if err != nil {
			return none, err
		}
		client, err := n.active()
		if err != nil {
			return none, err
		}
		return client.ServerDefaults()
	})
	return n, defaults, err
}

func (n *nameNodes) active() (*hdfs.Client, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, fs.ErrClosed
	}
	var failures []string
	for i := 0; n.client == nil; i++ {
		if i == len(n.addresses) {
			return nil, fmt.Errorf("no NameNode is in service: %s", strings.Join(failures, "; "))
		}
		var err error
		if n.client, err = n.connect(n.addresses[i]); err != nil {
			failures = append(failures, n.addresses[i]+": "+explainRefusal(err))
		}
	}
	return n.client, nil
}

func (n *nameNodes) connect(address string) (*hdfs.Client, error) {
	options := n.options
	options.Addresses = []string{address}
	client, err := hdfs.NewClient(options)
	if err != nil {
		return nil, err
	}
	// A standby refuses this. It also fills a cache that has no lock, before the client is shared.
	if _, err := client.ServerDefaults(); err != nil {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}

func explainRefusal(err error) string {
	text := strings.TrimPrefix(explainHDFS(err).Error(), "no available namenodes: ")
	switch {
	case strings.Contains(text, "StandbyException"):
		return "it is a standby"
	case strings.Contains(text, "unexpected sequence number"):
		return "it refused the connection; if it needs Kerberos, set HADOOP_CONF_DIR and " + kerberosHelp
	case strings.Contains(text, "SASL"):
		return text + ": " + kerberosHelp
	}
	return text
}

// drop gives up a client whose connection failed. The library would shun its address for seconds.
func (n *nameNodes) drop(client *hdfs.Client) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if client != nil && n.client == client {
		n.client = nil
		go func() { _ = client.Close() }() // it waits for the call in progress
	}
}

func (n *nameNodes) close() {
	go func() { // a connection attempt may hold the lock
		n.mu.Lock()
		client := n.client
		n.closed = true
		n.mu.Unlock()
		n.drop(client)
	}()
}

// ask makes a call to the active NameNode, and again to its successor if the connection fails.
func ask[T any](ctx context.Context, n *nameNodes, call func(*hdfs.Client) (T, error)) (result T, err error) {
	err = retry(ctx, n.patience, isTransient, func() (err error) {
		result, err = await(ctx, func() (result T, err error) {
			client, err := n.active()
			if err != nil {
				return result, err
			}
			result, err = call(client)
			if _, answered := errors.AsType[javaException](err); err != nil && !answered && isTransient(err) {
				n.drop(client)
			}
			return result, err
		})
		return err
	})
	return result, explainHDFS(err)
}

// tell is ask for a call without a result.
func tell(ctx context.Context, n *nameNodes, call func(*hdfs.Client) error) error {
	_, err := ask(ctx, n, func(client *hdfs.Client) (struct{}, error) { return struct{}{}, call(client) })
	return err
}

// javaException is a NameNode's refusal.
type javaException interface {
	error
	hdfs.Error
}

func className(e javaException) string {
	return e.Exception()[strings.LastIndexByte(e.Exception(), '.')+1:]
}

// isTransient tells a failure to get an answer from an answer.
func isTransient(err error) bool {
	if remote, ok := errors.AsType[javaException](err); ok {
		return className(remote) == "RetriableException"
	}
	for _, answer := range []error{
		fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, fs.ErrClosed, syscall.ENOTDIR,
		record.ErrUnsupported, errChanged, errOpenFile, context.Canceled,
	} {
		if errors.Is(err, answer) {
			return false
		}
	}
	return true
}

// explainHDFS puts the NameNode's own words in place of the library's.
func explainHDFS(err error) error {
	remote, ok := errors.AsType[javaException](err)
	if !ok {
		if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
			return wrapper.Err
		}
		return err
	}
	class := className(remote)
	message, _, _ := strings.Cut(remote.Message(), "\n")
	switch class {
	case "FileNotFoundException":
		return fs.ErrNotExist
	case "FileAlreadyExistsException":
		return fs.ErrExist
	case "ParentNotDirectoryException":
		return syscall.ENOTDIR
	case "UnknownCryptoProtocolVersionException":
		return errEncrypted
	}
	return record.Errorf(err, "%s: %s", class, message)
}

// callNameNode makes a call that the library has no method for, over the
// library's connection. Both messages are given as protobuf's JSON.
func callNameNode[Reply any](client *hdfs.Client, method string, arguments map[string]any) (reply Reply, err error) {
	type executor interface {
		Execute(method string, request, response proto.Message) error
	}
	var connection executor
	if field := reflect.ValueOf(client).Elem().FieldByName("namenode"); field.Kind() == reflect.Pointer {
		connection, _ = reflect.NewAt(field.Type().Elem(), field.UnsafePointer()).Interface().(executor)
	}
	request, response := newMessage(method, "Request"), newMessage(method, "Response")
	if connection == nil || request == nil || response == nil {
		return reply, record.Errorf(record.ErrUnsupported, "this version of colinmarc/hdfs cannot call %s: build with v2.4.0", method)
	}
	text, _ := json.Marshal(arguments) // strings and booleans
	if err := protojson.Unmarshal(text, request); err != nil {
		return reply, record.Errorf(fs.ErrInvalid, "%w", err)
	}
	if err := connection.Execute(method, request, response); err != nil {
		return reply, err
	}
	if text, err = protojson.Marshal(response); err == nil {
		err = json.Unmarshal(text, &reply)
	}
	return reply, err
}

func newMessage(method, direction string) proto.Message {
	name := "hadoop.hdfs." + strings.ToUpper(method[:1]) + method[1:] + direction + "Proto"
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(name))
	if err != nil {
		return nil
	}
	return kind.New().Interface()
}
