package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

// address is a URI of the metadata, in the spelling of Wayang's stores. Nothing in its path is escaped.
type address struct {
	scheme  string // empty for a local file
	host    string
	account string // on Azure
	path    string
}

func parseAddress(uri string) address {
	scheme, rest, hasScheme := strings.Cut(uri, ":/")
	if !hasScheme || len(scheme) < 2 || strings.Contains(scheme, "/") { // one letter is a drive
		return address{path: uri}
	}
	a := address{scheme: strings.ToLower(scheme), path: rest}
	if afterSlashes, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		a.host, a.path, _ = strings.Cut(afterSlashes, "/")
	}
	switch a.scheme {
	case "file":
		return address{path: path.Clean("/" + a.path)}
	case "s3a", "s3n":
		a.scheme = "s3"
	case "gcs":
		a.scheme = "gs"
	case "abfs", "abfss", "wasb", "wasbs":
		container, server, _ := strings.Cut(a.host, "@")
		a.scheme, a.host = "azblob", container
		a.account, _, _ = strings.Cut(server, ".")
	}
	return a
}

// root returns the URL of the address's store, without credentials. It is nil for a local file.
func (a address) root() *url.URL {
	if a.scheme == "" {
		return nil
	}
	root := &url.URL{Scheme: a.scheme, Host: a.host}
	if a.account != "" {
		root.User = url.User(a.account)
	}
	return root
}

// below returns the part of the path that is inside a folder, and whether the address lies there.
func (a address) below(folder address) (string, bool) {
	if a.scheme != folder.scheme || a.host != folder.host {
		return "", false
	}
	return inside(folder.path, a.path)
}

func inside(folder, file string) (string, bool) {
	if folder == "" || folder == "." {
		return file, !path.IsAbs(file)
	}
	return strings.CutPrefix(file, strings.TrimRight(folder, "/")+"/")
}

// child is like [path.Join], but does not clean a name, which in an object store would make it another.
func child(folder place.Place, name string) place.Place {
	if folder.Path == "" {
		return folder.At(name)
	}
	return folder.At(strings.TrimSuffix(folder.Path, "/") + "/" + name)
}

// uriOf returns the URI by which other engines know a place.
func uriOf(p place.Place) (string, error) {
	uri, err := p.Address(p.Path)
	if p.Local() {
		return "file://" + uri, err
	}
	if p.Root.Scheme != "azblob" {
		return uri, err
	}
	account := cmp.Or(p.Root.User.Username(), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	if account == "" {
		return "", errors.New("Iceberg names Azure's files by their account; give it, as in azblob://account@container")
	}
	return "abfss://" + p.Root.Host + "@" + account + ".dfs.core.windows.net/" + p.Path, err
}

// opener opens the store of an address.
type opener func(ctx context.Context, a address) (place.Place, error)

// locations finds the files that a table's metadata names, and names new ones.
type locations struct {
	open   opener
	folder place.Place // where the table is
	// recorded is the location in the metadata. Files below it are looked for in folder, so that a table can be read
	// after it was copied, moved or mounted elsewhere. It is nil if only the metadata was.
	recorded *address
	uri      string // of folder
}

func (l *locations) find(ctx context.Context, uri string) (place.Place, error) {
	a := parseAddress(uri)
	if l.recorded != nil {
		name, isBelow := a.below(*l.recorded)
		if isBelow {
			return child(l.folder, name), nil
		}
	}
	name, isBelow := a.below(parseAddress(l.uri))
	if isBelow {
		return child(l.folder, name), nil
	}
	p, err := l.open(ctx, a)
	if err != nil {
		return p, fmt.Errorf("%s: %w", place.Location{Root: a.root()}.Name(a.path), err)
	}
	return p, nil
}

// name returns the URI to record for a new file.
func (l *locations) name(file place.Place) (string, error) {
	name, isOwn := l.within(file)
	if isOwn {
		return strings.TrimRight(l.uri, "/") + "/" + name, nil
	}
	return uriOf(file)
}

// within returns the path of a file inside the table's folder, and whether it lies there.
func (l *locations) within(file place.Place) (string, bool) { return inFolder(l.folder, file) }

func inFolder(folder, file place.Place) (string, bool) {
	if folder.Name("") != file.Name("") {
		return "", false
	}
	return inside(folder.Path, file.Path)
}

// subfolder returns the folder that a table property names, or else the one with the usual name.
func (l *locations) subfolder(ctx context.Context, property, usual string) (place.Place, error) {
	if property == "" {
		return child(l.folder, usual), nil
	}
	return l.find(ctx, strings.TrimRight(property, "/"))
}

// readPart returns some bytes of a file that the metadata names.
func readPart(ctx context.Context, file formats.File, offset, size int64) ([]byte, error) {
	const most = 1 << 30
	switch {
	case offset < 0 || size < 0 || size > file.Size-offset:
		return nil, fmt.Errorf("%s: the file is shorter than the table's metadata says", file.Name)
	case size > most:
		return nil, fmt.Errorf("%s: the file is larger than 1 GiB", file.Name)
	}
	contents, err := file.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	defer contents.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(contents, offset, size), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return data, nil
}

// readFile is [readPart] for all of a file. A missing file is not taken for a missing table.
func readFile(ctx context.Context, p place.Place) ([]byte, error) {
	file, err := lake.OpenFile(ctx, p)
	if err != nil {
		return nil, err
	}
	return readPart(ctx, file, 0, file.Size)
}

// writeFile writes a file under a name that no other writer uses.
func writeFile(ctx context.Context, file place.Place, data []byte) error {
	return file.SwapFile(ctx, file.Path, "", data)
}
