package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
)

const metadataFolder = "metadata"

// Format opens a table by its folder, or by one of its metadata files.
var Format = lake.Format{Name: lake.Iceberg, Open: open}

func open(p place.Place, resolve lake.Resolver) lake.Table {
	f := &folder{place: p, resolve: resolve}
	t := &table{name: p.Name(p.Path), identity: p.Identity(p.Path), catalog: f}
	if _, isFile := metadataStem(path.Base(p.Path)); isFile {
		f.place = p.At(p.Parent(p.Parent(p.Path)))
		t.catalog = &oneFile{f, p}
	}
	return t
}

// folder is the catalog of a table whose metadata files are named v1.metadata.json, v2.metadata.json and so on. A
// commit creates the next of them, unless another writer has. Iceberg's own library calls this a Hadoop table.
type folder struct {
	place   place.Place
	resolve lake.Resolver
}

func (f *folder) load(ctx context.Context) (*version, error) {
	v, err := f.newest(ctx)
	if err != nil {
		return nil, err
	}
	if v.file.ofCatalog {
		v.readOnly = errors.New("a catalog keeps this table, and would not see a commit to its folder; " +
			"write it through that catalog, as --platform NAME=iceberg+https://… does")
	}
	return v, f.locate(ctx, v)
}

func (f *folder) draft(_ context.Context, wish *metadata, _ bool) (*version, error) {
	uri, err := uriOf(f.place)
	if err != nil {
		return nil, f.place.Wrap(f.place.Path, err)
	}
	wish.UUID, wish.Location, wish.LastUpdatedMS = uuid.NewString(), uri, time.Now().UnixMilli()
	v := &version{locations: &locations{open: f.openStore, folder: f.place, uri: uri}, isDraft: true}
	v.text, err = json.Marshal(wish)
	if err != nil {
		return nil, err
	}
	v.metadata, err = parseMetadata(v.text)
	return v, err
}

// locate settles where the files of a version are, given that it was found in this folder.
func (f *folder) locate(ctx context.Context, v *version) error {
	recorded := parseAddress(v.Location)
	v.locations = &locations{open: f.openStore, folder: f.place, recorded: &recorded, uri: v.Location}
	if f.isAt(recorded) {
		return nil
	}
	var err error
	v.uri, err = uriOf(f.place)
	if err != nil {
		v.uri, v.readOnly = v.Location, err
	}
	for s := range v.lineage(v.current()) {
		name, isBelow := parseAddress(s.ManifestList).below(recorded)
		if !isBelow {
			continue
		}
		list := child(f.place, name)
		_, err := list.Store.Stat(ctx, list.Path)
		if errors.Is(err, fs.ErrNotExist) {
			v.recorded = nil
		}
		return list.Wrap(list.Path, place.IgnoreMissing(err))
	}
	return nil
}

// isAt reports whether an address is that of the folder.
func (f *folder) isAt(a address) bool {
	if f.place.Local() {
		return a.scheme == "" && path.IsAbs(a.path) && f.place.Identity(a.path) == f.place.Identity(f.place.Path)
	}
	return a.scheme == f.place.Root.Scheme && a.host == f.place.Root.Host && path.Clean(a.path) == path.Clean(f.place.Path)
}

// openStore uses the folder's credentials and options for any store of the same kind.
func (f *folder) openStore(ctx context.Context, a address) (place.Place, error) {
	root, own := a.root(), f.place.Root
	if root != nil && own != nil && root.Scheme == own.Scheme && (a.account == "" || a.account == own.User.Username()) {
		root.User, root.RawQuery = own.User, own.RawQuery
	}
	store, err := f.resolve(ctx, place.Location{Root: root}.Spell("/"))
	return store.At(a.path), err
}

// oneFile is the catalog of a table that was named by a metadata file.
type oneFile struct {
	folder *folder
	file   place.Place
}

var errOneFile = errors.New("a metadata file is one version of a table, and cannot be written; name the table's folder")

func (o *oneFile) load(ctx context.Context) (*version, error) {
	v, err := readVersion(ctx, o.file)
	if err != nil {
		return nil, err
	}
	v.readOnly = errOneFile
	return v, o.folder.locate(ctx, v)
}

func (o *oneFile) draft(context.Context, *metadata, bool) (*version, error) {
	return nil, o.file.Wrap(o.file.Path, errOneFile)
}

func (o *oneFile) swap(context.Context, *version, *update) error {
	return fmt.Errorf("%w: %w", errRefused, errOneFile)
}
