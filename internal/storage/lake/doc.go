// Package lake reads and writes the tables that keep a log of their Parquet files: Iceberg's and Delta's.
//
// A [Format] only reads and commits metadata, through [Table]. Everything that touches rows is here, once:
//
//	read:   Table.Snapshot → Source → Table.Files → pruning → Parquet by field id → without the deleted rows
//	write:  Table.Define → rows → data files → Transaction → conflict checks → Table.Commit
//
// # Terms
//
// A version is the table after one commit, and a snapshot describes one. A definition is a version's columns and
// partitioning. The base of a write is the snapshot that its job saw. A rival is a commit that came after the base.
//
// # Commits
//
// Data files never change, and no reader sees one until a commit names it. A commit succeeds only on the latest
// version. When it loses to rivals, a [Transaction] compares the latest version with its base, and commits again
// unless the rivals changed the definition or rows that the write depends on.
package lake
