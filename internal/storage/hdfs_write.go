package storage

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	hdfsBufferSize = 1 << 20
	// writePatience outlasts the 30 seconds after which a NameNode calls a silent DataNode stale.
	writePatience = time.Minute
)

// hdfsWriter writes a file in segments of one block. Each is a file of its own,
// written again if a DataNode fails, and then joined on by the NameNode.
//
// The library can neither mend a pipeline nor avoid a dead node, which the NameNode
// offers for minutes yet. A long file that started over would meet it every time.
type hdfsWriter struct {
	ctx         context.Context
	cluster     *hdfsCluster
	name        string
	access      access
	segmentSize int64

	mu     sync.Mutex    // an abort closes it from another goroutine
	stored int64         // bytes in the finished segments
	spool  *scratch.File // the sent bytes of this segment; nil if they could not be kept
	err    error

	segment string           // the path of this one
	file    *hdfs.FileWriter // nil until there is something to send, and after a failure
	tried   bool             // a file may be at that path
	sent    int64
	pending []byte
}

func (h *hdfsCluster) create(ctx context.Context, name string, like access, _ bool) (io.WriteCloser, error) {
	blocks := (hdfsBufferSize + h.blockSize - 1) / h.blockSize // more than one only if they are tiny
	return &hdfsWriter{ctx: ctx, cluster: h, name: name, segment: name, access: like, segmentSize: blocks * h.blockSize}, nil
}

func (w *hdfsWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	done := 0
	for w.err == nil && done < len(p) {
		full := int(min(hdfsBufferSize, w.segmentSize-w.sent))
		n := min(len(p)-done, full-len(w.pending))
		if w.pending, done = append(w.pending, p[done:done+n]...), done+n; len(w.pending) == full {
			w.err = w.flush(w.sent+int64(full) == w.segmentSize)
		}
	}
	return done, w.err
}

func (w *hdfsWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && (w.stored == 0 || w.sent > 0 || len(w.pending) > 0) {
		w.err = w.flush(true)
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

// flush sends the pending bytes and, if they are its last, finishes the segment.
func (w *hdfsWriter) flush(last bool) error {
	worth := func(err error) bool { return (w.sent == 0 || w.spool != nil) && isWorthRewriting(err) }
	if err := retry(w.ctx, writePatience, worth, func() error { return w.deliver(last) }); err != nil {
		if w.ctx.Err() == nil && isWorthRewriting(err) {
			return fmt.Errorf("writing to the DataNodes failed: %w", explainHDFS(err))
		}
		return explainHDFS(err)
	}
	if last {
		w.stored, w.sent = w.stored+w.sent+int64(len(w.pending)), 0
		w.segment, w.tried = join(parent(w.name), "."+rand.Text()), false
	} else {
		w.keep()
	}
	w.pending = w.pending[:0]
	return nil
}

// keep copies the pending bytes to the spool. Without one the segment goes on, but has only one try.
func (w *hdfsWriter) keep() {
	if w.sent == 0 && w.spool == nil {
		w.spool, _ = scratch.Create("")
	}
	if w.spool != nil {
		if _, err := w.spool.WriteAt(w.pending, w.sent); err != nil {
			w.dropSpool()
		}
	}
	w.sent += int64(len(w.pending))
}

// deliver is one try. After a failure, it starts from the segment's first byte.
func (w *hdfsWriter) deliver(last bool) error {
	var data io.Reader = bytes.NewReader(w.pending)
	if w.file == nil {
		if err := w.start(); err != nil {
			return err
		}
		if w.sent > 0 {
			data = io.MultiReader(io.NewSectionReader(w.spool, 0, w.sent), data)
		}
	}
	if err := w.send(data, last); err != nil || !last || w.stored == 0 {
		return err
	}
	return w.cluster.concat(w.ctx, w.name, w.stored, w.segment)
}

// concat moves a segment's blocks to the end of a file that had the given size. It is safe to repeat.
func (h *hdfsCluster) concat(ctx context.Context, name string, size int64, segment string) error {
	return tell(ctx, h.nodes, func(c *hdfs.Client) error {
		info, err := c.Stat(name)
		if err != nil {
			return err
		} else if info.Size() > size {
			return c.RemoveAll(segment) // an earlier try was done, and only its reply was lost
		}
		_, err = callNameNode[struct{}](c, "concat", map[string]any{"trg": name, "srcs": []string{segment}})
		return err
	})
}

func isWorthRewriting(err error) bool {
	if remote, ok := errors.AsType[javaException](err); ok {
		// A bare IOException says that there are too few DataNodes. A segment in a snapshot cannot be joined on.
		return slices.Contains([]string{"IOException", "NotReplicatedYetException", "SnapshotException"}, className(remote))
	}
	return isTransient(err)
}

func (w *hdfsWriter) start() (err error) {
	h, name, like, tried := w.cluster, w.segment, w.access, w.tried
	w.tried = true
	w.file, err = ask(w.ctx, h.nodes, func(c *hdfs.Client) (*hdfs.FileWriter, error) {
		if tried {
			if err := c.RemoveAll(name); err != nil {
				return nil, err
			}
		}
		tried = true
		file, err := c.CreateFile(name, h.replication, h.blockSize, 0o666&^h.umask)
		if err != nil {
			return nil, err
		}
		info, err := c.Stat(name)
		if err == nil {
			err = checkPlain(info) // a directory's policy shows in its new files
		}
		if err == nil && like.perm != 0 {
			err = grantHDFS(c, name, like)
		}
		return file, err
	})
	if err != nil {
		w.dropFile()
	}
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
