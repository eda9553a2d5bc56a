// Package delta lets jobs read and write Delta Lake tables, on any store:
//
//	wayang.New(wayang.WithTableFormat(delta.Format))
//
// docs/lakes.md describes them.
package delta

import (
	"github.com/wayang/wayang/internal/storage/delta"
	"github.com/wayang/wayang/internal/storage/lake"
)

// Format is Delta Lake.
var Format = lake.Format{Name: lake.Delta, Open: delta.Open}
