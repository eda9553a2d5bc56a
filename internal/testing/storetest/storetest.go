// Package storetest checks a store against a running server.
package storetest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wayang/wayang/platforms"
)

// Server is a store's opener and the URL of a bucket or a file system that the tests may fill.
type Server struct {
	Open platforms.StoreOpener
	Root url.URL
}

// Find returns the server whose URL is in an environment variable, or skips the test.
func Find(t *testing.T, variable string, open platforms.StoreOpener) Server {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	root, err := url.Parse(os.Getenv(variable))
	must(t, err)
	return Server{open, *root}
}

// DeadAddress returns an address on loopback that was listening a moment ago and is now closed.
func DeadAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

// Run checks the contract of [platforms.Store], and then jobs on top of it.
func (s Server) Run(t *testing.T) {
	store, err := s.Open(t.Context(), &s.Root)
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	for name, check := range map[string]func(fixture){
		"listing": checkListing, "dots": checkDots, "ranges": checkRanges, "commit": checkCommit, "abort": checkAbort,
		"version": checkVersion, "conditions": checkConditions, "race": checkRace,
		"uploads": checkUploads, "modes": s.checkModes, "writers": s.checkWriters,
		"formats": s.checkFormats, "partitions": s.checkPartitions,
		"failed job": s.checkFailedJob, "adoption": checkAdoption,
	} {
		t.Run(name, func(t *testing.T) { check(fixture{t, store, "test-" + rand.Text()}) })
	}
}

// fixture is a test with a folder of its own.
type fixture struct {
	*testing.T
	store  platforms.Store
	folder string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fixture) start(name string, data []byte) platforms.StoreWriter {
	f.Helper()
	w, err := f.store.Create(f.Context(), f.folder+"/"+name)
	must(f, err)
	_, err = w.Write(data)
	must(f, err)
	return w
}

func (f fixture) put(name string, data []byte) platforms.StoreEntry {
	f.Helper()
	w := f.start(name, data)
	must(f, w.Prepare(f.Context()))
	must(f, w.Commit(f.Context()))
	entry, err := f.store.Stat(f.Context(), f.folder+"/"+name)
	must(f, err)
	return entry
}

func (f fixture) open(entry platforms.StoreEntry) platforms.StoreReader {
	f.Helper()
	r, err := f.store.Open(f.Context(), entry)
	must(f, err)
	f.Cleanup(func() { must(f, r.Close()) })
	return r
}

func (f fixture) wantText(name, want string) {
	f.Helper()
	entry, err := f.store.Stat(f.Context(), f.folder+"/"+name)
	must(f, err)
	if got, err := io.ReadAll(io.NewSectionReader(f.open(entry), 0, entry.Size)); err != nil || string(got) != want {
		f.Errorf("%s holds %.40q (%v), want %q", name, got, err, want)
	}
}

func (f fixture) list() []platforms.StoreEntry {
	f.Helper()
	entries, err := f.store.List(f.Context(), f.folder)
	must(f, err)
	return entries
}

func (f fixture) wantNames(want ...string) {
	f.Helper()
	var got []string
	for _, entry := range f.list() {
		got = append(got, strings.TrimPrefix(entry.Path, f.folder+"/"))
		if entry.Folder {
			got[len(got)-1] += "/"
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		f.Errorf("the folder holds %q, want %q", got, want)
	}
}

func checkListing(f fixture) {
	const odd = "a b+ü%20#&=.csv"
	file := f.put(odd, []byte("odd"))
	f.put("empty", nil)
	f.put("sub/deep/x", []byte("x"))
	f.put("subway", []byte("y"))
	f.wantNames(odd, "empty", "sub/", "subway")
	f.wantText(odd, "odd")
	f.wantText("empty", "")
	isFile := func(listed platforms.StoreEntry) bool {
		gap := listed.Modified.Sub(file.Modified).Abs() // S3's listings are more precise than its headers
		listed.Modified = file.Modified
		return listed == file && gap <= time.Second
	}
	if !slices.ContainsFunc(f.list(), isFile) || time.Since(file.Modified).Abs() > time.Hour {
		f.Errorf("Stat gives %v, but List %v", file, f.list())
	}
	for _, folder := range []string{"", f.folder + "/sub"} {
		if entry, err := f.store.Stat(f.Context(), folder); err != nil || !entry.Folder {
			f.Errorf("Stat(%q) = %v, %v, want a folder", folder, entry, err)
		}
	}
	must(f, f.store.Remove(f.Context(), file.Path))
	for _, missing := range []string{file.Path, f.folder + "/su"} {
		_, statErr := f.store.Stat(f.Context(), missing)
		_, listErr := f.store.List(f.Context(), missing)
		if !errors.Is(statErr, fs.ErrNotExist) || !errors.Is(listErr, fs.ErrNotExist) {
			f.Errorf("%s is missing, but Stat gives %v and List %v", missing, statErr, listErr)
		}
	}
}

// checkDots reads a file under the same key as it was written, although its path holds "../".
func checkDots(f fixture) {
	f.put("k=a../x", []byte("x"))
	f.wantNames("k=a../")
	f.wantText("k=a../x", "x")
}

func checkRanges(f fixture) {
	const part = 8 << 20
	data := make([]byte, part+5000)
	_, _ = rand.Read(data)
	r := f.open(f.put("big", data))
	var readers sync.WaitGroup
	for _, span := range [][2]int{
		{0, len(data)}, {1, 1}, {1<<20 - 3, 7}, {part - 100, 200}, {len(data) - 8, 8}, {len(data) - 8, 9}, {len(data), 1},
	} {
		readers.Go(func() {
			got, want := make([]byte, span[1]), data[span[0]:min(len(data), span[0]+span[1])]
			n, err := r.ReadAt(got, int64(span[0]))
			if !bytes.Equal(got[:n], want) || n < len(got) && err != io.EOF || n == len(got) && err != nil { //nolint:errorlint
				f.Errorf("range %v: %d bytes, %v; want the %d that were written", span, n, err, len(want))
			}
		})
	}
	readers.Wait()
}

func checkCommit(f fixture) {
	f.put("file", []byte("old"))
	replacing, adding := f.start("file", []byte("new")), f.start("other", []byte("added"))
	must(f, errors.Join(replacing.Prepare(f.Context()), adding.Prepare(f.Context())))
	f.wantText("file", "old")
	for _, entry := range f.list() {
		if entry.Path != f.folder+"/file" && !strings.HasPrefix(entry.Path, f.folder+"/.") {
			f.Errorf("%s shows before its commit", entry.Path)
		}
	}
	must(f, errors.Join(replacing.Commit(f.Context()), adding.Commit(f.Context())))
	f.wantText("file", "new")
	f.wantNames("file", "other")
}

func checkAbort(f fixture) {
	f.put("file", []byte("old"))
	prepared := f.start("file", []byte("new"))
	must(f, prepared.Prepare(f.Context()))
	must(f, prepared.Abort(f.Context()))
	must(f, f.start("sub/halfway", make([]byte, 9<<20)).Abort(f.Context()))
	f.wantText("file", "old")
	f.wantNames("file")
}

func checkVersion(f fixture) {
	r := f.open(f.put("file", []byte("old")))
	f.put("file", []byte("new"))
	got := make([]byte, 3)
	if _, err := r.ReadAt(got, 0); !errors.Is(err, platforms.ErrFileChanged) {
		f.Errorf("a read of a replaced file gives %q, %v", got, err)
	}
}
