package storage

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

// On S3 a stage's home holds no data. Beside the lease, it has:
const (
	uploadMark = "upload-"    // a note of each upload, so that exactly this run's can be aborted
	freshName  = "publishing" // the sign that a directory which did not exist is being filled
)

// upload is a multipart upload.
type upload struct{ Path, ID string }

func (u upload) noteName() string {
	sum := sha256.Sum256([]byte(u.ID))
	return fmt.Sprintf("%s%x", uploadMark, sum[:16])
}

func (b *s3Bucket) note(ctx context.Context, home string, u upload) error {
	text, _ := json.Marshal(u) // two strings
	return b.put(ctx, join(home, u.noteName()), text)
}

func (b *s3Bucket) readNote(ctx context.Context, name string) (u upload, err error) {
	reply, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: keyOf(name)})
	if err != nil {
		return u, b.explain(err)
	}
	defer func() { _ = reply.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(reply.Body, 1<<16)).Decode(&u)
	return u, err
}

func (b *s3Bucket) put(ctx context.Context, name string, data []byte) error {
	sum := md5.Sum(data)
	_, err := b.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: b.name, Key: keyOf(name), Body: bytes.NewReader(data), ContentMD5: aws.String(base64.StdEncoding.EncodeToString(sum[:])),
	})
	return b.explain(err)
}

func (b *s3Bucket) remove(ctx context.Context, name string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: keyOf(name)})
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return b.explain(err)
}

func (b *s3Bucket) abort(ctx context.Context, u upload) error {
	_, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: keyOf(u.Path), UploadId: &u.ID})
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return b.explain(err)
}

// each runs f on the items side by side, and starts no more after a failure.
func each[T any](ctx context.Context, items []T, f func(context.Context, T) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(s3Requests)
	for _, item := range items {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error { return f(ctx, item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// s3Stage publishes by completing uploads.
type s3Stage struct {
	*s3Space
	target    *target
	release   func()
	published map[upload]bool // guarded by mu
	finished  bool
}

func (b *s3Bucket) begin(ctx context.Context, t *target) (stage, error) {
	if t.at.path == "/" && !t.opts.Directory {
		return nil, errors.New("a file needs a name within the bucket")
	}
	home := newHome(t.at.path)
	release, err := takeLease(ctx, home, func(ctx context.Context, lease string) error { return b.put(ctx, lease, nil) })
	if errors.Is(err, fs.ErrPermission) {
		home, release = "", func() {} // a policy may allow the destination and nothing beside it
	} else if err != nil {
		return nil, err
	}
	return &s3Stage{s3Space: newS3Space(ctx, b, t, home), target: t, release: release, published: map[upload]bool{}}, nil
}

func (b *s3Bucket) attach(ctx context.Context, t *target, home, _ string) (workspace, error) {
	if home != "" {
		if leases, err := readLeases(ctx, b.withPrefix(lockName), home); err != nil {
			return nil, err
		} else if len(leases) == 0 {
			return nil, fs.ErrNotExist
		}
	}
	return newS3Space(ctx, b, t, home), nil
}

func (s *s3Stage) home() string { return s.dir }

// discard keeps the home if anything fails, so that the next run can finish the job.
func (s *s3Stage) discard(ctx context.Context) {
	s.release()
	if s.unpublish(ctx) != nil || s.abortUploads(ctx, s.published) != nil || s.dir == "" {
		return
	}
	settled := map[string]bool{}
	for _, u := range slices.AppendSeq(s.uploads, maps.Keys(s.published)) {
		settled[u.noteName()] = true
	}
	_ = s.bucket.clear(ctx, s.dir, s.dst, settled, false)
}

// unpublish takes back a failed commit to a destination that did not exist.
func (s *s3Stage) unpublish(ctx context.Context) error {
	if s.finished || s.target.old != nil || len(s.published) == 0 {
		return nil
	}
	// The marker may be there even if writing it seemed to fail.
	if err := s.bucket.remove(ctx, join(s.dst, successName)); err != nil {
		return err
	}
	return each(ctx, slices.Collect(maps.Keys(s.published)), func(ctx context.Context, u upload) error {
		return s.bucket.remove(ctx, u.Path)
	})
}

// abortUploads stops this process's uploads, and aborts them unless they are published.
func (s *s3Space) abortUploads(ctx context.Context, published map[upload]bool) error {
	s.fail(errEnded)
	s.sending.Wait()
	return each(ctx, s.uploads, func(ctx context.Context, u upload) error {
		if published[u] {
			return nil
		}
		return s.bucket.abort(ctx, u)
	})
}

func (b *s3Bucket) sweep(ctx context.Context, dst string) {
	for _, home := range stagesOf(ctx, b, dst) {
		leases, err := readLeases(ctx, b.withPrefix(lockName), home)
		if err != nil || len(leases) > 0 && !slices.ContainsFunc(leases, hasLapsed) {
			continue
		}
		_, noMark := b.head(ctx, join(home, freshName))
		_, noSuccess := b.head(ctx, join(dst, successName))
		_ = b.clear(ctx, home, dst, nil, noMark == nil && isMissing(noSuccess))
	}
}

// clear aborts the uploads noted in home that are not settled, and then removes home.
// With undo, it also removes the objects that they have become.
func (b *s3Bucket) clear(ctx context.Context, home, dst string, settled map[string]bool, undo bool) error {
	var notes, rest []string
	err := b.list(ctx, home+"/", false, s3PageSize, func(e entry) bool {
		if strings.HasPrefix(path.Base(e.name), uploadMark) {
			notes = append(notes, e.name)
		} else {
			rest = append(rest, e.name)
		}
		return true
	})
	if err == nil {
		err = each(ctx, notes, func(ctx context.Context, note string) error {
			if !settled[path.Base(note)] {
				if err := b.withdraw(ctx, note, dst, undo); err != nil {
					return err
				}
			}
			return b.remove(ctx, note)
		})
	}
	if err != nil {
		return err
	}
	return each(ctx, rest, b.remove)
}

func (b *s3Bucket) withdraw(ctx context.Context, note, dst string, undo bool) error {
	u, err := b.readNote(ctx, note)
	if err != nil || u.Path != dst && !strings.HasPrefix(u.Path, join(dst, "")) {
		return err
	}
	if err := b.abort(ctx, u); err != nil || !undo {
		return err
	}
	return b.remove(ctx, u.Path)
}
