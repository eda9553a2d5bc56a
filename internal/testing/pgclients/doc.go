// Package pgclients points real clients of PostgreSQL at the server's PostgreSQL listener. Each also runs against a real
// PostgreSQL that holds the same tables, and must print the same. It has only tests.
package pgclients
