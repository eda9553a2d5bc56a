package scramble

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

const (
	// A domain is given up when it passes either limit.
	mostListed      = 4096
	mostListedBytes = 256 << 10

	mostJointFields = 8 // in one domain, and so in the strata

	// A group of at most smallGroup rows is too small to estimate from a share of them.
	smallGroup = 10_000
	// The rare values that nobody asked to keep whole take at most this share of the table, and this many rows.
	rareShare    = 0.02
	mostRareRows = 100_000
)

// canBeListed reports whether a type's values are equal just when their texts are.
func canBeListed(t operators.Type) bool {
	isText := t.IsPlainText() || t.Subtype == operators.SubtypeUUID || t.Subtype == operators.SubtypeEnum ||
		t.Subtype == operators.SubtypeChar && t.Length() > 0
	return isText || t.IsFixedPoint() || t.IsTime() || t.Kind == operators.KindBoolean
}

// chooseDomains lists the strata, each field of few values, and together those of the fewest. It takes the number of
// values that each field seems to have.
func (m *manifest) chooseDomains(columns []operators.Column, distinct map[int]int64) {
	add := func(fields ...int) {
		fields = slices.Sorted(slices.Values(fields))
		isSame := func(d domain) bool { return slices.Equal(d.Fields, fields) }
		if len(fields) > 0 && !slices.ContainsFunc(m.Domains, isSame) {
			m.Domains = append(m.Domains, domain{Fields: fields})
		}
	}
	if m.kind() == sample.Stratified {
		add(m.Key...)
	}
	// People group by names more often than by numbers.
	const nameAdvantage = 8
	rank := func(field int) int64 {
		if columns[field].Type.IsNumeric() {
			return distinct[field] * nameAdvantage
		}
		return distinct[field]
	}
	fields := slices.Sorted(maps.Keys(distinct))
	slices.SortStableFunc(fields, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	var joint []int
	combinations := int64(1)
	for _, field := range fields {
		values := distinct[field]
		if m.Columns[field].HasNulls {
			values++
		}
		if values > 1 && combinations*values <= mostListed && len(joint) < mostJointFields {
			joint, combinations = append(joint, field), combinations*values
		}
	}
	add(joint...)
	for _, field := range fields {
		if distinct[field] <= mostListed {
			add(field)
		}
	}
}

// tally sorts the groups that some rows have in a domain's fields into common and rare ones.
type tally struct {
	fields   []int
	isStrata bool
	small    int64 // the most rows of a rare group
	// The groups, by the keys of their values. Those that the domain had count as common.
	common, rare map[string][]*string
	rareRows     int64
	keepsRare    bool // whole
}

func keyOf(values ...*string) string {
	var key []byte
	for _, value := range values {
		if value != nil {
			key = strconv.AppendQuote(key, *value)
		}
		key = append(key, ',')
	}
	return string(key)
}

func (m *manifest) newTally(d domain) *tally {
	t := &tally{fields: d.Fields, common: map[string][]*string{}, rare: map[string][]*string{}, small: smallGroup}
	t.isStrata = m.kind() == sample.Stratified && slices.Equal(d.Fields, slices.Sorted(slices.Values(m.Key)))
	if !t.isStrata {
		t.small = min(smallGroup, int64(rareShare*float64(m.Rows)))
	}
	for _, row := range d.Rows {
		t.common[keyOf(row...)] = row
	}
	return t
}

func (t *tally) add(values []*string, rows int64) {
	key := keyOf(values...)
	if rows > t.small || t.common[key] != nil {
		t.common[key] = values
		return
	}
	t.rareRows += rows
	if len(t.rare) <= mostListed {
		t.rare[key] = values
	}
}

// fill counts the groups of several tallies in one pass.
func fill(job Job, rows operators.Projection, tallies []*tally) error {
	groups := &operators.GroupingSets{Input: rows.Node, Calls: countsBy(nil).Calls}
	which := operators.Grouping{Column: operators.NewColumn("set", operators.Integer)}
	keyAt := map[int]int{}
	for _, t := range tallies {
		var set []int
		for _, field := range t.fields {
			if _, known := keyAt[field]; !known {
				in := rows.Cols[field]
				keyAt[field], which.Keys = len(groups.Keys), append(which.Keys, len(groups.Keys))
				groups.Keys = append(groups.Keys, operators.GroupingKey{In: in, Out: operators.NewColumn(in.Name, in.Type)})
			}
			set = append(set, keyAt[field])
		}
		groups.Sets = append(groups.Sets, set)
	}
	groups.Groupings = []operators.Grouping{which}
	tallyOf := map[operators.Value]*tally{}
	for i, set := range groups.Sets {
		tallyOf[which.Value(set).Value] = tallies[i]
	}
	return eachRow(job, groups, func(row []operators.Value) {
		count, t := row[len(groups.Keys)].(int64), tallyOf[row[len(groups.Keys)+1]]
		values := make([]*string, len(t.fields))
		for i, field := range t.fields {
			values[i] = textOf(rows.Cols[field].Type, row[keyAt[field]])
		}
		t.add(values, count)
	})
}

// listValues brings the manifest's domains up to date with some new rows. It returns the domains outside of which those
// rows are to be kept whole.
func (m *manifest) listValues(job Job, rows operators.Projection) (guards []domain, err error) {
	const mostAtOnce = 14 // with the two joint domains, their keys still fit the bits of one grouping()
	var tallies []*tally
	for _, d := range m.Domains {
		tallies = append(tallies, m.newTally(d))
	}
	for some := range slices.Chunk(tallies, mostAtOnce) {
		if err := fill(job, rows, some); err != nil {
			return nil, err
		}
	}
	m.chooseRare(tallies)
	m.Domains = nil
	for _, t := range tallies {
		d := t.domain(tallies)
		if t.keepsRare {
			guards = append(guards, domain{t.fields, sortedRows(t.common)})
		}
		if d.isWorthKeeping() || t.isStrata {
			m.Domains = append(m.Domains, d)
		}
	}
	return guards, nil
}

// chooseRare keeps the rare values of a field whole if all of them fit, since one small group left in the rest makes a
// query by that field exact anyway.
func (m *manifest) chooseRare(tallies []*tally) {
	room := min(int64(rareShare*float64(m.Rows))-m.WholeRows, mostRareRows)
	fewestFirst := slices.Clone(tallies)
	slices.SortStableFunc(fewestFirst, func(a, b *tally) int { return cmp.Compare(a.rareRows, b.rareRows) })
	for _, t := range fewestFirst {
		switch {
		case t.rareRows == 0 || m.kind() == sample.Hashed:
		case t.isStrata:
			t.keepsRare = true
		case len(t.fields) == 1 && t.rareRows <= room:
			t.keepsRare, room = true, room-t.rareRows
		}
	}
}

// domain returns the groups that are left in the rest. If there are too many to list, so are those that it returns.
func (t *tally) domain(all []*tally) domain {
	groups := maps.Clone(t.common)
	if !t.keepsRare {
		maps.Copy(groups, t.rare)
	}
	for _, other := range all {
		at := slices.Index(t.fields, other.fields[0])
		if other.keepsRare && len(other.fields) == 1 && at >= 0 && len(t.rare) <= mostListed {
			maps.DeleteFunc(groups, func(_ string, row []*string) bool { return other.common[keyOf(row[at])] == nil })
		}
	}
	return domain{t.fields, sortedRows(groups)}
}

func sortedRows(groups map[string][]*string) [][]*string {
	rows := make([][]*string, 0, len(groups))
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		rows = append(rows, groups[key])
	}
	return rows
}

