package iceberg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

const firstPartitionID = 1000

type partitionSpec struct {
	ID     int         `json:"spec-id"`
	Fields []specField `json:"fields"`
}

type specField struct {
	SourceID  int    `json:"source-id"`
	SourceIDs []int  `json:"source-ids,omitempty"` // in version 3, in place of the one id
	ID        int    `json:"field-id"`             // version 1 may lack it
	Name      string `json:"name"`
	Transform string `json:"transform"`
}

func (f specField) source() int {
	if len(f.SourceIDs) > 0 {
		return f.SourceIDs[0]
	}
	return f.SourceID
}

// partitioning is a partition spec with the types that its fields have under one schema.
type partitioning struct {
	lake.Partitioning
	stored  []specField
	lengths []int  // of each field whose type is a fixed one
	unknown []bool // whether each field's transform is not known, so that its values cannot be read or written
}

// bind looks for the source columns with find, which returns nil for one that it does not know.
func (s *partitionSpec) bind(find func(id int) []*lake.Field) *partitioning {
	p := &partitioning{Partitioning: lake.Partitioning{ID: s.ID}, stored: []specField{}}
	for i, stored := range s.Fields {
		stored.ID = cmp.Or(stored.ID, firstPartitionID+i)
		source := &lake.Field{Type: operators.Unsupported("a dropped column")}
		path := find(stored.source())
		if path != nil && len(stored.SourceIDs) <= 1 {
			source = path[len(path)-1]
		}
		field := lake.PartitionField{Name: stored.Name, Source: stored.source()}
		field.Transform, field.Type = parseTransform(stored.Transform, source.Type)
		unknown := field.Transform == nil
		if unknown || field.Type.Kind == operators.KindUnsupported {
			field.Transform, field.Type = void{}, operators.Integer
		}
		length := 0
		if field.Transform == lake.Identity {
			length = source.Length
		}
		p.Fields, p.stored = append(p.Fields, field), append(p.stored, stored)
		p.lengths, p.unknown = append(p.lengths, length), append(p.unknown, unknown)
	}
	return p
}

// checkWritable fails if files cannot be recorded in the partitioning.
func (p *partitioning) checkWritable() error {
	at := slices.Index(p.unknown, true)
	if at < 0 {
		return nil
	}
	field := p.stored[at]
	return fmt.Errorf("writing with the transform %s of the partition field %q is not supported",
		field.Transform, field.Name)
}

// values converts the partition of a manifest's entry.
func (p *partitioning) values(stored []any) ([]operators.Value, error) {
	if len(stored) != len(p.Fields) {
		return nil, fmt.Errorf("a file has %d partition values, but its spec has %d fields", len(stored), len(p.Fields))
	}
	values := make([]operators.Value, len(stored))
	for i, field := range p.Fields {
		if field.Transform == (void{}) {
			continue
		}
		var err error
		values[i], err = fromAvro(field.Type, stored[i])
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// key returns a text that the files of one partition share, given its values as stored and as converted.
func (p *partitioning) key(stored []any, values []operators.Value) string {
	key := strconv.AppendInt(nil, int64(p.ID), 10)
	for i, value := range values {
		if p.unknown[i] {
			value = stored[i]
		}
		key = fmt.Appendf(key, " %#v", value)
	}
	return string(key)
}

// parsePartitionBy returns the fields of a spec, for terms such as region, day(ordered_at) and bucket(16, id).
func parsePartitionBy(terms []string, fields []lake.Field) ([]specField, error) {
	spec := []specField{}
	for i, term := range terms {
		field, err := parseTerm(term, fields)
		if err != nil {
			return nil, fmt.Errorf("partition_by has %q: %w", term, err)
		}
		for _, other := range spec {
			if other.SourceID == field.SourceID && transformFamily(other) == transformFamily(field) {
				return nil, fmt.Errorf("partition_by has %q, but already divides that column in the same way", term)
			}
		}
		for field.Transform != "identity" && isNameTaken(field.Name, fields, spec) {
			field.Name += "_"
		}
		field.ID = firstPartitionID + i
		spec = append(spec, field)
	}
	return spec, nil
}

// transformFamily is the same for two transforms of which Iceberg allows a column only one.
func transformFamily(field specField) string {
	if slices.Contains([]string{"year", "month", "day", "hour"}, field.Transform) {
		return "time"
	}
	return field.Transform
}

func isNameTaken(name string, fields []lake.Field, spec []specField) bool {
	return slices.ContainsFunc(fields, func(f lake.Field) bool { return f.Name == name }) ||
		slices.ContainsFunc(spec, func(f specField) bool { return f.Name == name })
}

func parseTerm(term string, fields []lake.Field) (specField, error) {
	transform, column, suffix := "identity", term, ""
	if findColumn(fields, term) == nil && strings.HasSuffix(term, ")") {
		transform, column, suffix = splitCall(term)
	}
	path := findColumn(fields, column)
	if path == nil {
		var names []string
		for _, field := range fields {
			names = append(names, field.Name)
		}
		return specField{}, fmt.Errorf("%q is not a column%s", column, suggest.Hint(column, names))
	}
	source := path[len(path)-1]
	parsed, _ := parseTransform(transform, source.Type)
	if parsed == nil || parsed == (void{}) {
		return specField{}, fmt.Errorf("a %s cannot be partitioned so; Iceberg takes a column that is not nested, "+
			"year, month, day or hour of a time, bucket(N, column) and truncate(N, column)", source.Type)
	}
	return specField{SourceID: source.ID, Name: dottedName(path) + suffix, Transform: transform}, nil
}

// splitCall returns Iceberg's name for the transform in a term, its column, and what the partition field's name adds
// to the column's. It takes Spark's plurals, and Trino's order of the arguments.
func splitCall(term string) (transform, column, suffix string) {
	name, arguments, _ := strings.Cut(strings.TrimSuffix(term, ")"), "(")
	name = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s")
	if name != "bucket" && name != "truncate" {
		return name, strings.TrimSpace(arguments), "_" + name
	}
	size, column, _ := strings.Cut(arguments, ",")
	size, column = strings.TrimSpace(size), strings.TrimSpace(column)
	n, err := strconv.Atoi(size)
	if err != nil {
		n, _ = strconv.Atoi(column) // no transform takes zero
		column = size
	}
	return fmt.Sprintf("%s[%d]", name, n), column, "_" + strings.Replace(name, "truncate", "trunc", 1)
}

// findColumn returns the path to a column, or to a struct's member such as address.city. It ignores case only if no
// name is spelled the same.
func findColumn(fields []lake.Field, name string) []*lake.Field {
	at := slices.IndexFunc(fields, func(f lake.Field) bool { return f.Name == name })
	if at < 0 {
		at = slices.IndexFunc(fields, func(f lake.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if at >= 0 {
		return []*lake.Field{&fields[at]}
	}
	outer, inner, isDotted := strings.Cut(name, ".")
	if !isDotted {
		return nil
	}
	path := findColumn(fields, outer)
	if path == nil || path[0].Type.Kind != operators.KindStruct {
		return nil
	}
	below := findColumn(path[0].Children, inner)
	if below == nil {
		return nil
	}
	return append(path, below...)
}

// describeSpec returns the terms of partition_by that make the same partitions as a spec, in a fixed order.
func describeSpec(spec []specField, fields []lake.Field) []string {
	var terms []string
	for _, field := range spec {
		if field.Transform != "void" {
			terms = append(terms, describeTransform(field.Transform, dottedName(pathTo(fields, field.source()))))
		}
	}
	slices.Sort(terms)
	return terms
}
