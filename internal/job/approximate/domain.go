package approximate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wayang/wayang/operators"
)

// mostGroups limits the groups of a query that needs one total, and the rows of each table that they are worked out from.
const mostGroups = 30_000

const (
	unknownGroups refusal = "nothing shows that no group is missing: the values of a grouping key are not known"
	tooManyGroups refusal = "there are too many groups for a sample to find them all"
)

// A domain lists every group that the rows outside the whole part could have. It runs a relaxed form of the source:
// each sampled table gives way to the lists of values that its columns are known to have, and any term that reads
// another of its columns is left out. That can add groups, and never loses one.
//
//	GROUP BY n_name, year(l_shipdate)   →   the distinct names of the nations that pass their filters
//	                                        × the distinct years of the known dates that pass theirs
type domain struct {
	*limits
	relations []*relation
	keys      []operators.Expr // over the relations' columns
	terms     []operators.Expr // those of the source that can be computed from them
	roots     []*relation      // the relations that the keys need
}

// A relation stands for some columns of a leaf, and has at least the combinations of values that they have.
type relation struct {
	columns operators.ColumnSet
	rows    func() operators.Node
	exact   *leaf // if it is one that is not sampled
	// isGrid says that its one column is a time, of which it has only one value in each period.
	isGrid bool
}

func (r *relation) isOptional() bool { return r.exact != nil && r.exact.kind == operators.LeftJoin }

func newDomain(l *limits, keys []operators.Column) (*domain, error) {
	d := &domain{limits: l}
	for _, key := range keys {
		if !canGroupBy(key.Type) {
			return nil, refusal("groups cannot be estimated by a key of type " + key.Type.String())
		}
		d.keys = append(d.keys, l.defined.expand(key.Ref()))
	}
	for _, leaf := range l.leaves {
		scan, s := l.sampleOf(leaf)
		switch {
		case s == nil && leaf.kind.Pairs():
			rows := func() operators.Node { return leaf.node }
			d.relations = append(d.relations, &relation{columns: leaf.columns, rows: rows, exact: leaf})
		case s != nil && leaf.kind == operators.InnerJoin:
			d.addKnownValues(scan, s)
		}
	}
	for i, key := range d.keys {
		if d.canCompute(key) {
			continue
		}
		values := d.choicesOf(key)
		if values == nil {
			values = d.resultsOf(key)
		}
		if values == nil {
			return nil, unknownGroups
		}
		column := operators.NewColumn("key", key.Type())
		d.keys[i], d.relations = column.Ref(), append(d.relations, listOf(column, values))
	}
	for _, term := range l.terms {
		if d.canCompute(term) {
			d.terms = append(d.terms, term)
		}
	}
	return d, d.findRoots()
}

func (d *domain) canCompute(e operators.Expr) bool {
	for _, column := range operators.ColumnsOf(e) {
		r := d.relationOf(column)
		if r == nil || r.isGrid && periodOf(e, column) == 0 {
			return false
		}
	}
	return !operators.HasSubquery(e)
}

func (d *domain) relationOf(column operators.Column) *relation {
	at := slices.IndexFunc(d.relations, func(r *relation) bool { return r.columns.Has(column) })
	if at < 0 {
		return nil
	}
	return d.relations[at]
}

