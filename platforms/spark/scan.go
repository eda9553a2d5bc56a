package spark

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
)

// globEscapes keeps Spark from taking a file's name for a pattern.
var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// scanStep reads files that the cluster sees, with every guess of Spark's turned off.
func (p *platform) scanStep(n *operators.Scan, readers []operators.Node) (*step, error) {
	if topic, ok := n.Table.Handle.(platforms.TopicSource); ok {
		return p.topicStep(n, topic)
	}
	if slices.ContainsFunc(n.Cols, func(c operators.Column) bool { return isUntyped(c.Type) }) {
		return nil, errors.New("Spark reads no column that lacks a type")
	}
	if source, ok := n.Table.Handle.(*lake.Source); ok {
		return p.lakeStep(n, source, readers)
	}
	if files.NeedsShare(n) {
		return p.folderStep(n, readers)
	}
	found, err := p.cluster.Files(context.Background(), n)
	if err != nil {
		return nil, err
	}
	source, names, err := sourceOf(found, n)
	if err != nil {
		return nil, err
	}
	shape := view{Columns: n.Cols}
	read := reading(source)
	return &step{
		describe: "read " + n.Table.Name + " as " + source.GetFormat(),
		stable:   true,
		run: func(ctx context.Context, s *session, _ []view) (view, error) {
			return s.define(ctx, shape, shaped(read, shape, func(i int) string { return names[i] }))
		},
	}, nil
}

func reading(source *connect.Relation_Read_Source) *connect.Relation {
	return &connect.Relation{Read: &connect.Relation_Read{Source: source}}
}

// sourceOf returns how Spark reads some files, and the SQL for each of the scan's columns.
func sourceOf(found *platforms.PortableFiles, n *operators.Scan) (*connect.Relation_Read_Source, []string, error) {
	source := parquetSource()
	for _, address := range found.Paths {
		pattern, err := pathToRead(address)
		if err != nil {
			return nil, nil, err
		}
		source.Paths = append(source.Paths, pattern)
	}
	if found.Separator != 0 {
		return source, asCSV(source, found, n), nil
	}
	return source, asParquet(source, found, n), nil
}

// parquetSource takes no columns from the names of folders.
func parquetSource() *connect.Relation_Read_Source {
	return &connect.Relation_Read_Source{Format: "parquet", Options: map[string]string{"recursiveFileLookup": "true"}}
}

// pathToRead returns the pattern that makes Spark read one file.
func pathToRead(address string) (string, error) {
	name := path.Base(address)
	if strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") {
		return "", fmt.Errorf("Spark takes %s for a hidden file", name)
	}
	address, err := hadoopPath(address)
	return globEscapes.Replace(address), err
}

// asParquet also declares the columns that are not read, from whose share Spark works out how large a scan is.
func asParquet(source *connect.Relation_Read_Source, found *platforms.PortableFiles, n *operators.Scan) []string {
	var schema []string
	for _, field := range lo.UniqBy(found.Fields, func(f operators.Field) string { return f.Name }) {
		name, err := typeName(field.Type)
		if err != nil || isUntyped(field.Type) || field.Type.Kind == operators.KindInterval {
			name = "BINARY" // no scan that reads it is accepted
		}
		schema = append(schema, quoteName(field.Name)+" "+name)
	}
	source.Schema = new(strings.Join(schema, ", "))
	return lo.Map(n.Fields, func(at, _ int) string { return storedValue(found.Fields[at].Name, found.Fields[at].Type) })
}

// storedValue returns the SQL for a column of Parquet files.
func storedValue(name string, t operators.Type) string {
	if t.IsFloat() { // keeps filters from the files' statistics, which leave out NaN and tell -0 from 0
		return quoteName(name) + " * " + castTo("1", t)
	}
	test := hasBadText(quoteName(name), t)
	if test == "" {
		return quoteName(name)
	}
	// The name is in hexadecimal, where it needs no escapes.
	message := fmt.Sprintf("CAST(X'%x' AS STRING)", failureMark+"22021 column "+name+": its text is not UTF-8")
	return "CASE WHEN " + test + " THEN raise_error(" + message + ") ELSE " + quoteName(name) + " END"
}

// asCSV reads texts and casts them, which needs no format for dates or numbers.
func asCSV(source *connect.Relation_Read_Source, found *platforms.PortableFiles, n *operators.Scan) []string {
	source.Format = "csv"
	maps.Copy(source.Options, map[string]string{
		"sep":    strings.ReplaceAll(string(rune(found.Separator)), `\`, `\\`),
		"header": strconv.FormatBool(found.Header), "escape": `"`, "multiLine": "true", "lineSep": "\n",
		"mode": "FAILFAST", "maxColumns": strconv.Itoa(len(found.Fields) + 1),
		"nullValue": rand.Text(), // which no field has, so that only an unquoted empty one is NULL
	})
	source.Schema = new(strings.Join(lo.Times(len(found.Fields), func(i int) string {
		return fmt.Sprintf("c%d STRING", i)
	}), ", "))
	return lo.Map(n.Fields, func(field, i int) string { return castTo("c"+strconv.Itoa(field), n.Cols[i].Type) })
}

// hadoopPath returns Spark's name for an absolute path or a store's URL.
func hadoopPath(address string) (string, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		scheme, rest = "file", address
	}
	if _, below, _ := strings.Cut(rest, "/"); strings.Contains(below, ":") || strings.Contains(rest, "//") ||
		!utf8.ValidString(rest) {
		return "", fmt.Errorf("Spark cannot name the file %q", address)
	}
	switch scheme {
	case "s3":
		return "s3a://" + rest, nil
	case "azblob":
		return "", errors.New("Spark names Azure's files by their account, which the URL lacks")
	default:
		return scheme + "://" + rest, nil
	}
}
