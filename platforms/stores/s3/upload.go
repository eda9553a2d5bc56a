package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"net/url"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/stores/internal/objects"
)

// upload is a multipart upload. Unlike a copy from a hidden key, its commit is quick and has no limit of 5 GB.
type upload struct {
	*service
	key string
	id  *string

	mu   sync.Mutex
	tags map[int]*string
}

func (s *service) Create(ctx context.Context, key string) (platforms.ConditionalWriter, error) {
	started, err := s.startUpload(ctx, key)
	if err != nil {
		return nil, err
	}
	return objects.NewPartWriter(ctx, started), nil
}

func (s *service) startUpload(ctx context.Context, key string) (*upload, error) {
	input := &s3.CreateMultipartUploadInput{Bucket: &s.bucket, Key: &key}
	if s.kmsKey != "" {
		input.ServerSideEncryption, input.SSEKMSKeyId = types.ServerSideEncryptionAwsKms, &s.kmsKey
	}
	request, cancel := context.WithTimeout(ctx, objects.RequestTime)
	defer cancel()
	started, err := s.client.CreateMultipartUpload(request, input)
	if err != nil {
		return nil, err
	}
	return &upload{service: s, key: key, id: started.UploadId, tags: map[int]*string{}}, nil
}

// Copy implements [objects.CopyService].
func (s *service) Copy(ctx context.Context, from, key string) (platforms.ConditionalWriter, error) {
	started, err := s.startUpload(ctx, key)
	if err != nil {
		return nil, err
	}
	return objects.NewPartWriter(ctx, copying{started, from}), nil
}

// copying is an upload whose one part the server takes from another object, of up to 5 GB.
type copying struct {
	*upload
	from string
}

func (c copying) Send(ctx context.Context, _ int, _ []byte) error {
	source := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(c.bucket + "/" + c.from))
	part, err := c.client.UploadPartCopy(ctx, &s3.UploadPartCopyInput{
		Bucket: &c.bucket, Key: &c.key, UploadId: c.id, PartNumber: new(int32(1)), CopySource: &source,
	})
	if err == nil {
		c.tags[0] = part.CopyPartResult.ETag
	}
	return err
}

func (u *upload) Send(ctx context.Context, number int, data []byte) error {
	sum := md5.Sum(data)
	part, err := u.client.UploadPart(ctx, &s3.UploadPartInput{
		Bucket: &u.bucket, Key: &u.key, UploadId: u.id, PartNumber: new(int32(number + 1)),
		Body: bytes.NewReader(data), ContentMD5: new(base64.StdEncoding.EncodeToString(sum[:])),
	})
	if err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.tags[number] = part.ETag
	return nil
}

func (u *upload) Join(ctx context.Context, parts int, ifVersion *string) error {
	all := &types.CompletedMultipartUpload{}
	for number := range parts {
		all.Parts = append(all.Parts, types.CompletedPart{PartNumber: new(int32(number + 1)), ETag: u.tags[number]})
	}
	input := &s3.CompleteMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id, MultipartUpload: all}
	switch {
	case ifVersion == nil:
	case *ifVersion == "":
		input.IfNoneMatch = new("*")
	default:
		input.IfMatch = new(`"` + *ifVersion + `"`)
	}
	_, err := u.client.CompleteMultipartUpload(ctx, input)
	return err
}

func (u *upload) Drop(ctx context.Context) error {
	_, err := u.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{
		Bucket: &u.bucket, Key: &u.key, UploadId: u.id,
	})
	return err
}

// DropUploads implements [objects.UploadService].
func (s *service) DropUploads(ctx context.Context, prefix string, dead func(key string) bool) error {
	found, err := s.dropUploads(ctx, prefix, prefix, dead)
	if err == nil && !found { // MinIO takes a prefix for a whole key, but can list the uploads of the bucket
		_, err = s.dropUploads(ctx, "", prefix, dead)
	}
	return err
}

// dropUploads reports whether the server lists any upload under listed.
func (s *service) dropUploads(ctx context.Context, listed, prefix string, dead func(string) bool) (found bool, err error) {
	pages := s3.NewListMultipartUploadsPaginator(s.client, &s3.ListMultipartUploadsInput{Bucket: &s.bucket, Prefix: &listed})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return found, err
		}
		for _, started := range page.Uploads {
			found = true
			key := aws.ToString(started.Key)
			if !strings.HasPrefix(key, prefix) || !dead(key) {
				continue
			}
			err := (&upload{service: s, key: key, id: started.UploadId}).Drop(ctx)
			if _, gone := errors.AsType[*types.NoSuchUpload](err); err != nil && !gone {
				return found, err
			}
		}
	}
	return found, nil
}
