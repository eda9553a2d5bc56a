// Package everyday holds the queries of the everyday benchmark suite, and the script that makes their tables.
package everyday

import "embed"

// Files has make.py, and a file of queries for each kind of data. A line "-- name: NAME" starts each query.
//
//go:embed *.sql make.py
var Files embed.FS
