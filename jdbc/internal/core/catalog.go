package core

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/wayang/wayang"
)

// DefaultSchema holds the files and views.
const DefaultSchema = "fs"

// Pattern selects names. A nil one selects all.
type Pattern struct {
	matches func(name string) bool
	prefix  string // of every name that it selects
}

// Like returns the pattern in which % is any text, _ is any character, and \ quotes the next. Letter case counts.
func Like(pattern string) *Pattern {
	var expression, prefix strings.Builder
	literal := true
	for runes := []rune(pattern); len(runes) > 0; runes = runes[1:] {
		switch runes[0] {
		case '%':
			expression.WriteString(".*")
			literal = false
		case '_':
			expression.WriteString(".")
			literal = false
		default:
			if runes[0] == '\\' && len(runes) > 1 {
				runes = runes[1:]
			}
			expression.WriteString(regexp.QuoteMeta(string(runes[0])))
			if literal {
				prefix.WriteRune(runes[0])
			}
		}
	}
	compiled, err := regexp.Compile("(?s)^" + expression.String() + "$")
	if err != nil { // only a pattern of megabytes fails to compile
		return Where(func(string) bool { return false })
	}
	return &Pattern{compiled.MatchString, prefix.String()}
}

// Where returns the pattern of the names that pass a test.
func Where(test func(name string) bool) *Pattern { return &Pattern{matches: test} }

// Exactly returns the pattern of one name.
func Exactly(name string) *Pattern {
	return &Pattern{func(other string) bool { return other == name }, name}
}

// Matches reports whether the pattern selects a name.
func (p *Pattern) Matches(name string) bool {
	return p == nil || p.matches(name)
}

// reaches reports whether the pattern may select a platform's schemas, so that the others need not be asked.
func (p *Pattern) reaches(platform string) bool {
	return p == nil || strings.HasPrefix(platform, p.prefix) || strings.HasPrefix(p.prefix, platform+".")
}

// Table is a table or view as clients see it.
type Table struct {
	Schema, Name string // a database's schemas other than its default are platform.schema
	View         bool
	Fields       []wayang.Field // set by [Session.Columns] alone

	info wayang.TableInfo
}

func tableOf(info wayang.TableInfo) Table {
	table := Table{Schema: info.Platform, Name: info.Name, View: info.View, info: info}
	if !info.Default && info.Schema != "" {
		table.Schema += "." + info.Schema
	}
	return table
}

// Schemas lists the schemas in order. A platform that is down is listed under its own name alone.
func (s *Session) Schemas(ctx context.Context, pattern *Pattern) ([]string, error) {
	var schemas []string
	for _, platform := range s.granted().Schemas() {
		schemas = append(schemas, platform)
		if platform == DefaultSchema || !pattern.reaches(platform) {
			continue
		}
		infos, err := s.granted().Tables(ctx, platform)
		if err != nil {
			s.log.Warn("cannot list schemas", "platform", platform, "error", err)
		}
		for _, info := range infos {
			schemas = append(schemas, tableOf(info).Schema)
		}
	}
	slices.Sort(schemas)
	schemas = slices.DeleteFunc(slices.Compact(schemas), func(schema string) bool { return !pattern.Matches(schema) })
	return schemas, s.server.public(ctx, ctx.Err())
}

// Tables lists tables by schema and name.
func (s *Session) Tables(ctx context.Context, schema, name *Pattern) ([]Table, error) {
	reached := slices.DeleteFunc(s.granted().Schemas(), func(platform string) bool {
		return !schema.reaches(platform)
	})
	if len(reached) == 0 {
		return nil, nil
	}
	infos, err := s.granted().Tables(ctx, reached...)
	if err != nil {
		s.log.Warn("cannot list tables", "error", err)
		return nil, s.server.public(ctx, err)
	}
	var tables []Table
	for _, info := range infos {
		if table := tableOf(info); schema.Matches(table.Schema) && name.Matches(table.Name) {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(a, b Table) int {
		return cmp.Or(strings.Compare(a.Schema, b.Schema), strings.Compare(a.Name, b.Name))
	})
	return tables, nil
}

// Columns is [Session.Tables] with their fields. One of several tables that cannot be read has none, so that a broken
// file does not hide its neighbours.
func (s *Session) Columns(ctx context.Context, schema, name *Pattern) ([]Table, error) {
	tables, err := s.Tables(ctx, schema, name)
	if err != nil {
		return nil, err
	}
	infos := make([]wayang.TableInfo, len(tables))
	for i, table := range tables {
		infos[i] = table.info
	}
	i := 0
	for fields, err := range s.granted().FieldsOf(ctx, infos...) {
		if err != nil {
			s.log.Warn("cannot list columns", "schema", tables[i].Schema, "table", tables[i].Name, "error", err)
			if len(tables) == 1 || ctx.Err() != nil {
				return nil, s.server.public(ctx, err)
			}
		}
		tables[i].Fields = fields
		i++
	}
	return tables, nil
}
