package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hfmt/hfmt/record"
)

var (
	errOpenFile = errors.New("the file is still being written: wait for its writer, " +
		"or close it with 'hdfs debug recoverLease'")
	errEncrypted = record.Errorf(record.ErrUnsupported, "files in an HDFS encryption zone are not supported: "+
		"copy through 'hdfs dfs -cat' or 'hdfs dfs -put -'")
	errErasureCoded = record.Errorf(record.ErrUnsupported, "erasure-coded HDFS files are not supported: "+
		"use a replicated directory, or copy through 'hdfs dfs -cat' or 'hdfs dfs -put -'")
)

// checkPlain refuses the files whose blocks are not their bytes.
func checkPlain(info fs.FileInfo) error {
	switch status := info.Sys().(*hdfs.FileStatus); {
	case status.GetEcPolicy() != nil:
		return errErasureCoded
	case status.GetFileEncryptionInfo() != nil:
		return errEncrypted
	}
	return nil
}

func (h *hdfsCluster) open(ctx context.Context, name string, f File) (Reader, error) {
	return openRemote(ctx, h, name, f)
}

// stride is long because a DataNode sends on to the end of the block, and what is cut off is waste.
func (h *hdfsCluster) stride() int64 { return 32 << 20 }

func (h *hdfsCluster) checkEmpty(ctx context.Context, f remoteFile) error {
	return tell(ctx, h.nodes, func(c *hdfs.Client) error {
		_, err := openClosed(c, f)
		return err
	})
}

// openClosed opens f if it is complete, and still what was listed.
func openClosed(c *hdfs.Client, f remoteFile) (*hdfs.FileReader, error) {
	name := path.Clean(f.path)
	// The length of an open file leaves out its last block, and nothing in its status says so.
	isClosed, err := callNameNode[struct{ Result bool }](c, "isFileClosed", map[string]any{"src": name})
	if err != nil {
		return nil, err
	} else if !isClosed.Result {
		return nil, errOpenFile
	}
	r, err := c.Open(name)
	if err != nil {
		return nil, err
	} else if now := hdfsEntry(r.Stat()); now.version != f.version || now.size != f.size {
		return nil, errChanged
	}
	return r, nil
}

func (h *hdfsCluster) openRange(ctx context.Context, f remoteFile, start, _ int64) (io.ReadCloser, error) {
	return ask(ctx, h.nodes, func(c *hdfs.Client) (io.ReadCloser, error) {
		r, err := openClosed(c, f)
		if err != nil {
			return nil, err
		}
		if err := checkPlain(r.Stat()); err != nil {
			return nil, err
		}
		// This is the reader's only Seek: in some versions of the library, a later one goes astray.
		_, err = r.Seek(start, io.SeekStart)
		return &hdfsStream{FileReader: r, step: max(1, h.chunkSize/2)}, err
	})
}

// hdfsStream reads less than a checksum's chunk at a time. Given more, the library
// hands over a chunk that failed its checksum, or was cut short, with no error.
type hdfsStream struct {
	*hdfs.FileReader
	step int
}

func (s *hdfsStream) Read(p []byte) (int, error) {
	n, err := s.FileReader.Read(p[:min(len(p), s.step)])
	if err != nil {
		return n, explainHDFS(err)
	}
	return n, nil
}
