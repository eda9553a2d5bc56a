package scramble

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/wayang/wayang/internal/job/incremental"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// source is a table whose rows can be proved to be those that a scramble was made from.
type source interface {
	// version is equal in two jobs only if the rows are. It costs no read of them, and is empty if that cannot tell.
	version() string
	// check fails with an [unusableError] unless the table has just the rows of a manifest. If it has to read the
	// table, it does so through remember, which keeps the verdict for the table's version.
	check(m *manifest, remember func(compare func() error) error) error
	// advance describes the table as it is now. The manifest is nil for a new scramble.
	advance(m *manifest) (progress, error)
	// confirm completes the proof of a manifest whose rows are stored, or fails if they may not be those of its proof.
	confirm(m *manifest) error
}

// progress is a table at one moment.
type progress struct {
	proof proof
	all   operators.Projection
	// gained has the rows that a manifest lacks. That none was lost or changed follows from the counts.
	gained operators.Projection
}

// proof is what a manifest keeps of its table. It has the member for the table's kind.
type proof struct {
	Files    map[string]fileProof `json:"files,omitempty"`
	Lake     *lakeProof           `json:"lake,omitempty"`
	Database *databaseProof       `json:"database,omitempty"`
}

var (
	errChanged = unusable("the table has changed")
	errOther   = unusable("it was made from another table of that name")
)

func (l *Library) sourceOf(table *operators.Table) (source, error) {
	if table.Model != nil {
		return nil, unusable("it is a model")
	}
	if inLake, ok := table.Handle.(*lake.Source); ok && inLake.IsWhole() {
		return lakeSource{l.Job, table, inLake}, nil
	}
	listing, err := files.List(table)
	switch {
	case err != nil:
		return nil, err
	case listing != nil:
		return newFileSource(l.Job, table, listing)
	default:
		return newDatabaseSource(l.Job, table)
	}
}

// Version returns a text that is equal in two jobs only if a table has the same rows, or else "".
func (l *Library) Version(table *operators.Table) string {
	source, err := l.sourceOf(table)
	if err != nil || source.version() == "" {
		return ""
	}
	_, options, _ := l.Job.Origin(table)
	const digits = 32
	return digest(digits, table.String(), describeOptions(options), source.version())
}

// describeOptions spells the options that change which rows some files have. It leaves out those that are not set, so
// that a release may add more.
func describeOptions(options operators.ReadOptions) string {
	types := map[string]string{}
	for column, t := range options.Types {
		types[column] = t.String()
	}
	options.Types, options.Version, options.Timestamp, options.Ref = nil, nil, "", ""
	words := []string{fmt.Sprint(types)}
	for field, value := range reflect.ValueOf(options).Fields() {
		if key := field.Tag.Get("yaml"); key != "-" && !value.IsZero() {
			spelled, _ := json.Marshal(value.Interface()) // they are texts, numbers and truth values
			words = append(words, key+"="+string(spelled))
		}
	}
	return strings.Join(words, " ")
}

func allOf(table *operators.Table) operators.Projection {
	scan := operators.NewScan(table)
	return operators.Projection{Node: scan, Cols: scan.Cols}
}

// lakeProof names a version of a Delta or Iceberg table.
type lakeProof struct {
	ID      string `json:"id"`
	Version int64  `json:"version"`
}

type lakeSource struct {
	job    Job
	table  *operators.Table
	handle *lake.Source
}

func (s lakeSource) version() string { return fmt.Sprint(s.handle.ID(), " ", s.handle.Version()) }

func (s lakeSource) check(m *manifest, _ func(func() error) error) error {
	then := m.Source.Lake
	switch {
	case then == nil || then.ID != s.handle.ID():
		return errOther
	case then.Version != s.handle.Version():
		return unusable("it was made from version %d of the table, and this is version %d", then.Version, s.handle.Version())
	default:
		return nil
	}
}

func (s lakeSource) advance(m *manifest) (now progress, err error) {
	now.proof.Lake = &lakeProof{s.handle.ID(), s.handle.Version()}
	now.all = allOf(s.table)
	now.gained = now.all
	if m == nil {
		return now, nil
	}
	then := m.Source.Lake
	if then == nil || then.ID != s.handle.ID() {
		return now, errOther
	}
	if then.Version >= 0 { // a table without a snapshot has none
		now.gained, err = incremental.Gained(s.job.Context(), now.all.Node.(*operators.Scan), then.Version)
	}
	return now, err
}

func (lakeSource) confirm(*manifest) error { return nil }
