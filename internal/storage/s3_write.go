package storage

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/hfmt/hfmt/internal/scratch"
)

const (
	// S3 takes 10,000 pieces of 5 MiB to 5 GiB. Doubling the size every 1,000 allows 8 TiB.
	firstPieceSize = 8 << 20
	piecesPerSize  = 1000
	// pieceInMemory is the size past which a piece waits on the local disk.
	pieceInMemory = 256 << 10
	// piecesInFlight is how many pieces an output sends at once.
	piecesInFlight = 16
)

// s3Space writes multipart uploads, which nobody sees until they are completed.
type s3Space struct {
	bucket *s3Bucket
	dst    string
	dir    string // the stage's home; empty if the credentials do not reach it

	ctx     context.Context // ends at the first failure, which is its cause
	fail    context.CancelCauseFunc
	slots   chan struct{}
	sending sync.WaitGroup

	mu      sync.Mutex
	uploads []upload
}

func newS3Space(ctx context.Context, b *s3Bucket, t *target, home string) *s3Space {
	s := &s3Space{bucket: b, dst: t.at.path, dir: home, slots: make(chan struct{}, piecesInFlight)}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	return s
}

func (s *s3Space) pathOf(name string) string {
	if name == "" {
		return s.dst
	}
	return join(s.dst, name)
}

func (s *s3Space) create(_ context.Context, part *Part) (io.WriteCloser, error) {
	w := &s3Writer{space: s, part: part, piece: new(piece)}
	w.start = sync.OnceValue(func() error { return s.startUpload(part) })
	return w, context.Cause(s.ctx)
}

func (s *s3Space) flush() error {
	s.sending.Wait()
	return context.Cause(s.ctx)
}

func (s *s3Space) startUpload(part *Part) error {
	// An upload that is cut off as it starts could never be aborted, since its ID is lost.
	ctx, cancel := withGrace(s.ctx)
	defer cancel()
	name := s.pathOf(part.Name)
	reply, err := s.bucket.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: s.bucket.name, Key: keyOf(name)})
	if err != nil {
		return s.bucket.explain(err)
	}
	u := upload{Path: name, ID: aws.ToString(reply.UploadId)}
	s.mu.Lock()
	s.uploads, part.Upload = append(s.uploads, u), u.ID
	s.mu.Unlock()
	if s.dir == "" {
		return nil
	}
	return s.bucket.note(ctx, s.dir, u)
}

// s3Writer cuts a file into pieces, and sends each while the next is written.
type s3Writer struct {
	space *s3Space
	part  *Part
	start func() error

	mu     sync.Mutex // an abort closes it from another goroutine
	piece  *piece     // nil once closed
	number int        // of the pieces before it
}

func (w *s3Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	done := 0
	for done < len(p) {
		if w.piece == nil {
			return done, fs.ErrClosed
		}
		room := firstPieceSize<<(w.number/piecesPerSize) - w.piece.size
		if room == 0 {
			w.send(new(piece))
			continue
		}
		n := int(min(room, int64(len(p)-done)))
		if err := w.piece.add(p[done : done+n]); err != nil {
			return done, fmt.Errorf("keeping a piece of the upload in the temporary directory (TMPDIR): %w", err)
		}
		done += n
	}
	return done, context.Cause(w.space.ctx)
}

func (w *s3Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.piece != nil {
		w.send(nil)
	}
	return context.Cause(w.space.ctx)
}

// send starts on the current piece as soon as there is a slot.
func (w *s3Writer) send(next *piece) {
	s, full := w.space, w.piece
	w.piece, w.number = next, w.number+1
	number := w.number
	s.slots <- struct{}{}
	s.sending.Go(func() {
		defer func() { full.close(); <-s.slots }()
		if s.ctx.Err() != nil {
			return
		}
		if err := w.sendPiece(full, number); err != nil {
			s.fail(err)
		}
	})
}

func (w *s3Writer) sendPiece(p *piece, number int) error {
	if err := w.start(); err != nil {
		return err
	}
	sum := md5.New()
	if _, err := io.Copy(sum, p.reader()); err != nil {
		return err
	}
	s := w.space
	reply, err := s.bucket.client.UploadPart(s.ctx, &s3.UploadPartInput{
		Bucket: s.bucket.name, Key: keyOf(s.pathOf(w.part.Name)), UploadId: &w.part.Upload, PartNumber: aws.Int32(int32(number)),
		Body: p.reader(), ContentLength: &p.size, ContentMD5: aws.String(base64.StdEncoding.EncodeToString(sum.Sum(nil))),
	})
	if err != nil {
		return s.bucket.explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(w.part.ETags) < number {
		w.part.ETags = append(w.part.ETags, "")
	}
	w.part.ETags[number-1] = aws.ToString(reply.ETag)
	return nil
}

// piece is bytes that can be sent as often as it takes.
type piece struct {
	memory []byte
	file   *scratch.File
	size   int64
}

func (p *piece) add(data []byte) (err error) {
	if p.size += int64(len(data)); p.size <= pieceInMemory {
		p.memory = append(p.memory, data...)
		return nil
	}
	if p.file == nil {
		if p.file, err = scratch.Create(""); err != nil {
			return err
		}
		if _, err := p.file.Write(p.memory); err != nil {
			return err
		}
		p.memory = nil
	}
	_, err = p.file.Write(data)
	return err
}

func (p *piece) reader() io.ReadSeeker {
	if p.file == nil {
		return bytes.NewReader(p.memory)
	}
	return io.NewSectionReader(p.file, 0, p.size)
}

func (p *piece) close() {
	if p.file != nil {
		_ = p.file.Close()
	}
}
