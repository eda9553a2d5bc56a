//go:build unix

package soak

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/wayang/wayang"
)

// A table is made of batches. Each has batchRows rows, spread over all partitions, that share a counter.
const (
	batchRows  = 48
	partitions = 12
)

// state is the counter of each batch in a table.
type state map[int64]int64

// kind is what a job does to a table.
type kind int

const (
	reset     kind = iota // replaces all rows by a new batch
	add                   // appends a new batch
	increment             // reads the table, and replaces it with every counter one higher
	upsert                // does the same by key, and moves each row to another partition
	kinds
)

func (k kind) String() string { return [...]string{"reset", "add", "increment", "upsert"}[k] }

// operation is one job.
type operation struct {
	Kind  kind
	Batch int64
}

// after returns the state that an operation leads to.
func (s state) after(op operation) state {
	next := maps.Clone(s)
	switch op.Kind {
	case reset:
		return state{op.Batch: 0}
	case add:
		next[op.Batch] = 0
	default:
		for batch := range next {
			next[batch]++
		}
	}
	return next
}

// outcomes returns the states that result if the operations all take effect, in any order. There are at most two.
func (s state) outcomes(ops []operation) []state {
	switch len(ops) {
	case 0:
		return []state{s}
	case 1:
		return []state{s.after(ops[0])}
	default:
		return []state{s.after(ops[0]).after(ops[1]), s.after(ops[1]).after(ops[0])}
	}
}

// reachable returns the states that a reader may see while some operations run.
func (s state) reachable(ops []operation) []state {
	all := append(s.outcomes(ops), s)
	for _, op := range ops {
		all = append(all, s.after(op))
	}
	return all
}

// target is a table, as a writer's process is told of it.
type target struct {
	Path     string // of a file or a folder
	Format   string // of a lake table
	Database string // the URL of one that has the table t
}

func (t target) isFile() bool { return strings.HasSuffix(t.Path, ".parquet") }

func (t target) job(wc *wayang.Context, op operation) *wayang.Job {
	newBatch := fmt.Sprintf(`SELECT (%d * %d + n)::bigint AS id, %[1]d::bigint AS batch, 0::bigint AS counter,
		(n %% %[3]d)::bigint AS part FROM generate_series(0, %[2]d - 1) AS n`, op.Batch, batchRows, partitions)
	query, mode := newBatch, wayang.Replace
	var key []string
	switch {
	case op.Kind == add && t.isFile():
		query += " UNION ALL SELECT id, batch, counter, part FROM t"
	case op.Kind == add:
		mode = wayang.Append
	case op.Kind != reset:
		query = fmt.Sprintf("SELECT id, batch, counter + 1 AS counter, (part + 1) %% %d AS part FROM t", partitions)
	}
	if op.Kind == upsert && !t.isFile() {
		mode, key = wayang.Upsert, []string{"id"}
	}
	switch {
	case t.Database != "":
		return wc.SQL(query).ToTable("db.t", mode, key...)
	case t.isFile():
		return wc.SQL(query).ToFile(t.Path)
	default:
		options := wayang.WriteOptions{Format: t.Format, PartitionBy: []string{"part"}, Mode: mode, Key: key}
		return wc.SQL(query).ToFile(t.Path, options)
	}
}

// read returns the state of the table t. It fails if a batch lacks rows, repeats rows, or has rows of two states.
func read(ctx context.Context, wc *wayang.Context) (state, error) {
	result, err := wc.SQL(`SELECT batch, min(counter), max(counter), count(*), count(DISTINCT id) FROM t GROUP BY batch`).
		Collect(ctx)
	if err != nil {
		return nil, err
	}
	seen := state{}
	for _, row := range result.Rows {
		if row[1] != row[2] || row[3] != int64(batchRows) || row[4] != int64(batchRows) {
			return nil, fmt.Errorf("a batch is mixed: (batch, least counter, greatest, rows, ids) is %v", row)
		}
		seen[row[0].(int64)] = row[1].(int64)
	}
	return seen, nil
}
