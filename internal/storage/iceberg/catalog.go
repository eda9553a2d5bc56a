package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/iceberg/rest"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/platforms"
)

// Catalog is a REST catalog. It implements [lake.Catalog]. The schema of a table is its namespace, with dots between
// the levels.
type Catalog struct {
	name   string
	client *rest.Client
}

// NewCatalog returns the catalog at a URL, which is known by a name. It makes no request.
func NewCatalog(name, url string) (*Catalog, error) {
	client, err := rest.New(url)
	if err != nil {
		return nil, fmt.Errorf("platform %s: %w", name, err)
	}
	return &Catalog{name, client}, nil
}

// Close closes the connections.
func (c *Catalog) Close() error {
	c.client.Close()
	return nil
}

// Tables implements [lake.Catalog].
func (c *Catalog) Tables(ctx context.Context) ([]platforms.TableName, error) {
	ids, err := c.client.Tables(ctx)
	if err != nil {
		return nil, fmt.Errorf("platform %s: %w", c.name, err)
	}
	names := make([]platforms.TableName, len(ids))
	for i, id := range ids {
		schema := strings.Join(id.Namespace, ".")
		names[i] = platforms.TableName{Schema: schema, Name: id.Name, Default: schema == defaultNamespace}
	}
	slices.SortFunc(names, func(a, b platforms.TableName) int {
		return cmp.Or(strings.Compare(a.Schema, b.Schema), strings.Compare(a.Name, b.Name))
	})
	return names, nil
}

// defaultNamespace is that of a table whose name has none, as in Spark.
const defaultNamespace = "default"

// Has implements [lake.Catalog].
func (c *Catalog) Has(ctx context.Context, name platforms.TableName) bool {
	return c.client.Get(ctx, identifierOf(name).Path(), nil) == nil
}

func identifierOf(name platforms.TableName) rest.Identifier {
	return rest.Identifier{Namespace: strings.Split(cmp.Or(name.Schema, defaultNamespace), "."), Name: name.Name}
}

// Open implements [lake.Catalog].
func (c *Catalog) Open(name platforms.TableName, resolve lake.Resolver) lake.Table {
	id := identifierOf(name)
	hosted := &hostedTable{client: c.client, id: id, name: c.name + "." + strings.Join(id.Namespace, ".") + "." + id.Name}
	hosted.access = &access{resolve: resolve, renew: hosted.renewAccess}
	return &table{name: hosted.name, identity: fmt.Sprint(c.client.Identity(), hosted.id), catalog: hosted}
}

// hostedTable is the catalog of one table of a REST catalog.
type hostedTable struct {
	client *rest.Client
	id     rest.Identifier
	name   string
	access *access
}

// loadedTable is the answer to a request that loads or creates a table.
type loadedTable struct {
	Metadata     json.RawMessage            `json:"metadata"`
	Config       map[string]string          `json:"config"`
	Credentials  []storageCredential        `json:"storage-credentials"`
	Restrictions map[string]json.RawMessage `json:"read-restrictions"`
}

func (h *hostedTable) wrap(err error) error { return fmt.Errorf("%s: %w", h.name, err) }

func (h *hostedTable) load(ctx context.Context) (*version, error) {
	var loaded loadedTable
	err := h.client.Get(ctx, h.id.Path(), &loaded)
	if rest.StatusOf(err) == http.StatusNotFound {
		return nil, fmt.Errorf("%s: the catalog has no such table: %w", h.name, fs.ErrNotExist)
	}
	if err != nil {
		return nil, h.wrap(err)
	}
	return h.versionOf(ctx, &loaded)
}

func (h *hostedTable) renewAccess(ctx context.Context) error {
	_, err := h.load(ctx)
	return err
}

func (h *hostedTable) versionOf(ctx context.Context, loaded *loadedTable) (*version, error) {
	for name, value := range loaded.Restrictions {
		if !slices.Contains([]string{"null", "[]", "{}", "true"}, string(value)) {
			return nil, h.wrap(fmt.Errorf("the catalog's read restriction %s is not supported", name))
		}
	}
	config, err := h.client.Config(ctx)
	if err != nil {
		return nil, h.wrap(err)
	}
	if strings.EqualFold(cmp.Or(loaded.Config["scan-planning-mode"], config["scan-planning-mode"]), "server") {
		return nil, h.wrap(errors.New("the catalog demands server-side scan planning, which is not supported"))
	}
	parsed, err := parseMetadata(loaded.Metadata)
	if err != nil {
		return nil, h.wrap(err)
	}
	h.access.grant(config, loaded, h.client.StorageOptions())
	folder, err := h.access.open(ctx, parseAddress(strings.TrimRight(parsed.Location, "/")))
	if err != nil {
		return nil, h.wrap(err)
	}
	return &version{metadata: parsed, locations: &locations{open: h.access.open, folder: folder, uri: parsed.Location}}, nil
}

// draft has the catalog stage the table, which settles its location and its ids, and shows it to nobody. A missing
// namespace is created.
func (h *hostedTable) draft(ctx context.Context, wish *metadata, trial bool) (*version, error) {
	request := object{
		"name": h.id.Name, "schema": wish.Schemas[0], "partition-spec": wish.Specs[0], "stage-create": true,
		"properties": object{"format-version": fmt.Sprint(wish.FormatVersion)},
	}
	var loaded loadedTable
	if !trial {
		err := h.ensureNamespace(ctx, h.id.Namespace)
		if err != nil {
			return nil, h.wrap(err)
		}
	}
	err := h.client.Post(ctx, rest.Path{Namespace: h.id.Namespace, Below: []string{"tables"}}, request, &loaded)
	if rest.StatusOf(err) == http.StatusConflict {
		err = fmt.Errorf("%w: %w", err, platforms.ErrFileChanged) // a rival has created it, so the job starts again
	}
	if err != nil {
		return nil, h.wrap(err)
	}
	v, err := h.versionOf(ctx, &loaded)
	if err != nil {
		return nil, err
	}
	v.isDraft = true
	return v, nil
}

func (h *hostedTable) ensureNamespace(ctx context.Context, namespace []string) error {
	look := func() error { return h.client.Get(ctx, rest.Path{Namespace: namespace}, nil) }
	if len(namespace) == 0 || rest.StatusOf(look()) != http.StatusNotFound {
		return nil // any other fault shows in the next request
	}
	err := h.ensureNamespace(ctx, namespace[:len(namespace)-1])
	if err != nil {
		return err
	}
	err = h.client.Post(ctx, rest.Path{}, object{"namespace": namespace, "properties": object{}}, nil)
	if err != nil && look() != nil { // a rival may have been quicker
		return fmt.Errorf("creating its namespace: %w", err)
	}
	return nil
}
