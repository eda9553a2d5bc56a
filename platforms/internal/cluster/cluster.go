// Package cluster holds what the engines on other machines share: the URL options that say which files they see and
// how large they are. No path of this machine is taken to exist there, unless the URL says so.
//
//	sees=PATH     a folder or a store's URL that every machine of the cluster reads under that name; repeatable
//	staging=PATH  a folder that this process and the cluster both read and write under that name
//	cores=N       how many cores a job gets there
//	worker=PATH   the program, built for the cluster's machines, that runs Go functions; by default this one
package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/urlquery"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const mostCores = 1 << 15

// Config is what a URL says about a cluster.
type Config struct {
	Sees    []string // absolute paths and URLs, each ending in a slash
	Staging string   // an absolute path, or empty
	Cores   int      // zero if the URL does not say
	Worker  string   // a path on this machine, or empty
}

// Parse reads a URL's query. It returns apart the engine's own options, which are given as for [urlquery.Parse].
func Parse(query string, own map[string][]string) (c Config, options map[string]string, err error) {
	values, malformed := url.ParseQuery(query)
	sees := values["sees"]
	if malformed == nil {
		values.Del("sees")
		query = values.Encode()
	}
	known := map[string][]string{"sees": nil, "staging": nil, "cores": nil, "worker": nil}
	maps.Copy(known, own)
	if options, err = urlquery.Parse(query, known); err != nil {
		return c, nil, err
	}
	for _, place := range sees {
		folder, ok := asFolder(place)
		if !ok {
			return c, nil, errors.New("the URL's option sees must be an absolute path, or a store's URL without " +
				"a user or a query, such as s3://bucket/folder")
		}
		c.Sees = append(c.Sees, folder)
	}
	if c.Staging = options["staging"]; c.Staging != "" && !filepath.IsAbs(c.Staging) {
		return c, nil, errors.New("the URL's option staging must be an absolute path")
	}
	if cores, ok := options["cores"]; ok {
		if c.Cores, err = strconv.Atoi(cores); err != nil || c.Cores < 1 || c.Cores > mostCores {
			return c, nil, fmt.Errorf("the URL's option cores must be a whole number from 1 to %d", mostCores)
		}
	}
	c.Worker = options["worker"]
	delete(options, "worker")
	delete(options, "staging")
	delete(options, "cores")
	return c, options, nil
}

func asFolder(place string) (string, bool) {
	scheme, rest, isURL := strings.Cut(strings.TrimPrefix(place, "file://"), "://")
	if !isURL {
		return strings.TrimSuffix(filepath.ToSlash(filepath.Clean(scheme)), "/") + "/", filepath.IsAbs(scheme)
	}
	host, _, _ := strings.Cut(rest, "/")
	ok := scheme != "" && host != "" && !strings.Contains(host, "@") && !strings.Contains(rest, "?")
	return strings.ToLower(scheme) + "://" + strings.TrimRight(rest, "/") + "/", ok
}

// Visible reports whether the cluster sees an absolute path, or a URL without its user and query.
func (c Config) Visible(address string) bool {
	address = filepath.ToSlash(address) + "/"
	return !strings.Contains(address, "/../") &&
		slices.ContainsFunc(c.Sees, func(folder string) bool { return strings.HasPrefix(address, folder) })
}

// Files returns a scan's files as they are now, if the cluster sees them and another program would read the scan's
// fields just as Wayang does. Otherwise it says why not. It touches no file that the cluster does not see.
func (c Config) Files(ctx context.Context, scan *operators.Scan) (*platforms.PortableFiles, error) {
	source, ok := scan.Table.Handle.(platforms.FileSource)
	if !ok {
		return nil, errors.New("the table is not in files")
	}
	address, err := source.Address()
	if err != nil {
		return nil, err
	}
	if !c.Visible(address) {
		return nil, unseen(scan.Table.Name)
	}
	return source.PortableFiles(ctx, scan.Fields)
}

// Target returns the address and compression of a target that is one Parquet file which the cluster sees. Otherwise
// it says why not. Programs differ in how they spell values in the other formats.
func (c Config) Target(target *operators.Target) (address, compression string, err error) {
	sink, ok := target.Handle.(platforms.FileSink)
	if !ok {
		return "", "", errors.New("the target is not one Parquet file")
	}
	address, compression, err = sink.ParquetFile()
	if err == nil && !c.Visible(address) {
		return "", "", unseen(target.Name)
	}
	return address, compression, err
}

// CheckVisible fails unless the cluster sees an address, which is that of the named table or file.
func (c Config) CheckVisible(address, name string) error {
	if c.Visible(address) {
		return nil
	}
	return unseen(name)
}

func unseen(name string) error {
	return fmt.Errorf("the cluster does not see %s; if it can, add the folder to its URL as sees=", name)
}

// Scale turns costs that were measured on some cores into those of this cluster. What is fixed stays, and so do the
// moves in and out, which pass through this one process.
func (c Config) Scale(costs platforms.Costs, measuredCores int) platforms.Costs {
	if c.Cores == 0 {
		return costs
	}
	scaled, share := platforms.Costs{}, float64(measuredCores)/float64(c.Cores)
	for work, rate := range costs {
		if work != platforms.FetchWork && work != platforms.LoadWork {
			rate.PerRow, rate.PerValue = rate.PerRow*share, rate.PerValue*share
		}
		scaled[work] = rate
	}
	return scaled
}
