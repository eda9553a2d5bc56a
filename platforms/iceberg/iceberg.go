// Package iceberg lets jobs read and write Apache Iceberg tables, in folders and in REST catalogs.
//
//	wayang.New(wayang.WithTableFormat(iceberg.Format), wayang.WithOpener(iceberg.Open, iceberg.Schemes...))
package iceberg

import (
	"context"
	"errors"

	"github.com/wayang/wayang/internal/storage/iceberg"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Format is the table format of an Iceberg table's folder or metadata file.
var Format = iceberg.Format

// Schemes are those of a REST catalog's URL.
var Schemes = []string{"iceberg+https", "iceberg+http"}

// Open returns the platform for a REST catalog, given a URL such as iceberg+https://id:secret@host/api?warehouse=sales.
// It makes no connection. The platform only holds tables, whose files the go platform or a cluster reads and writes.
func Open(name, url string) (platforms.Platform, error) {
	catalog, err := iceberg.NewCatalog(name, url)
	if err != nil {
		return nil, err
	}
	return platform{catalog, name}, nil
}

type platform struct {
	*iceberg.Catalog
	name string
}

var errOnlyTables = errors.New("an Iceberg catalog only holds tables, and computes nothing")

func (p platform) Profile() platforms.Profile {
	return platforms.Profile{Name: p.name, Engine: "iceberg", Channel: platforms.Stream}
}

func (platform) Accepts(operators.Node) error { return errOnlyTables }

func (platform) Describe(*platforms.Stage) (string, error) { return "", errOnlyTables }

func (platform) Begin(context.Context, platforms.Job) (platforms.Session, error) {
	return nil, errOnlyTables
}
