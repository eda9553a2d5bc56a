// Package delta reads and commits the metadata of Delta Lake tables, as their PROTOCOL.md specifies it. Package lake
// reads and writes the rows.
//
// A table's log is the folder _delta_log. Version n is the commit file n.json, whose lines are actions: add a file,
// remove one, replace the metadata. A checkpoint holds the sum of all actions up to a version. So a snapshot is made of
// a segment of the log: the newest checkpoint at or before its version, and the commits after that.
//
// A commit creates the next commit file if that is absent.
package delta

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

// table implements [lake.Table].
type table struct {
	root    place.Place
	resolve lake.Resolver
	// parsed has the actions of the log files that were read, which never change, by path, version and part.
	parsed sync.Map
}

// Open returns the table in a folder.
func Open(root place.Place, resolve lake.Resolver) lake.Table {
	return &table{root: root, resolve: resolve}
}

func (t *table) Name() string     { return t.root.Name(t.root.Path) }
func (t *table) Identity() string { return t.root.Identity(t.root.Path) }
func (*table) Format() string     { return lake.Delta }

func (t *table) wrap(err error) error { return t.root.Wrap(t.root.Path, err) }

// inLog returns the path of a file of the log.
func (t *table) inLog(name string) string { return path.Join(t.root.Path, lake.DeltaLog, name) }

// hadoopSchemes has our scheme for those that Hadoop spells otherwise.
var hadoopSchemes = map[string]string{"s3a": "s3", "s3n": "s3", "abfs": "azblob", "abfss": "azblob", "az": "azblob"}

// locate finds the file that an action names by a URI, which may be relative to the table's folder.
func (t *table) locate(ctx context.Context, uri string) (place.Place, error) {
	scheme, _, isAbsolute := strings.Cut(uri, ":/")
	if !isAbsolute || strings.ContainsAny(scheme, "/=%") {
		name := unescape(uri)
		switch {
		case !strings.HasPrefix(name, "/"):
			name = path.Join(t.root.Path, name)
		case !t.root.Local():
			name = name[1:]
		}
		return t.at(name), nil
	}
	parsed, err := url.Parse(uri)
	if err != nil {
		return place.Place{}, t.wrap(errors.New("the log names a file by a malformed URL"))
	}
	if ours, known := hadoopSchemes[parsed.Scheme]; known {
		parsed.Scheme = ours
	}
	if parsed.Scheme == "azblob" && parsed.User != nil { // container@account
		parsed.Host = parsed.User.Username()
	}
	switch {
	case parsed.Scheme == "file" && t.root.Local():
		return t.at(parsed.Path), nil
	case parsed.Scheme == "file":
		return place.Place{}, t.wrap(fmt.Errorf("the log names the local file %s, but the table is not local", parsed.Path))
	case !t.root.Local() && parsed.Scheme == t.root.Root.Scheme: // the table's own options and credentials apply
		other := *t.root.Root
		other.Host = parsed.Host
		return t.resolve(ctx, place.Location{Root: &other}.Spell(strings.TrimPrefix(parsed.Path, "/")))
	default:
		return t.resolve(ctx, parsed.Scheme+"://"+parsed.Host+parsed.Path)
	}
}

// at returns a file of the table's own store. One in the table's folder gets one spelling, however the log has it.
func (t *table) at(name string) place.Place {
	if !path.IsAbs(name) || path.IsAbs(t.root.Path) {
		return t.root.At(name)
	}
	folder, _ := t.root.Address(t.root.Path) // without a working directory, no file can be read anyway
	below, isInside := strings.CutPrefix(name, folder+"/")
	if isInside {
		name = path.Join(t.root.Path, below)
	}
	return t.root.At(name)
}

// unescape takes text that is not percent-encoded as it is.
func unescape(uri string) string {
	name, err := url.PathUnescape(uri)
	if err != nil {
		return uri
	}
	return name
}

// holds reports whether a file lies below the table's folder. A shallow clone also names those of another table.
func (t *table) holds(file place.Place) bool {
	return strings.HasPrefix(file.Identity(file.Path), t.Identity()+"/")
}
