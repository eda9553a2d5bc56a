package approximate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wayang/wayang/operators"
)

// Memory keeps what has been learned about tables and queries, for as long as the tables stay the same. It spares work
// and changes no answer. The zero value is ready, and safe for concurrent use.
type Memory struct {
	once     sync.Once
	measures *lru.Cache[string, []operators.Value]
	outcomes *lru.Cache[string, outcome]
}

// outcome is how the rounds of a query ended: with a refusal, or else at some blocks and one of the tests.
type outcome struct {
	refusal      refusal
	blocks, test int
}

func (m *Memory) prepare() {
	const entries = 1024
	m.once.Do(func() {
		m.measures, _ = lru.New[string, []operators.Value](entries) // only a size below one is an error
		m.outcomes, _ = lru.New[string, outcome](entries)
	})
}

// measure returns the one row of a query about some expressions of a leaf.
func (m *Memory) measure(
	job Job, l *leaf, name string, exprs []operators.Expr, query func(operators.Node, []operators.Expr) operators.Node,
) ([]operators.Value, error) {
	key, keyed := measureKey(job, l, name, exprs)
	if row, known := m.measures.Get(key); known {
		return row, nil
	}
	results, err := collect(job, query(l.node, exprs))
	if err != nil {
		return nil, err
	}
	row := results[0][0]
	if keyed {
		m.measures.Add(key, row)
	}
	return row, nil
}

// measureKey names a measure of plain columns of a table that has a version. A bound rests on a measure, so nothing
// is named for which two different things could get one name.
func measureKey(job Job, l *leaf, name string, exprs []operators.Expr) (key string, ok bool) {
	scan, isScan := l.node.(*operators.Scan)
	if !isScan {
		return "", false
	}
	var fields []operators.Field
	for _, e := range exprs {
		column, isPlain := plainColumn(e)
		if !isPlain {
			return "", false
		}
		fields = append(fields, scan.Table.Fields[scan.Fields[operators.IndexOf(scan.Cols, column.ID)]])
	}
	version, ok := job.Version(scan.Table)
	if !ok {
		return "", false
	}
	return fmt.Sprintf("%s %q %q %v", name, scan.Table, version, fields), true
}

// outcomeKey names a query over the present state of its tables. An outcome only says where to start reading, or that
// the query runs exactly, so two queries that shared a name would still keep their bounds.
func outcomeKey(job Job, n *operators.Approximate, d *design) string {
	var versions []string
	for _, scan := range scansOf(d.root) {
		if s := d.samples[scan]; s != nil {
			versions = append(versions, s.Version)
			continue
		}
		version, _ := job.Version(scan.Table)
		versions = append(versions, version)
	}
	return strings.Join(slices.Concat(versions, []string{operators.Explain(n)}), "\n")
}
