// Package web reads files from web servers.
//
//	wayang.New(wayang.WithStore(web.Open, "https", "http"))
package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/stores/internal/objects"
)

var errReadOnly = errors.New("a file on a web server can only be read")

// Open is the [platforms.StoreOpener] for https://[user:password@]host. The URL's query is sent with each request.
func Open(_ context.Context, root *url.URL) (platforms.Store, error) {
	if root.Host == "" {
		return nil, errors.New("the URL has no host")
	}
	s := &server{root: root, client: &http.Client{CheckRedirect: checkRedirect}, downloads: map[string]download{}}
	return store{objects.New(s), s}, nil
}

func checkRedirect(request *http.Request, via []*http.Request) error {
	const mostRedirects = 10
	request.Header.Del("Referer") // it would show a signed query to the next host
	switch {
	case via[0].URL.Scheme == "https" && request.URL.Scheme != "https":
		return errors.New("the server redirects to an address without TLS")
	case len(via) >= mostRedirects:
		return fmt.Errorf("the server redirects more than %d times", mostRedirects)
	default:
		return nil
	}
}

type store struct {
	platforms.Store
	server *server
}

// Stat gives a request all the time of a transfer, since it may have to download the file.
func (s store) Stat(ctx context.Context, path string) (platforms.StoreEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, objects.TransferTime)
	defer cancel()
	entry, err := s.server.Stat(ctx, path)
	return entry, objects.Explain(s.server, err)
}

func (s store) Close() (err error) {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	for _, d := range s.server.downloads {
		err = errors.Join(err, d.remove())
	}
	clear(s.server.downloads)
	return err
}

// server is an [objects.Service] with no folders and no writes.
type server struct {
	root   *url.URL
	client *http.Client

	mu        sync.Mutex
	downloads map[string]download // by path
}

// download is a copy of a file that its server cannot send in ranges of one version.
type download struct {
	entry platforms.StoreEntry
	file  *os.File
}

func (d download) remove() error { return errors.Join(d.file.Close(), os.Remove(d.file.Name())) }

// get requests a range of a file, or with no range, all of it.
func (s *server) get(ctx context.Context, path, byteRange string) (*http.Response, error) {
	address := *s.root
	address.RawPath = "/" + path
	var err error
	address.Path, err = url.PathUnescape(address.RawPath)
	if err != nil {
		return nil, errors.New("the URL's path is malformed; write a percent sign as %25")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		response.Body.Close()
		return nil, &objects.Refusal{Status: response.StatusCode}
	}
	return response, nil
}

// describe returns the file of which a response has the range from an offset on. The version is empty if the response
// is no such range, or if it does not tell one version of the file from another.
func describe(response *http.Response, path string, offset int64) platforms.StoreEntry {
	entry := platforms.StoreEntry{Path: path}
	var first, last int64
	_, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &entry.Size)
	if err == nil && first == offset && response.Header.Get("Content-Encoding") == "" {
		entry.Version = cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
	}
	entry.Modified, _ = http.ParseTime(response.Header.Get("Last-Modified")) // zero if it is not told
	return entry
}

// Stat asks for the first byte, because a signed URL allows no HEAD request.
func (s *server) Stat(ctx context.Context, path string) (platforms.StoreEntry, error) {
	if d, found := s.downloaded(path); found {
		return d.entry, nil
	}
	response, err := s.get(ctx, path, objects.ByteRange(0, 1))
	if refusal := s.Refusal(err); refusal != nil && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		return s.download(ctx, path) // it is empty
	}
	if err != nil {
		return platforms.StoreEntry{}, err
	}
	response.Body.Close()
	entry := describe(response, path, 0)
	switch {
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return entry, errors.New("the server sends a web page, such as one to sign in, and not a file of data")
	case entry.Version == "":
		return s.download(ctx, path)
	default:
		return entry, nil
	}
}

func (s *server) downloaded(path string) (download, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, found := s.downloads[path]
	return d, found
}

func (s *server) download(ctx context.Context, path string) (platforms.StoreEntry, error) {
	response, err := s.get(ctx, path, "")
	if err != nil {
		return platforms.StoreEntry{}, err
	}
	defer response.Body.Close()
	d := download{entry: describe(response, path, 0)}
	d.file, err = os.CreateTemp("", "wayang-download-")
	if err != nil {
		return d.entry, err
	}
	// The version is that of the contents, so that an incremental load sees whether they have changed.
	hash := sha256.New()
	d.entry.Size, err = io.Copy(io.MultiWriter(d.file, hash), response.Body)
	if err != nil {
		return d.entry, errors.Join(err, d.remove())
	}
	d.entry.Version = hex.EncodeToString(hash.Sum(nil))

	s.mu.Lock()
	defer s.mu.Unlock()
	if first, found := s.downloads[path]; found {
		return first.entry, d.remove()
	}
	s.downloads[path] = d
	return d.entry, nil
}

func (s *server) Read(ctx context.Context, file platforms.StoreEntry, offset, length int64) (io.ReadCloser, error) {
	if d, found := s.downloaded(file.Path); found {
		return io.NopCloser(io.NewSectionReader(d.file, offset, length)), nil
	}
	response, err := s.get(ctx, file.Path, objects.ByteRange(offset, length))
	if refusal := s.Refusal(err); refusal != nil && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		return nil, &objects.Refusal{Status: http.StatusPreconditionFailed} // it has shrunk
	}
	if err != nil {
		return nil, err
	}
	if now := describe(response, file.Path, offset); now.Version != file.Version || now.Size != file.Size {
		response.Body.Close()
		return nil, &objects.Refusal{Status: http.StatusPreconditionFailed}
	}
	return response.Body, nil
}

func (*server) List(context.Context, string, string, int) (objects.Page, error) {
	return objects.Page{}, errors.New("a web server lists no files; name one")
}

func (*server) Create(context.Context, string) (platforms.ConditionalWriter, error) {
	return nil, errReadOnly
}

func (*server) Delete(context.Context, string) error { return errReadOnly }

func (*server) Refusal(err error) *objects.Refusal {
	refusal, _ := errors.AsType[*objects.Refusal](err)
	return refusal
}
