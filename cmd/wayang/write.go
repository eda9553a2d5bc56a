package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/suggest"
)

// write runs the job that read makes of a statement that writes.
func (s *sqlSession) write(ctx context.Context, wc *wayang.Context, st *statement,
	read func(context.Context, *wayang.Context, *statement) (*wayang.Job, error),
) error {
	if s.readOnly {
		return st.source.Errorf(0, "this statement writes, which --read-only forbids")
	}
	job, err := read(ctx, wc, st)
	if err != nil || job == nil {
		return err
	}
	err = job.Run(ctx)
	// The Go API places a mistake in a target at its caller, which is this file. The user's place is the statement.
	placed, ok := errors.AsType[*compiler.Error](err)
	if ok && strings.HasSuffix(placed.Position.File, "write.go") {
		return st.source.Errorf(0, "%w", placed.Err)
	}
	return err
}

// createTable returns no job if the table may exist, and does. It reads:
//
//	[IF NOT EXISTS] name AS query
func (s *sqlSession) createTable(ctx context.Context, wc *wayang.Context, st *statement) (*wayang.Job, error) {
	mayExist := st.accept("if", "not", "exists")
	name, err := st.tableName()
	if err != nil {
		return nil, err
	}
	if !st.accept("as") {
		return nil, st.errorf("CREATE TABLE takes only a name, AS and a query")
	}
	query, err := st.query()
	if err != nil {
		return nil, err
	}
	if mayExist {
		_, err := wc.SQLFrom(enclosed("SELECT 1 FROM ", name, "")).Fields(ctx)
		if err == nil {
			return nil, nil
		}
	}
	return wc.SQLFrom(query, s.params).ToTable(name.Text, wayang.Create), nil
}

// insert pairs the query's columns with the table's by position. It reads:
//
//	INTO name [( column {, column} )] query
func (s *sqlSession) insert(ctx context.Context, wc *wayang.Context, st *statement) (*wayang.Job, error) {
	if err := st.expect("into"); err != nil {
		return nil, err
	}
	name, err := st.tableName()
	if err != nil {
		return nil, err
	}
	columns, err := wc.SQLFrom(enclosed("SELECT * FROM ", name, "")).Fields(ctx)
	if err != nil {
		return nil, err
	}
	listed := spells(st.peek(), "(") && (spells(st.ahead(2), ",") || spells(st.ahead(2), ")"))
	if listed {
		columns, err = listedColumns(st, columns)
		if err != nil {
			return nil, err
		}
	}
	at := *st
	parts, err := readInserted(st, columns)
	if err != nil {
		return nil, err
	}
	var jobs []*wayang.Job
	for _, part := range parts {
		values, err := wc.SQLFrom(part.query, s.params).Fields(ctx)
		if err != nil {
			return nil, err
		}
		if len(values) > len(columns) || listed && len(values) < len(columns) {
			return nil, at.errorf("INSERT has %d values for %d columns", len(values), len(columns))
		}
		var names, written []string
		for i, column := range columns[:len(values)] {
			names = append(names, quoted(column.Name))
			if !slices.Contains(part.defaults, i) {
				written = append(written, names[i])
			}
		}
		if len(written) == 0 {
			return nil, at.errorf("a row of INSERT needs a value other than DEFAULT")
		}
		rows := wc.SQLFrom(selectFrom(strings.Join(written, ", "), part.query, names), s.params)
		jobs = append(jobs, rows.ToTable(name.Text, wayang.Append))
	}
	return wayang.Together(jobs...), nil
}

// listedColumns reads a list of some of a table's columns.
func listedColumns(st *statement, columns []wayang.Field) ([]wayang.Field, error) {
	at := *st
	ids, err := st.identifiers()
	if err != nil {
		return nil, err
	}
	names := lo.Map(columns, func(column wayang.Field, _ int) string { return column.Name })
	var listed []wayang.Field
	for _, id := range ids {
		found := compiler.Find(id, columns, func(column wayang.Field) string { return column.Name })
		switch {
		case len(found) == 0:
			return nil, at.errorf("unknown column %q%s", id.Name, suggest.Hint(id.Name, names))
		case len(found) > 1:
			return nil, at.errorf("column %q is ambiguous", id.Name)
		case slices.ContainsFunc(listed, func(column wayang.Field) bool { return column.Name == found[0].Name }):
			return nil, at.errorf("column %q is named twice", id.Name)
		}
		listed = append(listed, found[0])
	}
	return listed, nil
}

// copyTo reads:
//
//	(name | path | ( query )) TO path [[WITH] ( option {, option} )]
func (s *sqlSession) copyTo(_ context.Context, wc *wayang.Context, st *statement) (*wayang.Job, error) {
	count := st.countUntil("to")
	if count == len(st.tokens) {
		return nil, st.errorf("COPY needs TO and a path; to load a file, use INSERT INTO … SELECT * FROM 'path'")
	}
	query, err := st.rows(count)
	if err != nil {
		return nil, err
	}
	st.accept("to")
	if st.peek().Kind != sql.StringToken || st.peek().Text == "" {
		return nil, st.expected("a path in single quotes")
	}
	path := st.next().Text
	var options wayang.WriteOptions
	for more := st.accept("with", "(") || st.accept("("); more; {
		if err := readCopyOption(st, &options); err != nil {
			return nil, err
		}
		more = st.accept(",")
		if !more && !st.accept(")") {
			return nil, st.expected("a comma or )")
		}
	}
	return wc.SQLFrom(query, s.params).ToFile(path, options), st.end()
}

func readCopyOption(st *statement, options *wayang.WriteOptions) (err error) {
	switch {
	case st.accept("format"):
		options.Format, err = optionValue(st)
		options.Format = strings.ToLower(options.Format)
		if options.Format == "json" {
			options.Format = "jsonl"
		}
	case st.accept("compression"):
		options.Compression, err = optionValue(st)
		options.Compression = strings.ToLower(options.Compression)
	case st.accept("delimiter"):
		options.Separator, err = optionValue(st)
	case st.accept("null"):
		options.NullText, err = optionValue(st)
	case st.accept("header", "false"):
		options.Header = new(false)
	case st.accept("header", "true"), st.accept("header"):
		options.Header = new(true)
	case st.accept("partition_by"):
		options.PartitionBy, err = st.partitions()
	default:
		err = st.expected("FORMAT, COMPRESSION, DELIMITER, NULL, HEADER or PARTITION_BY")
	}
	return err
}

func optionValue(st *statement) (string, error) {
	if st.peek().Kind != sql.WordToken && st.peek().Kind != sql.StringToken {
		return "", st.expected("a word, or text in single quotes")
	}
	return st.next().Text, nil
}

// partitions reads columns, and Iceberg's transforms such as bucket(16, id):
//
//	( name [( … )] {, name [( … )]} )
func (st *statement) partitions() (terms []string, err error) {
	err = st.expect("(")
	for err == nil {
		var name compiler.Identifier
		name, err = st.identifier()
		if st.accept("(") {
			name.Name += "("
			for len(st.tokens) > 0 && !strings.HasSuffix(name.Name, ")") {
				name.Name += st.next().Text
			}
		}
		terms = append(terms, name.Name)
		if err == nil && !st.accept(",") {
			return terms, st.expect(")")
		}
	}
	return nil, err
}
