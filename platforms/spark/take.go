package spark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/compute/worker"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// mostConnections is how many one read opens to a database, which has far fewer to give than a cluster has cores.
	mostConnections = 16
	rowsPerFetch    = "10000"
)

// databases is what the URL says about those that the executors read themselves.
type databases struct {
	names []string // of their platforms
	jar   string   // a JDBC driver on this machine, or empty
}

// Take implements [platforms.Taker].
func (s *session) Take(stage *platforms.Stage, input *operators.Placeholder) *platforms.Take {
	if input.Ordered || worker.Calls(stage) {
		return nil
	}
	fetch := func(ctx context.Context, rows platforms.Handover) (int64, error) {
		held, count, err := s.fetchFromDatabase(ctx, view{Columns: input.Cols}, rows)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.taken[input], s.spoiled = held, s.spoiled || err != nil
		return count, err
	}
	return &platforms.Take{Parts: min(max(s.cluster.Cores, costedCores), mostConnections), Fetch: fetch}
}

// receive returns the view of a stage's input, however its rows come.
func (s *session) receive(ctx context.Context, input *operators.Placeholder, rows platforms.Reader) (view, error) {
	first, err := rows.Next(ctx)
	if err != nil && !errors.Is(err, io.EOF) {
		return view{}, err
	}
	s.mu.Lock()
	taken, ok := s.taken[input]
	s.mu.Unlock()
	if ok {
		return taken, nil
	}
	shape := view{Columns: input.Cols, Ordered: input.Ordered}
	if err != nil {
		return s.load(ctx, shape, &batches{})
	}
	return s.load(ctx, shape, &peeked{first, rows})
}

// peeked is rows whose first batch has been read.
type peeked struct {
	first *vector.Batch
	rest  platforms.Reader
}

func (p *peeked) Next(ctx context.Context) (*vector.Batch, error) {
	first := p.first
	if first == nil {
		return p.rest.Next(ctx)
	}
	p.first = nil
	return first, nil
}

// fetchFromDatabase has each task run one of the queries, and holds the rows, since the snapshot ends with the handover.
func (s *session) fetchFromDatabase(ctx context.Context, shape view, rows platforms.Handover) (view, int64, error) {
	if jar := s.databases.jar; jar != "" {
		err := s.remote.ship(ctx, "jars/"+filepath.Base(jar), func() ([]byte, error) { return os.ReadFile(jar) })
		if err != nil {
			return view{}, 0, fmt.Errorf("the URL's option jdbc_jar: %w", err)
		}
	}
	// Spark gives each task a condition on the column part, by which the database drops all branches but one.
	branches := make([]string, len(rows.Queries))
	for i, sql := range rows.Queries {
		branches[i] = fmt.Sprintf("SELECT %d AS part, q.* FROM (%s) AS q", i, sql)
	}
	source := &connect.Relation_Read_Source{Format: "jdbc", Options: map[string]string{
		"dbtable": "(" + strings.Join(branches, " UNION ALL ") + ") AS parts", "sessionInitStatement": rows.Setup,
		"partitionColumn": "part", "lowerBound": "0", "upperBound": strconv.Itoa(len(branches)),
		"numPartitions": strconv.Itoa(len(branches)), "fetchsize": rowsPerFetch,
	}}
	maps.Copy(source.Options, rows.Options)
	column := func(i int) string { return fromNumber("c"+strconv.Itoa(i+1), shape.Columns[i].Type) }
	held, err := s.defineHeld(ctx, shape, shaped(reading(source), shape, column))
	if err != nil {
		return view{}, 0, fmt.Errorf("Spark could not read the database: %w", err)
	}
	var count int64
	columns := []operators.Column{operators.NewColumn("count", operators.BigInt)}
	err = s.read(ctx, query("SELECT count(*) FROM "+held.Name), columns, func(batch *vector.Batch) error {
		count = batch.Columns[0].Ints[0]
		return nil
	})
	return held, count, err
}

// fromNumber is the inverse of [asNumber].
func fromNumber(sql string, t operators.Type) string {
	switch {
	case t.Kind == operators.KindDate:
		return "date_from_unix_date(" + castTo(sql, operators.Integer) + ")"
	case t.IsInstant():
		return castTo("timestamp_micros("+sql+")", t)
	default:
		return castTo(sql, t)
	}
}
