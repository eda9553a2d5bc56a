package spark

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
)

// shareQuery is the SQL that turns the rows in a share's files, which it calls r, into the table's.
type shareQuery struct {
	columns []string // for each of the scan's
	joins   string
}

func (s *session) readShare(ctx context.Context, shape view, share *lake.Share) (view, error) {
	key := keyOf(share.Files)
	rows, err := storedRows(share, key)
	if err != nil {
		return view{}, err
	}
	stored, err := s.define(ctx, view{}, rows)
	if err != nil {
		return view{}, err
	}
	q := shareQuery{columns: make([]string, len(shape.Columns))}
	for i, column := range share.Columns {
		q.columns[i] = fmt.Sprintf("r.c%d", i)
		if !column.Type.Equal(shape.Columns[i].Type) {
			q.columns[i] = castTo(q.columns[i], shape.Columns[i].Type)
		}
	}
	err = s.joinMetadata(ctx, &q, shape, share, key)
	if err != nil {
		return view{}, err
	}
	list := []string{"0"} // a scan may have no columns
	for i, sql := range q.columns {
		list = append(list, fmt.Sprintf("%s AS c%d", sql, i))
	}
	relation := query("SELECT " + strings.Join(list, ", ") + " FROM " + stored.Name + " r" + q.joins)
	return s.define(ctx, shape, shaped(relation, shape, func(i int) string { return fmt.Sprintf("c%d", i) }))
}

// storedRows reads a share's files. Each row has its file's key, its position, and ci for each column i that is stored.
func storedRows(share *lake.Share, key fileKey) (*connect.Relation, error) {
	source := parquetSource()
	for _, file := range share.Files {
		path, err := pathToRead(file.Address)
		if err != nil {
			return nil, err
		}
		source.Paths = append(source.Paths, path)
	}
	// Spark adds underscores to the name of its own column until no stored one has it.
	metadata := "_metadata"
	for slices.ContainsFunc(share.Columns, func(c parquet.StoredColumn) bool { return c.Name == metadata }) {
		metadata = "_" + metadata
	}
	list := []string{key.sql(metadata) + " AS file", metadata + ".row_index AS position"}
	var schema []string
	for i, column := range share.Columns {
		if column.Name == "" {
			continue
		}
		name, err := typeName(column.Type)
		if err != nil {
			return nil, err
		}
		if declared := quoteName(column.Name) + " " + name; !slices.Contains(schema, declared) {
			schema = append(schema, declared)
		}
		list = append(list, fmt.Sprintf("%s AS c%d", storedValue(column.Name, column.Type), i))
	}
	if len(schema) == 0 {
		schema = []string{"wayang_no_column INT"}
	}
	source.Schema = new(strings.Join(schema, ", "))
	return selecting(reading(source), list...), nil
}

// joinMetadata gives a query the columns that its files lack, and leaves out their deleted rows.
func (s *session) joinMetadata(ctx context.Context, q *shareQuery, shape view, share *lake.Share, key fileKey) error {
	var lacking []int
	columns := []operators.Column{
		operators.NewColumn("key", operators.Text), operators.NewColumn("number", operators.BigInt),
	}
	for i, column := range share.Columns {
		if column.Name == "" {
			lacking = append(lacking, i)
			columns = append(columns, operators.NewColumn("constant", shape.Columns[i].Type))
		}
	}
	hasDeletes := slices.ContainsFunc(share.Files, func(file lake.SharedFile) bool { return file.Deleted != nil })
	if len(lacking) == 0 && !hasDeletes {
		return nil
	}
	rows := &batches{}
	for number, file := range share.Files {
		row := []operators.Value{key.of(file.Address), int64(number)}
		for _, i := range lacking {
			row = append(row, file.Constants[i])
		}
		rows.add(columns, row...)
	}
	files, err := s.load(ctx, view{Columns: columns}, rows)
	if err != nil {
		return err
	}
	for j, i := range lacking {
		q.columns[i] = "f." + fieldOf(files, columns[2+j])
	}
	q.joins = fmt.Sprintf(" JOIN (SELECT /*+ BROADCAST(v) */ * FROM %s v) f ON r.file = f.%s",
		files.Name, fieldOf(files, columns[0]))
	if !hasDeletes {
		return nil
	}
	words, err := s.loadDeleted(ctx, share.Files)
	if err != nil {
		return err
	}
	field := func(i int) string { return "d." + fieldOf(words, words.Columns[i]) }
	q.joins += fmt.Sprintf(" LEFT ANTI JOIN %s d ON %s = f.%s AND %s = r.position div 64"+
		" AND bit_get(%s, CAST(r.position %% 64 AS INT)) = 1",
		words.Name, field(0), fieldOf(files, columns[1]), field(1), field(2))
	return nil
}

// loadDeleted sends the words of the files' bitmaps that have a deleted row, each after the number of its file and its
// own number.
func (s *session) loadDeleted(ctx context.Context, files []lake.SharedFile) (view, error) {
	var columns []operators.Column
	for _, name := range []string{"file", "number", "word"} {
		columns = append(columns, operators.NewColumn(name, operators.BigInt))
	}
	rows := &batches{}
	for file := range files {
		for number, word := range files[file].Deleted {
			if word != 0 {
				rows.add(columns, int64(file), int64(number), int64(word))
			}
		}
	}
	return s.load(ctx, view{Columns: columns}, rows)
}

// fileKey is the end of a path that tells some files apart. Spark spells the start of a path in its own way.
type fileKey struct {
	parts   int  // how many names it has
	escaped bool // whether Spark, which gives a path as a URI, may have escaped a character of it
}

func keyOf(files []lake.SharedFile) fileKey {
	for key := (fileKey{parts: 1}); ; key.parts++ {
		keys, whole := map[string]bool{}, true
		for _, file := range files {
			text := key.of(file.Address)
			keys[text] = true
			whole = whole && text == file.Address
			key.escaped = key.escaped || strings.ContainsFunc(text, mayBeEscaped)
		}
		if len(keys) == len(files) || whole {
			return key
		}
	}
}

func mayBeEscaped(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && !strings.ContainsRune("0123456789-_.=/", c)
}

func (k fileKey) of(address string) string {
	names := strings.Split(address, "/")
	return strings.Join(names[max(0, len(names)-k.parts):], "/")
}

func (k fileKey) sql(metadata string) string {
	sql := fmt.Sprintf("substring_index(%s.file_path, '/', -%d)", metadata, k.parts)
	if k.escaped {
		return "url_decode(replace(" + sql + ", '+', '%2B'))"
	}
	return sql
}
