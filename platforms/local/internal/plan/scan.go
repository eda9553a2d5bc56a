package plan

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/flow"
)

func (c *compiler) scan(n *operators.Scan) (stream, error) {
	s := stream{columns: c.output(n), origins: origins{}}
	scan, err := c.newScan(n, s.columns)
	if err != nil {
		return stream{}, err
	}
	for i, column := range s.columns {
		s.origins[column.ID] = []origin{{scan, i}}
	}
	s.flow = scan.Run
	return s, nil
}

// newScan returns the scan of some of a node's columns. The last may be the id of each row.
func (c *compiler) newScan(n *operators.Scan, columns []operators.Column) (*flow.Scan, error) {
	source, err := SourceOf(n.Table)
	if err != nil {
		return nil, err
	}
	stored := slices.DeleteFunc(slices.Clone(columns), func(column operators.Column) bool { return c.rowIDs[column.ID] })
	fields, find := make([]int, len(stored)), operators.Finder(n.Cols)
	for i, column := range stored {
		fields[i] = n.Fields[find(column.ID)]
	}
	scan := flow.NewScan(c.env, source, fields, columns)
	for i, column := range stored {
		scan.OnlyMembers(i, c.membersOf(column))
	}
	if len(stored) < len(columns) {
		scan.WithIDs()
	}
	return scan, nil
}

// scanOf returns the scan that a node was compiled to, if the stream's consumer is the only one; or else nil.
func scanOf(n operators.Node, s stream) *flow.Scan {
	_, isScan := n.(*operators.Scan)
	if !isScan || len(s.columns) == 0 || len(s.origins[s.columns[0].ID]) == 0 {
		return nil
	}
	return s.origins[s.columns[0].ID][0].scan
}

// cutoffFor has the scans under a top-n drop the rows that come after those that it has. It returns nil if none can.
func (c *compiler) cutoffFor(n *operators.Sort, input stream) *flow.Cutoff {
	const mostKeys = 4 // which leave few ties
	if c.top[n] <= 0 || len(input.origins[n.Keys[0].Column.ID]) == 0 || !c.streamsFromScans(n.Input) {
		return nil
	}
	cutoff := &flow.Cutoff{Keys: n.Keys}
	for _, first := range input.origins[n.Keys[0].Column.ID] {
		var columns []int
		for _, key := range n.Keys[:min(len(n.Keys), mostKeys)] {
			found, ok := lo.Find(input.origins[key.Column.ID], func(o origin) bool { return o.scan == first.scan })
			if !ok {
				break
			}
			columns = append(columns, found.column)
		}
		first.scan.CutOff(columns, cutoff)
	}
	return cutoff
}

// streamsFromScans reports whether nothing between a node and the scans that are its alone minds the order of rows.
func (c *compiler) streamsFromScans(n operators.Node) bool {
	if c.readers[n] > 1 {
		return true
	}
	switch n.(type) {
	case *operators.Scan, *operators.Values, *operators.Placeholder, *operators.Filter, *operators.Project,
		*operators.Join, *operators.Union:
		return !slices.ContainsFunc(n.Inputs(), func(input operators.Node) bool { return !c.streamsFromScans(input) })
	default:
		return false
	}
}

// summarized returns an aggregate of a whole table in which the calls that its source can answer are constants, or
// nil if there are none.
//
//	Aggregate min(day), sum(price) → Project DATE '2026-01-01', sum
//	  Scan day, price                  Aggregate sum(price)
//	                                     Scan price
func (c *compiler) summarized(n *operators.Aggregate) operators.Node {
	scan, ok := n.Input.(*operators.Scan)
	if !ok || len(n.Keys) > 0 || c.readers[scan] > 1 {
		return nil
	}
	source, ok := scan.Table.Handle.(platforms.Summarizer)
	if !ok {
		return nil
	}
	rest := &operators.Aggregate{Meta: n.Meta, Input: scan}
	result := &operators.Project{Meta: n.Meta}
	for _, call := range n.Calls {
		item := operators.Item{Column: call.Column, Expr: call.Column.Ref()}
		if value := summaryOf(call, scan, source); value != nil {
			item.Expr = &operators.Literal{Of: call.Column.Type, Value: value}
		} else {
			rest.Calls = append(rest.Calls, call)
		}
		result.Items = append(result.Items, item)
	}
	if len(rest.Calls) == len(n.Calls) {
		return nil
	}
	c.needed[scan] = c.analysis.Reads(rest)
	result.Input = rest.OrOneRow()
	return result
}

// summaryOf returns the result of a call over a scan, or nil if the source does not know it.
func summaryOf(call operators.AggregateCall, scan *operators.Scan, source platforms.Summarizer) operators.Value {
	if call.Filter != nil || call.Distinct {
		return nil
	}
	if call.Func == operators.Count && len(call.Args) == 0 && len(scan.Table.Fields) > 0 {
		return valueAt(source.Summarize(0).Rows)
	}
	if len(call.Args) != 1 {
		return nil
	}
	ref, ok := call.Args[0].(*operators.Ref)
	if !ok || !slices.Contains([]operators.Func{operators.Min, operators.Max, operators.Count}, call.Func) {
		return nil
	}
	at := operators.IndexOf(scan.Cols, ref.Column.ID)
	if at < 0 {
		return nil
	}
	summary := source.Summarize(scan.Fields[at])
	switch call.Func {
	case operators.Min:
		return summary.Min
	case operators.Max:
		return summary.Max
	default:
		return valueAt(summary.Count)
	}
}

func valueAt(count *int64) operators.Value {
	if count == nil {
		return nil
	}
	return *count
}
