// Package objects is the store that S3, Google Cloud Storage and Azure Blob Storage share: folders as prefixes of
// keys, ranged reads of one version, and uploads that show at their commit.
package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/base/urlquery"
	"github.com/wayang/wayang/platforms"
)

// The time that one request may take, retries included. Without these a silent server would hold a job for ever.
const (
	RequestTime  = time.Minute
	TransferTime = 10 * time.Minute
)

const listPage = 1000

// Service is the requests that differ between clouds. Keys are sent as they are, with no escaping of our own, so that
// other programs see the same names.
type Service interface {
	// Stat describes the object with the given key.
	Stat(ctx context.Context, key string) (platforms.StoreEntry, error)
	// List returns one page of what follows a prefix up to the next slash. The first page has the empty token.
	List(ctx context.Context, prefix, token string, size int) (Page, error)
	// Read returns a range of one version of an object. If that version is gone, it fails with status 404 or 412.
	Read(ctx context.Context, file platforms.StoreEntry, offset, length int64) (io.ReadCloser, error)
	// Create starts an object that shows only at its commit.
	Create(ctx context.Context, key string) (platforms.ConditionalWriter, error)
	// Delete removes an object.
	Delete(ctx context.Context, key string) error
	// Refusal returns the server's answer in an error, or nil if there is none.
	Refusal(err error) *Refusal
}

// UploadService is a [Service] that keeps, and bills, the parts of an upload until it is told to drop them.
type UploadService interface {
	// DropUploads discards the uploads whose keys have a prefix and are accepted by dead.
	DropUploads(ctx context.Context, prefix string, dead func(key string) bool) error
}

// CopyService is a [Service] whose server can copy an object.
type CopyService interface {
	// Copy is [Service.Create] for an object that gets the bytes of another when it is prepared.
	Copy(ctx context.Context, from, key string) (platforms.ConditionalWriter, error)
}

// Page is a part of a listing.
type Page struct {
	Objects  []platforms.StoreEntry
	Prefixes []string // each ends with a slash
	Next     string   // the token of the next page, or empty after the last
}

// ByteRange returns the value of an HTTP Range header.
func ByteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// Options checks a bucket's URL and returns its options: endpoint, anonymous and the service's own.
func Options(root *url.URL, own map[string][]string) (map[string]string, error) {
	own["endpoint"], own["anonymous"] = nil, urlquery.Flag
	options, err := urlquery.Parse(root.RawQuery, own)
	if err != nil {
		return nil, err
	}
	if root.Host == "" || strings.Contains(root.Host, ":") {
		return nil, errors.New("the URL's host must be the name of a bucket; a server goes in the option endpoint")
	}
	if text := options["endpoint"]; text != "" {
		endpoint, err := url.Parse(text)
		if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" ||
			endpoint.User != nil || endpoint.RawQuery != "" {
			return nil, errors.New("the URL's option endpoint must be like https://host:port")
		}
		options["endpoint"] = strings.TrimSuffix(text, "/")
	}
	return options, nil
}

type store struct{ service Service }

// New returns the store in a service's bucket.
func New(service Service) platforms.Store { return &store{service} }

func (s *store) Stat(ctx context.Context, path string) (platforms.StoreEntry, error) {
	file, err := platforms.StoreEntry{}, fs.ErrNotExist
	if path != "" {
		file, err = s.statObject(ctx, path)
	}
	if file.Size > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	// Some tools mark a folder with an empty object of its name. A user who may not list can still read an empty file.
	below, listErr := s.listPage(ctx, path, "", 1)
	switch {
	case listErr != nil && err != nil:
		return file, listErr
	case !below.empty() || path == "":
		return platforms.StoreEntry{Path: path, Folder: true}, nil
	default:
		return file, err
	}
}

func (s *store) statObject(ctx context.Context, key string) (platforms.StoreEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTime)
	defer cancel()
	file, err := s.service.Stat(ctx, key)
	return file, s.explain(err)
}

func (s *store) List(ctx context.Context, folder string) ([]platforms.StoreEntry, error) {
	all, err := s.listAll(ctx, folder)
	if err != nil {
		return nil, err
	}
	if all.empty() && folder != "" {
		return nil, fs.ErrNotExist
	}
	var entries []platforms.StoreEntry
	folders := map[string]bool{}
	for _, prefix := range all.Prefixes {
		path := strings.TrimSuffix(prefix, "/")
		if !folders[path] {
			folders[path] = true
			entries = append(entries, platforms.StoreEntry{Path: path, Folder: true})
		}
	}
	for _, object := range all.Objects {
		marksFolder := strings.HasSuffix(object.Path, "/") || object.Size == 0 && folders[object.Path]
		if !marksFolder {
			entries = append(entries, object)
		}
	}
	return entries, nil
}

// listAll joins all the pages of a folder's listing.
func (s *store) listAll(ctx context.Context, folder string) (Page, error) {
	var all Page
	for {
		page, err := s.listPage(ctx, folder, all.Next, listPage)
		if err != nil {
			return Page{}, err
		}
		all.Objects = append(all.Objects, page.Objects...)
		all.Prefixes = append(all.Prefixes, page.Prefixes...)
		all.Next = page.Next
		if all.Next == "" {
			return all, nil
		}
	}
}

// listPage returns the next page that has an entry, since a server may send empty pages before the last.
func (s *store) listPage(ctx context.Context, folder, token string, size int) (Page, error) {
	ctx, cancel := context.WithTimeout(ctx, RequestTime)
	defer cancel()
	if folder != "" {
		folder += "/"
	}
	for {
		page, err := s.service.List(ctx, folder, token, size)
		err = s.explain(err)
		if errors.Is(err, fs.ErrNotExist) {
			return Page{}, errNoBucket
		}
		if err != nil || !page.empty() || page.Next == "" {
			return page, err
		}
		token = page.Next
	}
}

func (p Page) empty() bool { return len(p.Objects) == 0 && len(p.Prefixes) == 0 }

func (s *store) Open(ctx context.Context, file platforms.StoreEntry) (platforms.StoreReader, error) {
	if file.Version == "" {
		return nil, errors.New("the server tells no version of the file")
	}
	return &reader{s, ctx, file}, nil
}

func (s *store) Create(ctx context.Context, path string) (platforms.StoreWriter, error) {
	if path == "" {
		return nil, errors.New("this names a bucket; add a file's name")
	}
	writer, err := s.service.Create(ctx, path)
	if err != nil {
		return nil, s.explainWrite(err)
	}
	return explainedWriter{writer, s, path}, nil
}

// Adopt stages a copy that the server makes.
func (s *store) Adopt(ctx context.Context, from platforms.StoreEntry, path, _ string) (platforms.StoreWriter, error) {
	service, ok := s.service.(CopyService)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	started, err := service.Copy(ctx, from.Path, path)
	if err != nil {
		return nil, s.explainWrite(err)
	}
	writer := explainedWriter{started, s, path}
	if err := writer.Prepare(ctx); err != nil {
		return nil, errors.Join(err, writer.Abort(context.WithoutCancel(ctx)))
	}
	return writer, nil
}

func (s *store) Remove(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, RequestTime)
	defer cancel()
	return s.explain(s.service.Delete(ctx, path))
}

func (s *store) DropUploads(ctx context.Context, folder string, dead func(path string) bool) error {
	service, ok := s.service.(UploadService)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, TransferTime)
	defer cancel()
	if folder != "" {
		folder += "/"
	}
	return s.explain(service.DropUploads(ctx, folder, dead))
}

func (s *store) Close() error { return nil }
