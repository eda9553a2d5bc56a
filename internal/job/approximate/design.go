package approximate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

// A design is a way to sample a source. One leaf is read from a sample. If that is hashed, so may other tables be that
// are joined to it on its key: their samples have all of the rows that its own can match, and the rest are not needed.
type design struct {
	*source
	main    *leaf
	sample  *sample.Sample
	samples map[*operators.Scan]*sample.Sample // the main one, and those of its partners
	// key holds, for each column of a hashed sample's key, the columns that equal it in every row.
	key []operators.ColumnSet
}

// designs returns every way to sample the source, the most promising first.
func (s *source) designs(job Job, keys []operators.Column) ([]*design, error) {
	offers := map[*operators.Scan]sample.Offer{}
	for _, scan := range scansOf(s.root) {
		offer, err := job.Samples(scan.Table)
		if err != nil {
			return nil, err
		}
		offers[scan] = offer
	}
	var designs []*design
	var unusable []string
	for _, leaf := range s.leaves {
		scan, isScan := leaf.node.(*operators.Scan)
		if !isScan || leaf.kind != operators.InnerJoin {
			continue
		}
		unusable = append(unusable, offers[scan].Unusable...)
		for _, offered := range offers[scan].Samples {
			d := &design{source: s, main: leaf, sample: offered, samples: map[*operators.Scan]*sample.Sample{scan: offered}}
			d.findPartners(offers)
			designs = append(designs, d)
		}
	}
	if len(designs) == 0 {
		return nil, refusal(append(unusable, "the aggregate reads no table that has a scramble")[0])
	}
	used := operators.ColumnsOf(s.terms...)
	for _, key := range keys {
		maps.Copy(used, operators.ColumnsOf(s.defined.expand(key.Ref())))
	}
	slices.SortStableFunc(designs, func(a, b *design) int {
		return cmp.Or(
			cmp.Compare(b.tableRows(), a.tableRows()),
			cmp.Compare(b.sample.Rows, a.sample.Rows),
			cmp.Compare(b.strataAmong(used), a.strataAmong(used)),
			cmp.Compare(a.sample.UnitRows, b.sample.UnitRows),
			cmp.Compare(b.sample.Share(b.blocks()), a.sample.Share(a.blocks())),
		)
	})
	return designs, nil
}

// strataAmong returns how many of some columns the sample is stratified on.
func (d *design) strataAmong(columns operators.ColumnSet) (count int) {
	if d.sample.Kind != sample.Stratified {
		return 0
	}
	for _, column := range columnsAt(d.main.node.(*operators.Scan), d.sample.Key) {
		if columns.Has(column) {
			count++
		}
	}
	return count
}

func (d *design) findPartners(offers map[*operators.Scan]sample.Offer) {
	if d.sample.Kind != sample.Hashed {
		return
	}
	for _, column := range columnsAt(d.main.node.(*operators.Scan), d.sample.Key) {
		// Equal values that are stored differently may have different hashes.
		if column.Type.HasDistinguishableEquals() || column.Type.HasNumeric() || column.ID == 0 {
			d.key = nil
			return
		}
		d.key = append(d.key, operators.SetOf(column))
	}
	for range d.leaves { // a chain of equalities may be written in any order
		for _, equal := range d.key {
			equal.Add(equalColumns(d.terms, equal)...)
		}
	}
	for _, leaf := range d.leaves {
		if leaf != d.main {
			d.offerPartner(leaf.node, d.joinTerms(leaf), offers)
		}
	}
	for _, term := range d.terms {
		operators.Contains(term, func(e operators.Expr) bool {
			if subquery, ok := e.(*operators.Subquery); ok {
				d.findPartnerIn(subquery.Plan, offers)
			}
			return false
		})
	}
}

// findPartnerIn looks for a table of which a subquery reads only the rows that have the enclosing row's key.
func (d *design) findPartnerIn(plan operators.Node, offers map[*operators.Scan]sample.Offer) {
	for len(plan.Inputs()) == 1 && d.readers[plan] == 1 {
		if filter, ok := plan.(*operators.Filter); ok {
			d.offerPartner(filter.Input, d.termsOf(filter.Predicate), offers)
		}
		plan = plan.Inputs()[0]
	}
}

