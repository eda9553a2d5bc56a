package mysql

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// show returns the query that gives the rows of SHOW or DESCRIBE.
func (c *connection) show(ctx context.Context, text string, s *mysql.Show, params wayang.Params) (core.Query, error) {
	shown, err := c.listingFor(ctx, s)
	if err != nil {
		return core.Query{}, err
	}
	filter, err := s.Query(listingSchema, listingTable, shown.fields[0].Name)
	if err != nil {
		return core.Query{}, c.public(err)
	}
	query := c.query(text, filter, params)
	query.Options = append(query.Options, shown.option())
	return query, nil
}

const (
	warningColumns  = "Level Code# Message"
	variableColumns = "Variable_name Value"
)

// emptyListings has the columns of what SHOW lists, and this server has none of.
var emptyListings = map[string]string{
	"errors": warningColumns, "status": variableColumns,
	"engines":  "Engine Support Comment Transactions XA Savepoints",
	"plugins":  "Name Status Type Library License",
	"triggers": "Trigger Event Table Statement Timing Created sql_mode Definer",
	"events":   "Db Name Definer Type Status",
	"routines": "Db Name Type Definer Modified Created Security_type Comment",
	"index": "Table Non_unique# Key_name Seq_in_index# Column_name Collation Cardinality# Sub_part# Packed Null " +
		"Index_type Comment Index_comment Visible Expression",
}

func (c *connection) listingFor(ctx context.Context, s *mysql.Show) (*listing, error) {
	database := c.state.Database
	if s.Database != "" {
		var err error
		database, err = c.findDatabase(ctx, s.Database)
		if err != nil {
			return nil, err
		}
	}
	switch s.What {
	case "databases":
		schemas, err := c.session.Schemas(ctx, nil)
		shown := listingOf("Database")
		for _, schema := range schemas {
			shown.add(schema)
		}
		return shown, err
	case "tables", "table status":
		return c.showTables(ctx, s, database)
	case "columns", "index", "create table", "create view":
		return c.showTable(ctx, s, database)
	case "create database":
		definition := "CREATE DATABASE " + mysql.QuoteName(database) + " /*!40100 DEFAULT CHARACTER SET " + mysql.Charset +
			" COLLATE " + mysql.Collation + " */"
		return listingOf("Database Create~Database", database, definition), nil
	default:
		return c.showSession(s)
	}
}

func (c *connection) showSession(s *mysql.Show) (*listing, error) {
	switch s.What {
	case "variables":
		shown := listingOf(variableColumns)
		for _, variable := range c.state.Variables(s.Global) {
			shown.add(variable[0], variable[1])
		}
		return shown, nil
	case "warnings":
		shown := listingOf(warningColumns)
		for _, warning := range c.warnings {
			shown.add("Warning", int64(unknownError), warning)
		}
		return shown, nil
	case "collation":
		return listingOf("Collation Charset Id# Default Compiled Sortlen# Pad_attribute", collationFacts()...), nil
	case "character set":
		const columns = "Charset Description Default~collation Maxlen#"
		return listingOf(columns, mysql.Charset, charsetDescription, mysql.Collation, int64(utf8.UTFMax)), nil
	}
	columns, isKnown := emptyListings[s.What]
	if !isKnown {
		return nil, core.Errorf(core.StateUnsupported, "SHOW %s is not supported", strings.ToUpper(s.What))
	}
	return listingOf(columns), nil
}

func (c *connection) showTables(ctx context.Context, s *mysql.Show, database string) (*listing, error) {
	tables, err := c.session.Tables(ctx, core.Exactly(database), nil)
	if s.What == "table status" {
		shown := listingOf("Name Engine Version# Row_format Rows# Avg_row_length# Data_length# Max_data_length# " +
			"Index_length# Data_free# Auto_increment# Create_time Update_time Check_time Collation Checksum# " +
			"Create_options Comment")
		for _, table := range tables {
			shown.add(append([]operators.Value{table.Name}, tableStatus()...)...)
		}
		return shown, err
	}
	shown := &listing{fields: []operators.Field{{Name: "Tables_in_" + database, Type: operators.Text}}}
	if s.Full {
		shown.fields = append(shown.fields, fieldsOf("Table_type")...)
	}
	for _, table := range tables {
		shown.add(table.Name, tableType(table))
	}
	return shown, err
}

func (c *connection) showTable(ctx context.Context, s *mysql.Show, database string) (*listing, error) {
	table, err := c.findTable(ctx, database, s.Table)
	switch {
	case err != nil:
		return nil, err
	case s.What == "index":
		return listingOf(emptyListings[s.What]), nil
	case s.What == "columns":
		return columnsOf(table, s.Full), nil
	case table.View:
		const columns = "View Create~View character_set_client collation_connection"
		definition := mysql.CreateView(table.Name, table.Fields)
		return listingOf(columns, table.Name, definition, mysql.Charset, mysql.Collation), nil
	case s.What == "create view":
		return nil, core.Errorf(core.StateBadQuery, "%q is not a view", table.Name)
	default:
		return listingOf("Table Create~Table", table.Name, mysql.CreateTable(table.Name, table.Fields)), nil
	}
}

// findTable returns a table with its fields. Describing a query of it gives the same errors as any other query.
func (c *connection) findTable(ctx context.Context, database, name string) (core.Table, error) {
	written := compiler.Identifier{Name: name}
	listed, err := c.session.Tables(ctx, core.Exactly(database), core.Where(written.Matches))
	if err != nil {
		return core.Table{}, err
	}
	table := core.Table{Name: name}
	if found := compiler.Find(written, listed, func(t core.Table) string { return t.Name }); len(found) == 1 {
		table = found[0]
	}
	quoted := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	described, err := c.session.Describe(ctx, core.Query{
		SQL: "TABLE " + quoted(database) + "." + quoted(table.Name), Options: []wayang.Option{c.informationSchema},
	})
	table.Fields = described.Fields
	return table, err
}

func columnsOf(table core.Table, isFull bool) *listing {
	if !isFull {
		shown := listingOf("Field Type Null Key Default Extra")
		for _, field := range table.Fields {
			shown.add(field.Name, mysql.TypeName(field.Type), nullable(field), "", nil, "")
		}
		return shown
	}
	shown := listingOf("Field Type Collation Null Key Default Extra Privileges Comment")
	for _, field := range table.Fields {
		_, collation := collationOf(field.Type)
		shown.add(field.Name, mysql.TypeName(field.Type), collation, nullable(field), "", nil, "", "select", "")
	}
	return shown
}
