// Package azure keeps files in Azure Blob Storage.
//
//	wayang.New(wayang.WithStore(azure.Open, "azblob"))
package azure

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/samber/lo"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/stores/internal/objects"
)

// Open is the [platforms.StoreOpener] for azblob://[account[:key]@]container, with the options endpoint, anonymous
// and sas_token. What the URL leaves out comes from the AZURE_STORAGE_ variables, and then from the Azure SDK's default
// credential.
func Open(_ context.Context, root *url.URL) (platforms.Store, error) {
	options, err := objects.Options(root, map[string][]string{"sas_token": nil})
	if err != nil {
		return nil, err
	}
	client, err := newClient(root, options)
	if err != nil {
		return nil, err
	}
	return objects.New(service{client}), nil
}

type service struct{ client *container.Client }

func entry(key string, size *int64, etag *azcore.ETag, modified *time.Time) platforms.StoreEntry {
	version := strings.Trim(string(lo.FromPtr(etag)), `"`)
	return platforms.StoreEntry{Path: key, Size: lo.FromPtr(size), Version: version, Modified: lo.FromPtr(modified)}
}

func (s service) Stat(ctx context.Context, key string) (platforms.StoreEntry, error) {
	properties, err := s.client.NewBlobClient(key).GetProperties(ctx, nil)
	if err != nil {
		return platforms.StoreEntry{}, err
	}
	return entry(key, properties.ContentLength, properties.ETag, properties.LastModified), nil
}

func (s service) List(ctx context.Context, prefix, token string, size int) (objects.Page, error) {
	options := &container.ListBlobsHierarchyOptions{
		Prefix: &prefix, Marker: lo.EmptyableToPtr(token), MaxResults: new(int32(size)),
	}
	list, err := s.client.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err != nil {
		return objects.Page{}, err
	}
	page := objects.Page{Next: lo.FromPtr(list.NextMarker)}
	segment := lo.FromPtr(list.Segment)
	for _, item := range segment.BlobItems {
		properties := lo.FromPtr(item.Properties)
		object := entry(lo.FromPtr(item.Name), properties.ContentLength, properties.ETag, properties.LastModified)
		page.Objects = append(page.Objects, object)
	}
	for _, folder := range segment.BlobPrefixes {
		page.Prefixes = append(page.Prefixes, lo.FromPtr(folder.Name))
	}
	return page, nil
}

func (s service) Read(ctx context.Context, file platforms.StoreEntry, offset, length int64) (io.ReadCloser, error) {
	unchanged := &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + file.Version + `"`))}
	download, err := s.client.NewBlobClient(file.Path).DownloadStream(ctx, &blob.DownloadStreamOptions{
		Range:            blob.HTTPRange{Offset: offset, Count: length},
		AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: unchanged},
	})
	if err != nil {
		return nil, err
	}
	return download.Body, nil
}

func (s service) Delete(ctx context.Context, key string) error {
	_, err := s.client.NewBlobClient(key).Delete(ctx, nil)
	return err
}

func (service) Refusal(err error) *objects.Refusal {
	if answer, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return &objects.Refusal{Status: answer.StatusCode, Reason: answer.ErrorCode}
	}
	return nil
}

// upload is uncommitted blocks of a blob. Their names are its own, so that it never commits those of another writer.
type upload struct {
	blob  *blockblob.Client
	id    string
	empty bool
}

func (s service) Create(ctx context.Context, key string) (platforms.ConditionalWriter, error) {
	return objects.NewPartWriter(ctx, &upload{blob: s.client.NewBlockBlobClient(key), id: rand.Text()}), nil
}

func (u *upload) block(number int) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%.26s%010d", u.id, number))
}

func (u *upload) Send(ctx context.Context, number int, data []byte) error {
	if len(data) == 0 { // the one part of an empty file, which has no block
		u.empty = true
		return nil
	}
	_, err := u.blob.StageBlock(ctx, u.block(number), streaming.NopCloser(bytes.NewReader(data)), nil)
	return err
}

func (u *upload) Join(ctx context.Context, parts int, ifVersion *string) error {
	var blocks []string
	for number := 0; number < parts && !u.empty; number++ {
		blocks = append(blocks, u.block(number))
	}
	conditions := &blob.ModifiedAccessConditions{}
	switch {
	case ifVersion == nil:
	case *ifVersion == "":
		conditions.IfNoneMatch = new(azcore.ETagAny)
	default:
		conditions.IfMatch = new(azcore.ETag(`"` + *ifVersion + `"`))
	}
	_, err := u.blob.CommitBlockList(ctx, blocks, &blockblob.CommitBlockListOptions{
		AccessConditions: &blob.AccessConditions{ModifiedAccessConditions: conditions},
	})
	return err
}

// Drop has nothing to call: the server deletes uncommitted blocks at the blob's next commit, or after a week.
func (*upload) Drop(context.Context) error { return nil }
