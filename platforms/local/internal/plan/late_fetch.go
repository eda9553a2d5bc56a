package plan

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	mostFetched       = 1024    // rows, each of which may cost a page of each column
	fewestRowsToFetch = 100_000 // of the table; below that, a second scan costs more than it saves
)

// topOfScan is a limit, a sort and perhaps a filter, straight above a scan that nothing else reads.
type topOfScan struct {
	limit  *operators.Limit
	sort   *operators.Sort
	filter *operators.Filter // may be nil
	scan   *operators.Scan
}

// worthFetching returns the nodes under a limit if it has columns that are better read last, or else nil.
func (c *compiler) worthFetching(n *operators.Limit) *topOfScan {
	top := &topOfScan{limit: n}
	top.sort, _ = n.Input.(*operators.Sort)
	if top.sort == nil || c.readers[top.sort] > 1 || n.Count <= 0 || n.Count > mostFetched {
		return nil
	}
	below, early := top.sort.Input, c.analysis.Reads(top.sort)
	project, ok := below.(*operators.Project)
	computes := func(item operators.Item) bool { return !item.Passes() }
	if ok && c.readers[project] == 1 && !slices.ContainsFunc(project.Items, computes) {
		below = project.Input
	}
	filter, ok := below.(*operators.Filter)
	if ok && c.readers[filter] == 1 {
		top.filter, below, early = filter, filter.Input, early.Union(c.analysis.Reads(filter))
	}
	top.scan, ok = below.(*operators.Scan)
	if !ok || c.readers[top.scan] > 1 || c.estimates[top.scan] < fewestRowsToFetch || c.needed[n].SubsetOf(early) {
		return nil
	}
	source, ok := top.scan.Table.Handle.(platforms.Fetcher)
	if !ok || !source.CanFetch() {
		return nil
	}
	return top
}

// fetchLate compiles a top-n with late materialization. Only the keys and the ids of the rows are sorted, so no other
// column is decoded for a row that is a candidate for a while.
//
//	Limit 10                    Fetch [url, title, score]
//	  Sort score          →       Limit 10
//	    Scan url, title, score      Sort score
//	                                  Scan score, id
func (c *compiler) fetchLate(top *topOfScan) (stream, error) {
	fetched := c.output(top.limit)
	fetcher, err := c.newScan(top.scan, fetched)
	if err != nil {
		return stream{}, err
	}
	id := operators.NewColumn("id", operators.BigInt)
	table, scan := *top.scan.Table, *top.scan
	table.Fields = append(slices.Clip(table.Fields), operators.Field{Name: id.Name, Type: id.Type, NotNull: true})
	scan.Table, scan.Cols = &table, append(slices.Clip(scan.Cols), id)
	scan.Fields = append(slices.Clip(scan.Fields), len(table.Fields)-1)
	c.rowIDs[id.ID] = true

	var rows operators.Node = &scan
	if top.filter != nil {
		rows = &operators.Filter{Meta: top.filter.Meta, Input: rows, Predicate: top.filter.Predicate}
	}
	sort, limit := *top.sort, *top.limit
	sort.Input, limit.Input = rows, &sort
	c.needed[top.limit] = operators.MaskOf(id)
	ids, err := c.replacement(top.limit, &limit, nil)
	if err != nil {
		return stream{}, err
	}
	return stream{flow: fetcher.Fetch(c.pick(ids, []operators.Column{id})), columns: fetched}, nil
}