// findRoots also takes in the relations that decide whether a left join finds a match, and so whether its NULLs make a
// group.
func (d *domain) findRoots() error {
	needed := operators.ColumnsOf(d.keys...)
	for _, r := range slices.Backward(d.relations) {
		if !r.isOptional() || !r.columns.Intersects(needed) {
			continue
		}
		if !d.canCompute(operators.AllOf(r.exact.on...)) {
			return unknownGroups
		}
		maps.Copy(needed, operators.ColumnsOf(r.exact.on...))
	}
	for _, r := range d.relations {
		if r.columns.Intersects(needed) {
			d.roots = append(d.roots, r)
		}
	}
	// A left join reads what has been joined before it.
	rank := func(r *relation) int {
		if r.isOptional() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(d.roots, func(a, b *relation) int { return cmp.Compare(rank(a), rank(b)) })
	return nil
}

// list returns the keys of the groups. It first reduces each root alone, so that their product is known to be small
// before it is computed.
func (d *domain) list(job Job) ([][]operators.Value, error) {
	joining := d.joiningTerms()
	keys, parts := slices.Clone(d.keys), make([]operators.Node, len(d.roots))
	for i, root := range d.roots {
		part := &operators.Project{Input: d.reduced(job, root, slices.Clone(d.roots))}
		for k, key := range keys {
			if !root.isOptional() && readsOnly(key, root.columns) {
				item := operators.NewItem("key", key)
				part.Items, keys[k] = append(part.Items, item), item.Column.Ref()
			}
		}
		for _, column := range operators.ColumnsOf(slices.Concat(keys, joining, d.outerTerms())...).Sorted() {
			if root.columns.Has(column) {
				part.Items = append(part.Items, operators.Item{Column: column, Expr: column.Ref()})
			}
		}
		parts[i] = firstDistinct(part)
	}
	results, err := collect(job, parts...)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(results, func(rows [][]operators.Value) bool { return len(rows) > mostGroups }) {
		return nil, tooManyGroups
	}
	hasOneRoot := len(parts) == 1 && !d.roots[0].isOptional()
	if hasOneRoot && !slices.ContainsFunc(keys, isConstant) { // its part has computed the keys, and nothing else
		return results[0], nil
	}
	product, err := d.product(parts, results, joining)
	if err != nil {
		return nil, err
	}
	groups := &operators.Project{Input: product}
	for _, key := range keys {
		groups.Items = append(groups.Items, operators.NewItem("key", key))
	}
	results, err = collect(job, firstDistinct(groups))
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func isConstant(e operators.Expr) bool { return len(operators.ColumnsOf(e)) == 0 }

func firstDistinct(rows operators.Node) operators.Node {
	return &operators.Limit{Input: operators.Distinct(rows, rows.Columns()), Count: mostGroups + 1}
}

// joiningTerms returns the terms that can be tested only once the roots are joined.
func (d *domain) joiningTerms() (terms []operators.Expr) {
	all := operators.ColumnSet{}
	for _, root := range d.roots {
		maps.Copy(all, root.columns)
	}
	for _, term := range d.terms {
		isOwn := func(r *relation) bool { return !r.isOptional() && readsOnly(term, r.columns) }
		if readsOnly(term, all) && !slices.ContainsFunc(d.roots, isOwn) {
			terms = append(terms, term)
		}
	}
	return terms
}

func (d *domain) outerTerms() (terms []operators.Expr) {
	for _, root := range d.roots {
		if root.isOptional() {
			terms = append(terms, root.exact.on...)
		}
	}
	return terms
}

// reduced returns the rows of a relation that pass its own terms and have a match in each small neighbour, which is
// reduced in turn. It passes over the relations that are taken.
func (d *domain) reduced(job Job, r *relation, taken []*relation) operators.Node {
	rows := r.rows()
	if r.isOptional() {
		return rows
	}
	for _, term := range d.terms {
		if readsOnly(term, r.columns) {
			rows = operators.Where(rows, term)
		}
	}
	var neighbours []*relation
	for _, other := range d.relations {
		isJoined := len(keysBetween(d.terms, r.columns, other.columns)) > 0
		if isJoined && !slices.Contains(taken, other) && !other.isOptional() && d.isSmall(job, other) {
			neighbours = append(neighbours, other)
		}
	}
	for _, other := range neighbours {
		var on []operators.Expr
		for _, key := range keysBetween(d.terms, r.columns, other.columns) {
			on = append(on, operators.Predicate(operators.Equal, key.Left, key.Right))
		}
		matches := d.reduced(job, other, slices.Concat(taken, neighbours))
		rows = &operators.Join{Kind: operators.SemiJoin, Left: rows, Right: matches, On: operators.AllOf(on...)}
	}
	return rows
}

func (d *domain) isSmall(job Job, r *relation) bool {
	const anySize, partOfTable = 10_000, 1000
	return r.exact == nil || rowsOf(job, scansOf(r.exact.node)) <= max(anySize, float64(d.sample.Rows)/partOfTable)
}

// product joins the reduced roots.
func (d *domain) product(parts []operators.Node, rows [][][]operators.Value, terms []operators.Expr) (operators.Node, error) {
	const mostCombinations = 1 << 20
	var joined operators.Node = &operators.Values{Rows: [][]operators.Value{nil}}
	combinations := 1
	for i, root := range d.roots {
		part := &operators.Values{Cols: parts[i].Columns(), Rows: rows[i]}
		join := &operators.Join{Left: joined, Right: part, On: operators.Bool(true)}
		conditions := terms
		if root.isOptional() {
			join.Kind, join.On, conditions = operators.LeftJoin, operators.AllOf(root.exact.on...), root.exact.on
		}
		if len(keysBetween(conditions, operators.SetOf(joined.Columns()...), root.columns)) == 0 {
			combinations *= len(part.Rows)
		}
		combinations = max(combinations, len(part.Rows))
		if combinations > mostCombinations {
			return nil, tooManyGroups
		}
		joined = join
	}
	return operators.Where(joined, terms...), nil
}

// isEmpty reports whether the terms rule out every row outside the whole part, as a test for a small stratum does.
func (d *domain) isEmpty(job Job) (bool, error) {
	var tests []operators.Node
	for _, r := range d.relations {
		isTested := slices.ContainsFunc(d.terms, func(term operators.Expr) bool {
			return operators.ColumnsOf(term).Intersects(r.columns)
		})
		if r.exact == nil && isTested {
			tests = append(tests, &operators.Limit{Input: d.reduced(job, r, []*relation{r}), Count: 1})
		}
	}
	results, err := collect(job, tests...)
	return slices.ContainsFunc(results, func(rows [][]operators.Value) bool { return len(rows) == 0 }), err
}
