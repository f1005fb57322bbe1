package storage

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// publish removes the old _SUCCESS, completes the uploads, removes what else is old, and writes _SUCCESS.
func (s *s3Stage) publish(ctx context.Context, parts []*Part) error {
	t := s.target
	if err := t.reinspect(ctx); err != nil {
		return err
	}
	stale, err := s.staleObjects(ctx, parts)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // from here on, stopping is worse than finishing
	success := join(s.dst, successName)
	marked := t.opts.Directory && !t.opts.NoSuccess
	switch {
	case t.old != nil && t.old.mode.IsDir():
		err = s.bucket.remove(ctx, success)
	case t.old == nil && marked && s.dir != "":
		err = s.bucket.put(ctx, join(s.dir, freshName), nil)
	}
	// An old index must never describe a new file, and some servers cannot hold an object and a directory of one name.
	if err == nil && (t.old == nil || !t.old.mode.IsDir() || !t.opts.Directory) {
		err, stale = each(ctx, stale, s.bucket.remove), nil
	}
	if err == nil && len(parts) > 0 {
		err = s.complete(ctx, parts[0]) // alone, so that of two racing runs one loses before it shows anything
	}
	if err == nil && len(parts) > 1 {
		err = each(ctx, parts[1:], s.complete)
	}
	if err == nil {
		err = each(ctx, stale, s.bucket.remove)
	}
	if err == nil && marked {
		err = s.bucket.put(ctx, success, nil)
	}
	s.finished = err == nil
	return err
}

// staleObjects returns the old objects that no new one replaces.
func (s *s3Stage) staleObjects(ctx context.Context, parts []*Part) ([]string, error) {
	var stale []string
	switch old := s.target.old; {
	case old != nil && !old.mode.IsDir() && s.target.opts.Directory:
		return []string{s.dst}, nil
	case old == nil || !old.mode.IsDir():
		for _, name := range s.target.companions() {
			if _, err := s.bucket.head(ctx, name); err == nil {
				stale = append(stale, name)
			}
		}
		return stale, nil
	}
	replaced := map[string]bool{}
	for _, part := range parts {
		replaced[s.pathOf(part.Name)] = true
	}
	err := s.bucket.list(ctx, join(s.dst, ""), false, s3PageSize, func(e entry) bool {
		// Some servers take the removal of a directory's marker for that of the directory.
		keptMarker := strings.HasSuffix(e.name, "/") && s.target.opts.Directory
		if !replaced[e.name] && !keptMarker && !isStageName(path.Base(parent(e.name))) {
			stale = append(stale, e.name)
		}
		return true
	})
	return stale, err
}

func (s *s3Stage) complete(ctx context.Context, part *Part) error {
	u := upload{Path: s.pathOf(part.Name), ID: part.Upload}
	request := &s3.CompleteMultipartUploadInput{
		Bucket: s.bucket.name, Key: keyOf(u.Path), UploadId: &u.ID, MultipartUpload: &types.CompletedMultipartUpload{},
	}
	for i, tag := range part.ETags {
		piece := types.CompletedPart{ETag: &tag, PartNumber: aws.Int32(int32(i + 1))}
		request.MultipartUpload.Parts = append(request.MultipartUpload.Parts, piece)
	}
	if s.target.old == nil {
		request.IfNoneMatch = aws.String("*")
	}
	_, err := s.bucket.client.CompleteMultipartUpload(ctx, request)
	if statusOf(err) == http.StatusNotImplemented {
		request.IfNoneMatch = nil
		_, err = s.bucket.client.CompleteMultipartUpload(ctx, request)
	}
	if status := statusOf(err); status == http.StatusPreconditionFailed || status == http.StatusConflict {
		return errAppeared
	} else if err != nil {
		return s.bucket.explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.published[u] = true
	return nil
}