func (d domain) isWorthKeeping() bool {
	bytes := 0
	for _, row := range d.Rows {
		for _, value := range row {
			if value == nil {
				continue
			}
			if !utf8.ValidString(*value) { // JSON would change it
				return false
			}
			bytes += len(*value)
		}
	}
	return len(d.Rows) <= mostListed && bytes <= mostListedBytes*len(d.Fields)
}

// outside returns the condition that a row's values are not among those of a domain.
func (d domain) outside(rows *operators.Node, columns []operators.Column) (operators.Expr, error) {
	values, err := d.values(operators.FieldsOf(columns))
	if len(values) == 0 || err != nil {
		return operators.Bool(true), err
	}
	listed := &operators.Values{Rows: values}
	var matches []operators.Expr
	for at, field := range d.Fields {
		own := columns[field]
		listed.Cols = append(listed.Cols, operators.NewColumn(own.Name, own.Type))
		equality := operators.Equal
		if slices.ContainsFunc(values, func(row []operators.Value) bool { return row[at] == nil }) {
			equality = operators.NotDistinct
		}
		matches = append(matches, operators.Predicate(equality, own.Ref(), listed.Cols[at].Ref()))
	}
	isListed := operators.NewColumn("listed", operators.Boolean)
	*rows = &operators.Join{
		Kind: operators.MarkJoin, Left: *rows, Right: listed, On: operators.AllOf(matches...), Mark: isListed,
	}
	return operators.Predicate(operators.Not, isListed.Ref()), nil
}
