package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/hfmt/hfmt/record"
)

func keyOf(name string) *string { return aws.String(strings.TrimPrefix(name, "/")) }

// stat takes a name for a directory if there are keys under it, unless it is an object with contents.
func (b *s3Bucket) stat(ctx context.Context, name string) (entry, error) {
	file, fileErr := entry{}, fs.ErrNotExist
	if !strings.HasSuffix(name, "/") {
		if file, fileErr = b.head(ctx, name); fileErr == nil && file.size > 0 {
			return file, nil
		}
	}
	found := name == "/"
	// Some servers list a directory that has become empty, so only an object counts.
	err := b.list(ctx, join(name, ""), false, 1, func(entry) bool { found = true; return false })
	switch {
	case err == nil && found:
		return entry{name: path.Base(name), mode: fs.ModeDir}, nil
	case err != nil && fileErr != nil:
		return entry{}, err
	case errors.Is(fileErr, fs.ErrPermission):
		// A policy for "name/*" denies the name itself.
		return entry{}, record.Errorf(fs.ErrNotExist, "no such file, or access to it is denied")
	}
	return file, fileErr
}

func (b *s3Bucket) head(ctx context.Context, name string) (entry, error) {
	reply, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: keyOf(name)})
	if statusOf(err) == http.StatusNotFound {
		return entry{}, fs.ErrNotExist
	} else if err != nil {
		return entry{}, b.explain(err)
	}
	return entry{name: path.Base(name), size: aws.ToInt64(reply.ContentLength), version: aws.ToString(reply.ETag)}, nil
}

// list visits what starts with prefix, each named by its whole path, until visit
// returns false. With shallow, keys that go on past a slash show as directories.
func (b *s3Bucket) list(ctx context.Context, prefix string, shallow bool, perPage int32, visit func(entry) bool) error {
	request := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: keyOf(prefix), MaxKeys: &perPage}
	if shallow {
		request.Delimiter = aws.String("/")
	}
	for pages := s3.NewListObjectsV2Paginator(b.client, request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return b.explain(err)
		}
		for _, object := range page.Contents {
			if !visit(objectEntry(object)) {
				return nil
			}
		}
		for _, dir := range page.CommonPrefixes {
			if !visit(entry{name: "/" + aws.ToString(dir.Prefix), mode: fs.ModeDir}) {
				return nil
			}
		}
	}
	return nil
}

const s3PageSize = 1000

func objectEntry(o types.Object) entry {
	return entry{name: "/" + aws.ToString(o.Key), size: aws.ToInt64(o.Size), version: aws.ToString(o.ETag), modified: aws.ToTime(o.LastModified)}
}

func (b *s3Bucket) readDir(ctx context.Context, dir string, want func(string) bool) ([]entry, error) {
	return b.withPrefix("").readDir(ctx, dir, want)
}

func (b *s3Bucket) withPrefix(prefix string) dirReader { return s3Prefix{b, prefix} }

// s3Prefix lists only the names that start with prefix.
type s3Prefix struct {
	bucket *s3Bucket
	prefix string
}

func (p s3Prefix) readDir(ctx context.Context, dir string, want func(string) bool) ([]entry, error) {
	tree, err := p.bucket.listTree(ctx, dir, p.prefix, true)
	if err != nil {
		return nil, err
	}
	return tree.readDir(ctx, dir, want)
}

func (b *s3Bucket) snapshot(ctx context.Context, dir string) (dirReader, error) {
	return b.listTree(ctx, dir, "", false)
}

func (b *s3Bucket) listTree(ctx context.Context, dir, prefix string, shallow bool) (keyTree, error) {
	tree, dir := keyTree{}, join(dir, "")
	return tree, b.list(ctx, dir+prefix, shallow, s3PageSize, func(e entry) bool {
		tree.add(dir, e)
		return true
	})
}

// keyTree is a listing of keys, as directories. Their paths end in a slash.
type keyTree map[string][]entry

// add files e, whose name is its whole path, and the directories between it and dir.
func (t keyTree) add(dir string, e entry) {
	for {
		// A key may hold empty components: "a//b" is "/b" in "a".
		rest := strings.TrimPrefix(e.name, dir)
		name := strings.TrimLeft(rest, "/")
		slash := strings.IndexByte(name, '/')
		if name == "" {
			return // a directory's marker
		} else if slash < 0 {
			e.name = rest
			t[dir] = append(t[dir], e)
			return
		}
		name = rest[:len(rest)-len(name)+slash]
		below := dir + name + "/"
		if _, known := t[below]; !known {
			t[dir], t[below] = append(t[dir], entry{name: name, mode: fs.ModeDir}), nil
		}
		dir = below
	}
}

func (t keyTree) readDir(_ context.Context, dir string, want func(string) bool) ([]entry, error) {
	dir = join(dir, "")
	var entries []entry
	for _, e := range t[dir] {
		_, isDir := t[dir+e.name+"/"]
		isMarker := isDir && !e.mode.IsDir() && e.size == 0
		if !isMarker && want(strings.TrimLeft(e.name, "/")) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (b *s3Bucket) open(ctx context.Context, name string, f File) (Reader, error) {
	return openRemote(ctx, b, name, f)
}

// stride is short because one connection to S3 is slow, and many are fast.
func (b *s3Bucket) stride() int64 { return 4 << 20 }

func (b *s3Bucket) checkEmpty(context.Context, remoteFile) error { return nil }

func (b *s3Bucket) openRange(ctx context.Context, f remoteFile, start, end int64) (io.ReadCloser, error) {
	reply, err := b.client.GetObject(ctx, &s3.GetObjectInput{
		Bucket: b.name, Key: keyOf(f.path), IfMatch: &f.version, Range: aws.String(fmt.Sprintf("bytes=%d-%d", start, end-1)),
	})
	if statusOf(err) == http.StatusPreconditionFailed {
		return nil, errChanged
	} else if err != nil {
		return nil, b.explain(err)
	}
	// Not every S3-like server heeds the condition, or the range.
	if tag := aws.ToString(reply.ETag); tag != "" && strings.Trim(tag, `"`) != strings.Trim(f.version, `"`) {
		err = errChanged
	} else if start > 0 && !strings.HasPrefix(aws.ToString(reply.ContentRange), fmt.Sprintf("bytes %d-", start)) {
		err = fmt.Errorf("the server sent %q for the range from byte %d", aws.ToString(reply.ContentRange), start)
	}
	if err != nil {
		_ = reply.Body.Close()
		return nil, err
	}
	return reply.Body, nil
}