// offerPartner makes a node a partner, if it is a scan that has a fitting sample and the terms join it on the key.
func (d *design) offerPartner(n operators.Node, terms []operators.Expr, offers map[*operators.Scan]sample.Offer) {
	scan, isScan := n.(*operators.Scan)
	if !isScan || d.readers[scan] > 1 {
		return
	}
	for _, offered := range offers[scan].Samples {
		fits := offered.Kind == sample.Hashed && offered.Hashing == d.sample.Hashing && len(offered.Key) == len(d.key)
		for i, column := range columnsAt(scan, offered.Key) {
			fits = fits && operators.SetOf(equalColumns(terms, d.key[i])...).Has(column)
		}
		if fits {
			d.samples[scan] = offered
			return
		}
	}
}

// columnsAt returns a scan's column for each of some fields, or the zero column if it has none.
func columnsAt(scan *operators.Scan, fields []int) []operators.Column {
	columns := make([]operators.Column, len(fields))
	for i, field := range fields {
		if at := slices.Index(scan.Fields, field); at >= 0 {
			columns[i] = scan.Cols[at]
		}
	}
	return columns
}

// equalColumns returns the columns that some terms equate with one of a set.
func equalColumns(terms []operators.Expr, set operators.ColumnSet) (equal []operators.Column) {
	for _, term := range terms {
		args, isEquality := operators.AsCall(term, operators.Equal)
		if !isEquality {
			continue
		}
		a, isA := plainColumn(args[0])
		b, isB := plainColumn(args[1])
		hashAlike := a.Type.Equal(b.Type) || a.Type.IsInteger() && b.Type.IsInteger()
		if isA && isB && hashAlike && (set.Has(a) || set.Has(b)) {
			equal = append(equal, a, b)
		}
	}
	return equal
}

// plainColumn returns the column that e reads, if e keeps its value.
func plainColumn(e operators.Expr) (operators.Column, bool) {
	if cast, ok := e.(*operators.Cast); ok && cast.To.IsInteger() && cast.Arg.Type().IsInteger() && !cast.Try {
		e = cast.Arg
	}
	ref, ok := e.(*operators.Ref)
	if !ok {
		return operators.Column{}, false
	}
	return ref.Column, true
}

// isKey reports whether all rows that have one value of an expression belong to one unit.
func (d *design) isKey(e operators.Expr) bool {
	column, ok := plainColumn(d.defined.expand(e))
	return ok && len(d.key) == 1 && d.key[0].Has(column)
}

// sampleOf returns the sample from which a leaf is read, or nil.
func (d *design) sampleOf(l *leaf) (*operators.Scan, *sample.Sample) {
	scan, _ := l.node.(*operators.Scan)
	return scan, d.samples[scan]
}

// blocks returns how many blocks all of the samples have.
func (d *design) blocks() int {
	blocks := len(d.sample.Blocks)
	for _, s := range d.samples {
		blocks = min(blocks, len(s.Blocks))
	}
	return blocks
}

// tableRows returns the rows of all of the sampled tables.
func (d *design) tableRows() (rows int64) {
	for _, s := range d.samples {
		rows += s.Rows
	}
	return rows
}

func (d *design) rowsIn(blocks int) (rows int64) {
	for _, s := range d.samples {
		rows += s.RowsIn(blocks)
	}
	return rows
}

// read returns the source over some blocks, with a further column for each row's replicate.
func (d *design) read(from, to int) (operators.Node, operators.Column, error) {
	var replicate operators.Column
	changed := map[operators.Node]operators.Node{}
	for scan, s := range d.samples {
		rows, column, err := s.Read(scan, from, to)
		if err != nil {
			return nil, replicate, err
		}
		changed[scan] = rows
		if scan == d.main.node {
			replicate = column
		}
	}
	for _, n := range operators.Walk(operators.Children, d.root) {
		if changed[n] != nil {
			continue
		}
		changed[n] = operators.MapChildren(n, func(child operators.Node) operators.Node { return changed[child] })
		if project, ok := n.(*operators.Project); ok && slices.Contains(d.main.above, project) {
			wider := *changed[n].(*operators.Project)
			wider.Items = append(slices.Clip(wider.Items), operators.Item{Column: replicate, Expr: replicate.Ref()})
			changed[n] = &wider
		}
	}
	return changed[d.root], replicate, nil
}
