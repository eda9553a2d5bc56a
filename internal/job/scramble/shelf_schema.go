package scramble

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// database is a platform that can be a shelf.
type database interface {
	platforms.Catalog
	platforms.Keeper
}

// schemaShelf keeps each manifest as a table of one row, and each part as a table with an index on its blocks.
type schemaShelf struct {
	job Job
	database
	platformName string
	schema       string // empty for the default one
}

func newSchemaShelf(job Job, platform, schema string) (shelf, error) {
	keeper, ok := job.Platform(platform).(database)
	if !ok {
		return nil, unusable("%s cannot keep scrambles; give another place with --scrambles", platform)
	}
	return schemaShelf{job, keeper, platform, schema}, nil
}

func (s schemaShelf) String() string { return strings.TrimSuffix(s.platformName+"."+s.schema, ".") }

func (s schemaShelf) platform() string { return s.platformName }

func (s schemaShelf) tableName(n name) platforms.TableName {
	return platforms.TableName{Schema: s.schema, Name: n.String()}
}

func (s schemaShelf) list() ([]name, error) {
	tables, err := s.Tables(s.job.Context())
	if errors.Is(err, fs.ErrNotExist) { // a write makes a database's file
		return nil, nil
	}
	var names []name
	for _, table := range tables {
		n, ok := parseName(table.Name)
		if ok && (table.Schema == s.schema || s.schema == "" && table.Default) {
			names = append(names, n)
		}
	}
	return names, err
}

func (s schemaShelf) readManifest(n name) (data []byte, err error) {
	table, err := s.Table(s.job.Context(), s.tableName(n))
	if err != nil {
		return nil, err
	}
	if len(table.Fields) != 1 || table.Fields[0].Type.Kind != operators.KindText {
		return nil, errDamaged
	}
	// It is read as an aggregate, since the whole platform may be resident. It holds only aggregates itself.
	rows := allOf(table)
	var t totals
	t.add(operators.Max, rows.Cols[0].Ref())
	only := &operators.Aggregate{Input: rows.Node, Calls: t.calls}
	err = s.job.Query(operators.Projection{Node: only, Cols: only.Columns()}, func(batch *vector.Batch) error {
		data = append(data, batch.Columns[0].Bytes(0)...)
		return nil
	})
	return data, err
}

func (s schemaShelf) create(n name, rows operators.Projection) error {
	target := &operators.Target{Platform: s.platformName, Schema: s.schema, Name: n.String(), Mode: operators.Create}
	return s.job.Write(&operators.Write{Input: rows.Node, Cols: rows.Cols, Target: target})
}

func (s schemaShelf) writeManifest(n name, data []byte, _ string) error {
	columns := []operators.Column{operators.NewColumn("manifest", operators.Text)}
	row := &operators.Values{Cols: columns, Rows: [][]operators.Value{{string(data)}}}
	return s.create(n, operators.Projection{Node: row, Cols: columns})
}

func (s schemaShelf) writePart(n name, rows operators.Projection, _ int, _ string) (part, error) {
	rows.Node = &operators.Sort{Input: rows.Node, Keys: []operators.SortKey{{Column: rows.Cols[len(rows.Cols)-1]}}}
	err := s.create(n, rows)
	if err == nil {
		err = s.IndexTable(s.job.Context(), s.tableName(n), blockColumn, n.as(indexItem).String())
	}
	return part{Step: n.step}, err
}

func (s schemaShelf) open(lineage name, parts []part, _, _ int) ([]*operators.Table, error) {
	var tables []*operators.Table
	for _, p := range parts {
		table, err := s.Table(s.job.Context(), s.tableName(p.nameIn(lineage)))
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (s schemaShelf) remove(n name) error { return s.DropTable(s.job.Context(), s.tableName(n)) }
