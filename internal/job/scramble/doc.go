// Package scramble makes, keeps and finds scrambles: stored random samples of tables, from which aggregates are
// estimated. Package sample defines what a sample promises, and docs/scrambles.md describes the stored format.
//
// Making a scramble runs a few ordinary graphs over the table:
//
//	survey.go   counts the rows, and finds each column's range and its outliers
//	domains.go  lists the values of the columns that have few, and finds the rare ones
//	draw.go     deals each row to a block and a replicate, or to the whole part
//	make.go     writes the rows as a part, and then the manifest that makes them visible
//
// A shelf holds the parts and the manifests, in a folder or in a database's schema. Nothing on a shelf ever changes, so
// no reader or writer takes a lock: see [name]. A manifest has a proof of what the table held, which is checked before
// each use: see [source].
//
// A large table without a scramble is sampled by its own row groups or pages (pages.go).
package scramble
