package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// DeclareType implements [sqlgen.TypeDeclarer].
func (c *conn) DeclareType(ctx context.Context, target *operators.Target, t operators.Type) (string, error) {
	name, err := typeName(t)
	if err != nil {
		return "", err
	}
	switch element := elementOf(t); element.Subtype {
	case operators.SubtypeEnum:
		if strings.HasPrefix(element.String(), "ENUM(") { // it has no name to be created under
			return name, nil
		}
		name, err = c.declareEnum(ctx, target.Schema, element)
	case operators.SubtypeCIText:
		name, err = c.declareCIText(ctx)
	case operators.SubtypeOpaque:
		name, err = c.declareOpaque(ctx, element)
	default:
		return name, nil
	}
	if t.Kind == operators.KindList {
		name += "[]"
	}
	return name, err
}

// knownType is a type that the server has. The zero value stands for one that it lacks.
type knownType struct {
	Name   string
	Labels []string
}

// findTypeSQL gives the first of the types $1 that exists.
const findTypeSQL = `
SELECT format_type(type, NULL),
  ARRAY(SELECT enumlabel::text FROM pg_catalog.pg_enum WHERE enumtypid = type ORDER BY enumsortorder)
FROM unnest($1::text[]) WITH ORDINALITY AS names(name, position), to_regtype(name) AS type
WHERE type IS NOT NULL ORDER BY position LIMIT 1`

func (c *conn) findType(ctx context.Context, names ...string) (knownType, error) {
	var found knownType
	err := c.client().QueryRow(ctx, findTypeSQL, names).Scan(&found.Name, &found.Labels)
	if errors.Is(err, pgx.ErrNoRows) {
		return knownType{}, nil
	}
	return found, explain(ctx, err)
}

// declareEnum finds an enum by its name, or else in the schema of the new table. It creates a missing one there.
func (c *conn) declareEnum(ctx context.Context, schema string, enum operators.Type) (string, error) {
	var parts []string
	if err := c.client().QueryRow(ctx, "SELECT parse_ident($1)", enum.String()).Scan(&parts); err != nil {
		return "", explain(ctx, err)
	}
	bareName := parts[len(parts)-1]
	name := qualifiedName(schema, bareName)
	found, err := c.findType(ctx, enum.String(), name)
	if err == nil && found.Name == "" {
		// Another job may be creating it. Types and tables share their names.
		if _, err := c.ClaimName(ctx, &operators.Target{Schema: schema, Name: bareName}, true); err != nil {
			return "", err
		}
		found, err = c.findType(ctx, name)
	}
	if err != nil {
		return "", err
	}
	if found.Name == "" {
		labels := lo.Map(enum.Labels(), func(label string, _ int) string { return sqlgen.QuoteText(label) })
		sql := "CREATE TYPE " + name + " AS ENUM (" + strings.Join(labels, ", ") + ")"
		return name, c.Exec(ctx, sqlgen.Statement{SQL: sql})
	}
	shared := lo.Filter(found.Labels, func(label string, _ int) bool { return slices.Contains(enum.Labels(), label) })
	if !slices.Equal(shared, enum.Labels()) {
		return "", fmt.Errorf("the database's type %s lacks labels of the column's, or has them in another order; "+
			"create the table first, or cast the column to TEXT", found.Name)
	}
	return found.Name, nil
}

// citextSQL names the type of the extension citext, in whichever schema that is.
const citextSQL = `SELECT extnamespace::regnamespace || '.citext' FROM pg_catalog.pg_extension WHERE extname = 'citext'`

func (c *conn) declareCIText(ctx context.Context) (string, error) {
	name, err := c.queryText(ctx, sqlgen.Statement{SQL: citextSQL})
	if !errors.Is(err, pgx.ErrNoRows) {
		return name, err
	}
	if err := c.Exec(ctx, sqlgen.Statement{SQL: "CREATE EXTENSION citext"}); err != nil {
		return "", fmt.Errorf("the database lacks citext; install it, or cast the column to TEXT: %w", err)
	}
	return c.queryText(ctx, sqlgen.Statement{SQL: citextSQL})
}

// declareOpaque returns the type's own name, once the server has read that as a type that it has.
func (c *conn) declareOpaque(ctx context.Context, t operators.Type) (string, error) {
	found, err := c.findType(ctx, t.String())
	if err == nil && found.Name == "" {
		err = fmt.Errorf("the database has no type %s; create it, or cast the column to TEXT", t)
	}
	return t.String(), err
}
