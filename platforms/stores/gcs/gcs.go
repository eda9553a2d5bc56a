// Package gcs keeps files in Google Cloud Storage.
//
//	wayang.New(wayang.WithStore(gcs.Open, "gs"))
//
// It uses Google's client for the JSON API. The larger client, cloud.google.com/go/storage, also links gRPC's service
// mesh, Envoy and Cloud Monitoring, none of which a job needs.
package gcs

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/stores/internal/objects"
)

// Open is the [platforms.StoreOpener] for gs://bucket, with the options endpoint, anonymous and token. Without a
// token it uses Application Default Credentials.
func Open(ctx context.Context, root *url.URL) (platforms.Store, error) {
	options, err := objects.Options(root, map[string][]string{"token": nil})
	if err != nil {
		return nil, err
	}
	if root.User != nil {
		return nil, errors.New("the URL takes no credentials; set GOOGLE_APPLICATION_CREDENTIALS")
	}
	var settings []option.ClientOption
	if options["anonymous"] == "true" {
		settings = append(settings, option.WithoutAuthentication())
	} else if token := options["token"]; token != "" {
		settings = append(settings, option.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})))
	}
	if endpoint := options["endpoint"]; endpoint != "" {
		settings = append(settings, option.WithEndpoint(endpoint+"/storage/v1/"))
	}
	client, err := storage.NewService(context.WithoutCancel(ctx), settings...) // it renews its token under this context
	if err != nil {
		return nil, err
	}
	return objects.New(service{client.Objects, root.Host}), nil
}

type service struct {
	client *storage.ObjectsService
	bucket string
}

func entry(object *storage.Object) platforms.StoreEntry {
	version := strconv.FormatInt(object.Generation, 10)
	modified, _ := time.Parse(time.RFC3339, object.Updated) // zero if it is not told
	return platforms.StoreEntry{Path: object.Name, Size: int64(object.Size), Version: version, Modified: modified}
}

func (s service) Stat(ctx context.Context, key string) (platforms.StoreEntry, error) {
	object, err := retry(ctx, s.client.Get(s.bucket, key).Context(ctx).Do)
	if err != nil {
		return platforms.StoreEntry{}, err
	}
	return entry(object), nil
}

func (s service) List(ctx context.Context, prefix, token string, size int) (objects.Page, error) {
	call := s.client.List(s.bucket).Prefix(prefix).Delimiter("/").PageToken(token).MaxResults(int64(size))
	list, err := retry(ctx, call.Context(ctx).Do)
	if err != nil {
		return objects.Page{}, err
	}
	page := objects.Page{Prefixes: list.Prefixes, Next: list.NextPageToken}
	for _, object := range list.Items {
		page.Objects = append(page.Objects, entry(object))
	}
	return page, nil
}

// Read asks for one generation, which a bucket that keeps old versions still serves after a change.
func (s service) Read(ctx context.Context, file platforms.StoreEntry, offset, length int64) (io.ReadCloser, error) {
	generation, err := strconv.ParseInt(file.Version, 10, 64)
	if err != nil {
		return nil, err
	}
	call := s.client.Get(s.bucket, file.Path).Generation(generation).Context(ctx)
	call.Header().Set("Range", objects.ByteRange(offset, length))
	answer, err := retry(ctx, call.Download)
	if err != nil {
		return nil, err
	}
	whole := offset == 0 && answer.ContentLength == file.Size
	if answer.StatusCode != http.StatusPartialContent && !whole {
		answer.Body.Close()
		return nil, errors.New("the server unpacks the object while sending it, so it cannot be read in ranges; " +
			"store it without a Content-Encoding")
	}
	return answer.Body, nil
}

func (s service) Delete(ctx context.Context, key string) error {
	call := s.client.Delete(s.bucket, key).Context(ctx)
	_, err := retry(ctx, func(...googleapi.CallOption) (struct{}, error) { return struct{}{}, call.Do() })
	return err
}

func (service) Refusal(err error) *objects.Refusal {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return &objects.Refusal{Status: answer.Code, Reason: answer.Message}
	}
	return nil
}
