package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/hfmt/hfmt/record"
)

const (
	s3Attempts = 5
	// s3Requests is how many small requests are made at once.
	s3Requests = 32
)

// s3Bucket is one bucket. A path is a slash and a key.
type s3Bucket struct {
	client  *s3.Client
	name    *string
	cache   *cache
	secrets []string
}

func dialS3(ctx context.Context, bucket string, pages *cache) (remoteSystem, error) {
	if bucket == "" {
		return nil, record.Errorf(record.ErrUsage, "no bucket is named: write s3://BUCKET/path")
	}
	b := &s3Bucket{name: &bucket, cache: pages}
	settings, err := b.loadSettings(ctx)
	if err != nil {
		return nil, err
	}
	b.client = newS3Client(settings)
	// The reply names the bucket's region even if access is denied, which a narrow policy may do.
	_, err = b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: b.name})
	switch response := responseOf(err); {
	case err == nil:
	case response == nil:
		return nil, b.explain(err)
	case response.StatusCode == http.StatusNotFound:
		return nil, record.Errorf(fs.ErrNotExist, "there is no bucket %q", bucket)
	default:
		settings.Region = cmp.Or(response.Header.Get("X-Amz-Bucket-Region"), settings.Region)
		b.client = newS3Client(settings)
	}
	return b, nil
}

func (b *s3Bucket) loadSettings(ctx context.Context) (aws.Config, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if err != nil {
		return settings, fmt.Errorf("reading the AWS configuration: %w", err)
	}
	settings.Region = cmp.Or(settings.Region, "us-east-1")
	settings.RetryMaxAttempts = cmp.Or(settings.RetryMaxAttempts, s3Attempts)
	// Many S3-like servers lack the SDK's newer checksums. Uploads carry Content-MD5 instead.
	settings.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	settings.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	if unsigned := strings.ToLower(os.Getenv("AWS_NO_SIGN_REQUEST")); unsigned == "yes" || unsigned == "true" || unsigned == "1" {
		settings.Credentials = aws.AnonymousCredentials{}
		return settings, nil
	}
	found, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return settings, fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, "+
			"or for a public bucket AWS_NO_SIGN_REQUEST=yes (%w)", b.explain(err))
	}
	b.secrets = []string{found.SecretAccessKey, found.SessionToken}
	return settings, nil
}

func newS3Client(settings aws.Config) *s3.Client {
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		endpoint := aws.ToString(o.BaseEndpoint)
		o.UsePathStyle = endpoint != "" && !strings.Contains(endpoint, ".amazonaws.com")
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithTransportOptions(func(t *http.Transport) {
				t.DialContext, t.MaxIdleConnsPerHost = dialer(defaultTimeout, false), 2*s3Requests
				t.IdleConnTimeout, t.DisableCompression = defaultTimeout/4, true
			})
		}
	})
}

func (b *s3Bucket) pages() *cache { return b.cache }
func (b *s3Bucket) close()        {} // idle connections close themselves

// responseOf returns the server's reply to a failed request, or nil if there was none.
func responseOf(err error) *smithyhttp.Response {
	failure, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || failure.Response == nil || failure.Response.Response == nil || failure.Response.StatusCode == 0 {
		return nil
	}
	return failure.Response
}

func statusOf(err error) int {
	if response := responseOf(err); response != nil {
		return response.StatusCode
	}
	return 0
}

// explain turns the SDK's error into a short one that holds no secret.
func (b *s3Bucket) explain(err error) error {
	if err == nil {
		return nil
	} else if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	text := err.Error()
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		text = "the profile's credential_process failed" // the SDK quotes what it printed
	} else if reply, ok := errors.AsType[smithy.APIError](err); ok {
		text = "S3 answered " + reply.ErrorCode() + ": " + reply.ErrorMessage()
	} else if failure, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		text = "S3 does not answer: " + cmp.Or(errors.Unwrap(failure.Err), failure.Err).Error()
	}
	for _, secret := range b.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	switch text = Redact(strings.TrimSuffix(text, ": ")); statusOf(err) {
	case http.StatusNotFound:
		return record.Errorf(fs.ErrNotExist, "%s", text)
	case http.StatusForbidden:
		return record.Errorf(fs.ErrPermission, "%s (check the AWS credentials, and what they may do)", text)
	}
	return errors.New(text)
}
