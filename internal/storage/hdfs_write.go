package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	hdfsBufferSize = 1 << 20
	// maxSpool bounds the local copy from which a file is written again.
	maxSpool = 4 << 30
	// writePatience outlasts the 30 seconds after which a NameNode calls a silent DataNode stale.
	writePatience = time.Minute
)

// hdfsWriter writes a file, and writes it again from the start if a DataNode
// fails, since the library cannot mend a broken pipeline.
type hdfsWriter struct {
	ctx     context.Context
	cluster *hdfsCluster
	name    string
	access  access

	mu      sync.Mutex       // an abort closes it from another goroutine
	file    *hdfs.FileWriter // nil until there is something to send, and after a failure
	tried   bool             // a file of this name may be there
	pending []byte
	sent    int64
	spool   *scratch.File // the sent bytes; nil if they could not be kept
	err     error
}

func (h *hdfsCluster) create(ctx context.Context, name string, like access, _ bool) (io.WriteCloser, error) {
	return &hdfsWriter{ctx: ctx, cluster: h, name: name, access: like}, nil
}

func (w *hdfsWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	done := 0
	for w.err == nil && done < len(p) {
		n := min(len(p)-done, hdfsBufferSize-len(w.pending))
		w.pending, done = append(w.pending, p[done:done+n]...), done+n
		if len(w.pending) < hdfsBufferSize {
			break
		}
		if w.err = w.deliver(false); w.err == nil {
			w.keep()
		}
	}
	return done, w.err
}

func (w *hdfsWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = w.deliver(true)
	}
	err := w.err
	w.err = fs.ErrClosed
	w.dropFile()
	w.dropSpool()
	return err
}

func (w *hdfsWriter) dropFile() {
	if file := w.file; file != nil {
		w.file = nil
		go func() { _ = file.Close() }() // only to free its connection
	}
}

func (w *hdfsWriter) dropSpool() {
	if w.spool != nil {
		_ = w.spool.Close()
		w.spool = nil
	}
}

// keep moves the pending bytes to the spool. Without one the write goes on, but has only one try.
func (w *hdfsWriter) keep() {
	if w.sent == 0 {
		w.spool, _ = scratch.Create("")
	}
	w.sent += int64(len(w.pending))
	if w.spool != nil {
		if _, err := w.spool.Write(w.pending); err != nil || w.sent > maxSpool {
			w.dropSpool()
		}
	}
	w.pending = w.pending[:0]
}

// deliver sends the pending bytes and, if they are the last, completes the file.
func (w *hdfsWriter) deliver(last bool) error {
	worth := func(err error) bool { return (w.sent == 0 || w.spool != nil) && isWorthRewriting(err) }
	err := retry(w.ctx, writePatience, worth, func() error {
		var data io.Reader = bytes.NewReader(w.pending)
		if w.file == nil {
			if err := w.start(); err != nil {
				return err
			}
			if w.sent > 0 {
				data = io.MultiReader(io.NewSectionReader(w.spool, 0, w.sent), data)
			}
		}
		return w.send(data, last)
	})
	if err != nil && w.ctx.Err() == nil && isWorthRewriting(err) {
		return fmt.Errorf("writing to the DataNodes failed: %w", explainHDFS(err))
	}
	return explainHDFS(err)
}

func isWorthRewriting(err error) bool {
	if remote, ok := errors.AsType[javaException](err); ok {
		// A bare IOException is how the NameNode says that it has too few DataNodes.
		return strings.HasSuffix(remote.Exception(), ".IOException") || strings.HasSuffix(remote.Exception(), ".NotReplicatedYetException")
	}
	return isTransient(err)
}

func (w *hdfsWriter) start() (err error) {
	h := w.cluster
	w.file, err = ask(w.ctx, h.nodes, func(c *hdfs.Client) (*hdfs.FileWriter, error) {
		if w.tried {
			if err := c.RemoveAll(w.name); err != nil {
				return nil, err
			}
		}
		w.tried = true
		file, err := c.CreateFile(w.name, h.replication, h.blockSize, 0o666&^h.umask)
		if err != nil {
			return nil, err
		}
		info, err := c.Stat(w.name)
		if err == nil {
			err = checkPlain(info) // a directory's policy shows in its new files
		}
		if err == nil && w.access.perm != 0 {
			err = grantHDFS(c, w.name, w.access)
		}
		return file, err
	})
	return err
}

// send lends the file to a goroutine, which keeps it if the context ends first.
func (w *hdfsWriter) send(data io.Reader, last bool) (err error) {
	file := w.file
	w.file, err = await(w.ctx, func() (*hdfs.FileWriter, error) {
		if _, err := io.Copy(file, data); err != nil || !last {
			return file, err
		}
		return nil, complete(w.ctx, file)
	})
	if err != nil {
		w.dropFile()
	}
	return err
}

// complete closes a file, and waits for the NameNode to hear from the DataNodes.
func complete(ctx context.Context, file *hdfs.FileWriter) error {
	const quickTries = 20 // that mostly takes a millisecond or two
	for try := range quickTries {
		if err := file.Close(); !hdfs.IsErrReplicating(err) {
			return err
		}
		time.Sleep(time.Duration(try+1) * time.Millisecond)
	}
	return retry(ctx, writePatience, hdfs.IsErrReplicating, file.Close)
}
