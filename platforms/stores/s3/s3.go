// Package s3 keeps files in Amazon S3, or on any server of its protocol.
//
//	wayang.New(wayang.WithStore(s3.Open, "s3"))
package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/wayang/wayang/internal/base/urlquery"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/stores/internal/objects"
)

// Open is the [platforms.StoreOpener] for s3://[key:secret@]bucket, with the options endpoint, region, profile,
// anonymous, path_style, session_token and kms_key. Without credentials in the URL, the AWS SDK looks in its usual
// places.
func Open(ctx context.Context, root *url.URL) (platforms.Store, error) {
	options, err := objects.Options(root, map[string][]string{
		"region": nil, "profile": nil, "kms_key": nil, "session_token": nil, "path_style": urlquery.Flag,
	})
	if err != nil {
		return nil, err
	}
	client, err := newClient(ctx, root.User, options)
	if err != nil {
		return nil, err
	}
	return objects.New(&service{client, root.Host, options["kms_key"]}), nil
}

func newClient(ctx context.Context, user *url.Userinfo, options map[string]string) (*s3.Client, error) {
	var provider aws.CredentialsProvider
	if secret, _ := user.Password(); secret != "" {
		provider = credentials.NewStaticCredentialsProvider(user.Username(), secret, options["session_token"])
	} else if user != nil {
		return nil, errors.New("the URL has an access key but no secret")
	} else if options["session_token"] != "" {
		return nil, errors.New("the URL has a session token but no access key")
	} else if options["anonymous"] == "true" {
		provider = aws.AnonymousCredentials{}
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithCredentialsProvider(provider),
		config.WithRegion(options["region"]), config.WithDefaultRegion("us-east-1"),
		config.WithSharedConfigProfile(options["profile"]), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, err
	}
	return s3.NewFromConfig(settings, func(o *s3.Options) {
		if endpoint := options["endpoint"]; endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.UsePathStyle = options["path_style"] == "true" || options["path_style"] == "" && o.BaseEndpoint != nil
		// Not every server knows the newer checksums. Parts are sent with an MD5, which all check.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	}), nil
}

type service struct {
	client         *s3.Client
	bucket, kmsKey string
}

func entry(key string, size *int64, etag *string, modified *time.Time) platforms.StoreEntry {
	version := strings.Trim(aws.ToString(etag), `"`)
	return platforms.StoreEntry{Path: key, Size: aws.ToInt64(size), Version: version, Modified: aws.ToTime(modified)}
}

func (s *service) Stat(ctx context.Context, key string) (platforms.StoreEntry, error) {
	object, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: &key})
	if err != nil {
		return platforms.StoreEntry{}, err
	}
	return entry(key, object.ContentLength, object.ETag, object.LastModified), nil
}

func (s *service) List(ctx context.Context, prefix, token string, size int) (objects.Page, error) {
	input := &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: &prefix, Delimiter: new("/"), MaxKeys: new(int32(size))}
	if token != "" {
		input.ContinuationToken = &token
	}
	list, err := s.client.ListObjectsV2(ctx, input)
	if err != nil {
		return objects.Page{}, err
	}
	page := objects.Page{Next: aws.ToString(list.NextContinuationToken)}
	for _, object := range list.Contents {
		page.Objects = append(page.Objects, entry(aws.ToString(object.Key), object.Size, object.ETag, object.LastModified))
	}
	for _, folder := range list.CommonPrefixes {
		page.Prefixes = append(page.Prefixes, aws.ToString(folder.Prefix))
	}
	return page, nil
}

func (s *service) Read(ctx context.Context, file platforms.StoreEntry, offset, length int64) (io.ReadCloser, error) {
	object, err := s.client.GetObject(ctx, &s3.GetObjectInput{
		Bucket: &s.bucket, Key: &file.Path,
		Range: new(objects.ByteRange(offset, length)), IfMatch: new(`"` + file.Version + `"`),
	})
	if err != nil {
		return nil, err
	}
	return object.Body, nil
}

func (s *service) Delete(ctx context.Context, key string) error {
	_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: &key})
	return err
}

func (*service) Refusal(err error) *objects.Refusal {
	// The search for credentials makes requests too, whose answers say nothing about the file.
	operation, ok := errors.AsType[*smithy.OperationError](err)
	if !ok {
		return nil
	}
	if inner, ok := errors.AsType[*smithy.OperationError](operation.Err); ok {
		return &objects.Refusal{Reason: "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
			"or the URL's option profile or anonymous (" + inner.Error() + ")"}
	}
	answer, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || answer.HTTPStatusCode() == 0 {
		return nil
	}
	refusal := &objects.Refusal{Status: answer.HTTPStatusCode()}
	if fault, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Reason = fault.ErrorCode()
		if message := fault.ErrorMessage(); message != http.StatusText(refusal.Status) {
			refusal.Reason += ": " + message
		}
	}
	if region := answer.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && refusal.Status <= http.StatusBadRequest {
		refusal.Reason += fmt.Sprintf("; add region=%s to the URL", region)
	}
	return refusal
}
