// Package pgcatalog describes the catalog as PostgreSQL 15 describes its own: in the tables of pg_catalog and
// information_schema, and in functions such as format_type. Clients find tables and columns by querying those.
//
// Each job has a [System]. Nothing is stored: a system table's rows are computed from the catalog's listing when the
// table is scanned, so they show just what the job's account may see. An OID is a hash of its object's name.
//
// Rows differ in what they cost. A type's row is a constant, a table's row needs its platform's listing, and a column's
// row needs its table to be opened. So before a scan computes any row, it finds in the job's plan which tables the
// query can keep; see narrow.go.
//
// tables.txt defines the tables' columns, and rows_*.go their rows. A table that has no entry there is empty.
package pgcatalog
