// Package iceberg reads and commits the metadata of Apache Iceberg tables, in format versions 1 to 3. Package lake
// does everything that touches rows.
//
// A table is a tree of files that never change:
//
//	catalog → metadata file → snapshot → manifest list → manifests → data files and delete files
//
// The catalog says which metadata file is the current one, and a commit replaces that file in one step. There are
// three: a folder whose files are numbered, one metadata file that can only be read, and a REST catalog.
//
// A commit writes its manifests and its manifest list, and then hands the catalog an update of the metadata. The
// catalog applies the update only if the table has not changed since the commit read it.
package iceberg
