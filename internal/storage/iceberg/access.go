package iceberg

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// storageCredential is what a catalog vends for the files whose URIs have a prefix.
type storageCredential struct {
	Prefix string            `json:"prefix"`
	Config map[string]string `json:"config"`
}

// access opens the files of a catalog's table with the credentials that the catalog has vended. Without any, a store
// looks for credentials in its usual places.
type access struct {
	resolve lake.Resolver
	renew   func(context.Context) error // calls grant

	renewing sync.Mutex
	mu       sync.Mutex
	grants   []storageCredential // each with all settings; the first has no prefix
	renewAt  time.Time           // zero if the credentials do not expire
	renewed  time.Time
}

// grant takes a table's settings, which win over those of its catalog, and lose to the user's own.
func (a *access) grant(ofCatalog map[string]string, loaded *loadedTable, own map[string]string) {
	grants := append([]storageCredential{{}}, loaded.Credentials...)
	var renewAt time.Time
	for i, vended := range grants {
		config := map[string]string{}
		for _, layer := range []map[string]string{ofCatalog, loaded.Config, vended.Config} {
			maps.Copy(config, layer)
		}
		if own["s3.access-key-id"] != "" {
			delete(config, "s3.session-token") // it belongs to the catalog's key
		}
		maps.Copy(config, own)
		grants[i].Config = config
		for key, value := range config {
			expiry, err := strconv.ParseInt(value, 10, 64)
			if err != nil || !strings.Contains(key, "token-expires-at") {
				continue
			}
			// Half of the time is left to the requests and uploads that are under way.
			halfway := time.Now().Add(time.Until(time.UnixMilli(expiry)) / 2)
			if renewAt.IsZero() || halfway.Before(renewAt) {
				renewAt = halfway
			}
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.grants, a.renewAt = grants, renewAt
}

func (a *access) open(ctx context.Context, at address) (place.Place, error) {
	if at.scheme == "" {
		local, err := a.resolve(ctx, "/")
		return local.At(at.path), err
	}
	return place.Place{Location: place.Location{Root: at.root(), Path: at.path}, Store: vendedStore{a, at}}, nil
}

// configFor returns the settings for a file, renewed if it is time.
func (a *access) configFor(ctx context.Context, file address) map[string]string {
	a.renewing.Lock()
	defer a.renewing.Unlock()
	if a.isDue() {
		_ = a.renew(ctx) // the old credentials still work for a while, and a staged table cannot be loaded
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	best := a.grants[0]
	for _, g := range a.grants[1:] {
		if len(g.Prefix) >= len(best.Prefix) && covers(g.Prefix, file) {
			best = g
		}
	}
	return best.Config
}

// isDue reports whether the credentials should be renewed, at most once in a while.
func (a *access) isDue() bool {
	const pause = 10 * time.Second
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.renewAt.IsZero() || time.Now().Before(a.renewAt) || time.Since(a.renewed) < pause {
		return false
	}
	a.renewed = time.Now()
	return true
}

// covers reports whether a credential's prefix is that of a file. It may be as short as a scheme.
func covers(prefix string, file address) bool {
	if !strings.Contains(prefix, "://") {
		prefix = strings.TrimSuffix(prefix, ":") + "://"
	}
	p := parseAddress(prefix)
	return p.scheme == file.scheme && (p.host == "" || p.host == file.host) && strings.HasPrefix(file.path+"/", p.path)
}

// storeURL spells Iceberg's settings as the URL of one of Wayang's stores.
func storeURL(at address, config map[string]string) string {
	root, options := at.root(), map[string]string{}
	switch at.scheme {
	case "s3":
		options["endpoint"], options["region"] = config["s3.endpoint"], cmp.Or(config["s3.region"], config["client.region"])
		options["path_style"] = strings.ToLower(config["s3.path-style-access"])
		if config["s3.access-key-id"] != "" {
			root.User = url.UserPassword(config["s3.access-key-id"], config["s3.secret-access-key"])
			options["session_token"] = config["s3.session-token"]
		}
	case "gs":
		options["endpoint"], options["token"] = config["gcs.service.host"], config["gcs.oauth2.token"]
		options["anonymous"] = strings.ToLower(config["gcs.no-auth"])
	case "azblob":
		options["endpoint"] = config["adls.endpoint"]
		options["sas_token"] = cmp.Or(config["adls.sas-token."+at.account+".dfs.core.windows.net"],
			config["adls.sas-token."+at.account+".blob.core.windows.net"], config["adls.sas-token."+at.account])
		if key := config["adls.auth.shared-key.account.key"]; key != "" {
			root.User = url.UserPassword(at.account, key)
		}
	}
	query := url.Values{}
	for name, value := range options {
		if value != "" {
			query.Set(name, value)
		}
	}
	root.RawQuery = query.Encode()
	return root.String()
}

// vendedStore is a bucket whose credentials depend on the file and on the time.
type vendedStore struct {
	access *access
	bucket address
}

// withStore makes a request with the current credentials for a path.
func withStore[T any](
	ctx context.Context, s vendedStore, path string, request func(platforms.Store) (T, error),
) (T, error) {
	file := s.bucket
	file.path = path
	p, err := s.access.resolve(ctx, storeURL(file, s.access.configFor(ctx, file)))
	if err != nil {
		var nothing T
		return nothing, err
	}
	return request(p.Store)
}

func (s vendedStore) Stat(ctx context.Context, path string) (platforms.StoreEntry, error) {
	return withStore(ctx, s, path, func(store platforms.Store) (platforms.StoreEntry, error) {
		return store.Stat(ctx, path)
	})
}

func (s vendedStore) List(ctx context.Context, folder string) ([]platforms.StoreEntry, error) {
	return withStore(ctx, s, folder, func(store platforms.Store) ([]platforms.StoreEntry, error) {
		return store.List(ctx, folder)
	})
}

func (s vendedStore) Open(ctx context.Context, file platforms.StoreEntry) (platforms.StoreReader, error) {
	return withStore(ctx, s, file.Path, func(store platforms.Store) (platforms.StoreReader, error) {
		return store.Open(ctx, file)
	})
}

func (s vendedStore) Create(ctx context.Context, path string) (platforms.StoreWriter, error) {
	return withStore(ctx, s, path, func(store platforms.Store) (platforms.StoreWriter, error) {
		return store.Create(ctx, path)
	})
}

func (s vendedStore) Remove(ctx context.Context, path string) error {
	_, err := withStore(ctx, s, path, func(store platforms.Store) (any, error) { return nil, store.Remove(ctx, path) })
	return err
}

// Close does nothing, since the job closes the stores that it has opened.
func (vendedStore) Close() error { return nil }
