package postgres

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	oldestVersion = 14
	mustCarryKey  = "wayang.must_carry"
	settingsKey   = "wayang.settings" // the statements that make another transaction's settings the same
	mustCarrySQL  = "NOT has_database_privilege(current_database(), 'TEMPORARY') " +
		"OR current_setting('transaction_read_only')::boolean"
)

// setUpSQL fixes every setting that could change an answer. Unless someone has chosen otherwise, it also turns off the
// compiling of statements, which can take minutes for a long one over a few rows and cannot be cancelled, and has the
// server end a statement whose client has died.
//
// A pooler tells its client a process id of its own, $1. Behind one, the settings last only for this statement.
const setUpSQL = `
SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'), ` + mustCarrySQL + `,
  pg_catalog.pg_backend_pid() <> $1::bigint, applied
FROM (
  SELECT json_object_agg(name, set_config(name, value, pg_catalog.pg_backend_pid() <> $1::bigint))
  FROM (
    VALUES ('timezone', 'UTC'), ('datestyle', 'ISO, MDY'), ('intervalstyle', 'postgres'),
      ('extra_float_digits', '1'), ('bytea_output', 'hex'), ('client_encoding', 'UTF8'),
      ('standard_conforming_strings', 'on'), ('transform_null_equals', 'off'), ('array_nulls', 'on')
    UNION ALL
    SELECT name, CASE name WHEN 'jit' THEN 'off' ELSE '1000' END FROM pg_catalog.pg_settings
    WHERE source = 'default' AND (name = 'jit' OR name = 'client_connection_check_interval' AND version() ~ 'linux')
  ) AS settings(name, value)
) AS settings(applied)`

// setUp readies a new connection, and finds out whether it goes through a pooler.
func (p *platform) setUp(ctx context.Context, c *pgx.Conn) error {
	if p.pooler.Load() != nil {
		return nil
	}
	var version int
	var encoding string
	var mustCarry, isPooled bool
	var applied map[string]string
	row := c.QueryRow(ctx, setUpSQL, pgx.QueryExecModeExec, int64(c.PgConn().PID()))
	if err := row.Scan(&version, &encoding, &mustCarry, &isPooled, &applied); err != nil {
		return err
	}
	if version < oldestVersion {
		return fmt.Errorf("the server is PostgreSQL %d, and Wayang needs %d or later", version, oldestVersion)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, and Wayang needs UTF8", encoding)
	}
	c.PgConn().CustomData()[mustCarryKey] = mustCarry
	local := newPooler(p.urlSettings, applied)
	c.PgConn().CustomData()[settingsKey] = local.settingsSQL
	if isPooled || p.refusesSettings.Load() {
		p.pooler.CompareAndSwap(nil, local)
	}
	return nil
}

// optionPattern finds a setting in libpq's parameter options, where a backslash escapes the next character.
const optionPattern = `(?:^|\s)(?:-c\s*|--)([^\s=]+)=((?:\\.|[^\s\\])*)`

// settingsAmong returns the server's settings among a URL's parameters, by their names in lower case.
func settingsAmong(params map[string]string) map[string]string {
	settings := map[string]string{}
	if options := params["options"]; options != "" {
		escape := regexp.MustCompile(`\\(.)`)
		for _, match := range regexp.MustCompile(optionPattern).FindAllStringSubmatch(options, -1) {
			name := strings.ToLower(strings.ReplaceAll(match[1], "-", "_"))
			settings[name] = escape.ReplaceAllString(match[2], "$1")
		}
	}
	for name, value := range params {
		if name != "options" && name != "application_name" {
			settings[strings.ToLower(name)] = value
		}
	}
	return settings
}

// withholdSettings keeps the URL's settings from a pooler that has refused them. Each transaction makes them instead.
func (p *platform) withholdSettings(_ context.Context, config *pgx.ConnConfig) error {
	if p.refusesSettings.Load() {
		maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return name != "application_name" })
	}
	return nil
}

// setLocalSQL returns the statement that makes a setting for one transaction. Unlike set_config, it takes no snapshot.
func setLocalSQL(name, value string) string {
	sql := sqlgen.QuoteText(value)
	if slices.Contains([]string{"search_path", "temp_tablespaces"}, name) && value != "" {
		sql = nameListSQL(value)
	}
	if name == "default_transaction_read_only" { // the transaction has already begun
		name = "transaction_read_only"
	}
	return "SET LOCAL " + sqlgen.QuoteName(name) + " = " + sql + "; "
}

// nameListSQL quotes each name of a list, since SET would take the list as one.
func nameListSQL(list string) string {
	names := regexp.MustCompile(`(?:"[^"]*")+|[^\s,"]+`).FindAllString(list, -1)
	for i, name := range names {
		if name[0] != '"' {
			names[i] = sqlgen.QuoteName(strings.ToLower(name))
		}
	}
	return strings.Join(names, ", ")
}
