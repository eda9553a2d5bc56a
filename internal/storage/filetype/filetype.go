// Package filetype tells from a file's name which format and compression the file has, and whether it is data at all.
package filetype

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/avro"
	"github.com/wayang/wayang/internal/storage/formats/csv"
	"github.com/wayang/wayang/internal/storage/formats/jsonl"
	"github.com/wayang/wayang/internal/storage/formats/model"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/formats/text"
	"github.com/wayang/wayang/internal/storage/formats/xlsx"
)

// Type is a file format with its name and extensions.
type Type struct {
	Name       string   // as the option format takes it
	extensions []string // the first is the one that is written
	*formats.Format
}

// The file types.
var (
	CSV     = &Type{"csv", []string{".csv"}, &csv.Format}
	TSV     = &Type{"tsv", []string{".tsv", ".tab"}, &csv.TSV}
	JSONL   = &Type{"jsonl", []string{".jsonl", ".ndjson", ".json"}, &jsonl.Format}
	Text    = &Type{"text", []string{".txt", ".text", ".log"}, &text.Format}
	Parquet = &Type{"parquet", []string{".parquet", ".parq", ".pq"}, &parquet.Format}
	XLSX    = &Type{"xlsx", []string{".xlsx", ".xlsm"}, &xlsx.Format}
	Avro    = &Type{"avro", []string{".avro"}, &avro.Format}
	Model   = &Type{"model", []string{".model"}, &model.Format}
)

var all = []*Type{CSV, TSV, JSONL, Text, Parquet, XLSX, Avro, Model}

// ErrUnknown is the error for files whose format neither their names nor an option gives.
var ErrUnknown = errors.New("no extension tells the format; " +
	"set the option format to csv, tsv, jsonl, text, parquet, xlsx or avro")

var (
	compressionsByExtension = map[string]string{".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
	extensionsByCompression = map[string]string{"none": "", "gzip": ".gz", "zstd": ".zst"}
)

// Named returns the type that the option format names, or nil if the option is not set.
func Named(name string) (*Type, error) {
	if name == "" {
		return nil, nil
	}
	var names []string
	for _, t := range all {
		if strings.EqualFold(t.Name, name) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	names = append(names, "delta", "iceberg") // which are table formats, but are chosen by the same option
	return nil, fmt.Errorf("unknown format %q%s", name, suggest.Hint(name, names))
}

// CompressionExtension returns the extension that a compression adds to the name of a text file, and whether text
// files can have that compression.
func CompressionExtension(compression string) (extension string, ok bool) {
	extension, ok = extensionsByCompression[compression]
	return extension, ok
}

// Extension returns the end of the name of a file that is written with the given compression.
func (t *Type) Extension(compression string) string {
	if t == Parquet {
		return t.extensions[0]
	}
	return t.extensions[0] + extensionsByCompression[compression]
}

// Name is the last part of a path, taken apart.
type Name struct {
	Stem        string
	Type        *Type  // nil if the extension is not known
	Compression string // empty if no extension names one
	// MayBeNotes says that the extension, such as .txt or .json, is common for notes and logs beside a table's data.
	MayBeNotes bool
}

// Parse takes the last part of a path apart.
func Parse(file string) Name {
	name := Name{Stem: path.Base(file)}
	extension := path.Ext(name.Stem)
	name.Compression = compressionsByExtension[strings.ToLower(extension)]
	if name.Compression != "" {
		name.Stem = strings.TrimSuffix(name.Stem, extension)
		extension = path.Ext(name.Stem)
	}
	for _, t := range all {
		if slices.Contains(t.extensions, strings.ToLower(extension)) {
			name.Stem, name.Type = strings.TrimSuffix(name.Stem, extension), t
		}
	}
	name.MayBeNotes = name.Type == Text || strings.EqualFold(extension, ".json")
	return name
}

// Hidden reports whether a name is a marker, a temporary file or the like: anything but data.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "_$folder$")
}
