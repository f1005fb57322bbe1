//go:build compat

package compat

import (
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

type bucket struct {
	remote
	client *s3.Client
	name   *string
}

func TestS3(t *testing.T) {
	startServer(t, "s3")
	settings, err := config.LoadDefaultConfig(t.Context(), config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired))
	succeed(t, err)
	b := &bucket{name: aws.String(os.Getenv("HFMT_TEST_S3_BUCKET")), client: s3.NewFromConfig(settings)}
	b.url, b.put, b.names = "s3://"+*b.name, b.putObject, b.listObjects
	b.writing = func(t *testing.T, dir string) bool { return strings.Contains(b.listObjects(t, dir), "/upload-") }

	b.runCommonTests(t)
	t.Run("many pieces", b.testManyPieces)
	t.Run("wrong secret", b.testWrongSecret)
	t.Run("stopped while uploading", b.testStoppedWhileUploading)
}

func (b *bucket) putObject(t *testing.T, path, content string) {
	t.Helper()
	_, err := b.client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: b.name, Key: aws.String(path[1:]), Body: strings.NewReader(content)})
	succeed(t, err)
}

func (b *bucket) listObjects(t *testing.T, dir string) string {
	t.Helper()
	prefix := dir[1:] + "/"
	objects, err := b.client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix})
	succeed(t, err)
	uploads, err := b.client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: b.name})
	succeed(t, err)
	var names []string
	for _, object := range objects.Contents {
		names = append(names, strings.TrimPrefix(*object.Key, prefix))
	}
	for _, upload := range uploads.Uploads {
		names = append(names, "unfinished:"+*upload.Key)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (b *bucket) testManyPieces(t *testing.T) {
	text := keyedLines(40 << 20)
	source := localCopy(t, text)
	hfmt(t, "convert", "--from", "kvtext", source, b.url+"/pieces.seq")
	wantPairsAtAnySplit(t, text, "s3a://"+*b.name+"/pieces.seq")

	hfmt(t, "convert", source, b.url+"/pieces.txt")
	object, err := b.client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: b.name, Key: aws.String("pieces.txt")})
	succeed(t, err)
	defer func() { _ = object.Body.Close() }()
	if got, err := io.ReadAll(object.Body); string(got) != text || !strings.HasSuffix(*object.ETag, `-6"`) {
		t.Errorf("the object has %d bytes and the tag %s: %v", len(got), *object.ETag, err)
	}
}

func (b *bucket) testWrongSecret(t *testing.T) {
	wantFailure(t, "there is no bucket", "cat", b.url+"-other/x")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	wantFailure(t, "check the AWS credentials", "cat", b.url+"/many")
	wantFailure(t, "check the AWS credentials", "convert", localCopy(t, "a\n"), b.url+"/denied")
}

func (b *bucket) testStoppedWhileUploading(t *testing.T) {
	out, text := b.url+"/stopped/out", keyedLines(20<<20)
	hfmt(t, "convert", localCopy(t, "old\n"), out)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	run := startFeeding(t, text, out, "--overwrite")
	eventually(t, "the upload", func() bool { return b.writing(t, "/stopped") })
	signalServer(t, "s3.weed", syscall.SIGKILL)
	if err := run.finish(text); err == nil || !strings.Contains(err.Error(), "S3 does not answer") {
		t.Errorf("got %v", err)
	}
	reviveServer(t, "s3")
	wantSameRecords(t, "old\n", out)
	hfmt(t, "convert", localCopy(t, "new\n"), out, "--overwrite")
	wantSameRecords(t, "new\n", out)
	b.wantNames(t, "/stopped", "out/_SUCCESS out/part-00000")
}
