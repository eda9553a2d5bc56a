package scramble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// loaded is a manifest that jobs share.
type loaded struct {
	*manifest
	once  sync.Once
	facts sample.Sample // without its Read
	err   error
}

func (l *Library) load(from shelf, n name) (*loaded, error) {
	manifests := l.Cache.ready().manifests
	if known, ok := manifests.Get(n); ok {
		return known, nil
	}
	data, err := from.readManifest(n)
	if err != nil {
		return nil, err
	}
	m, err := decodeManifest(data)
	if err != nil {
		return nil, unusable("%v", err)
	}
	known := &loaded{manifest: m}
	manifests.Add(n, known)
	return known, nil
}

// loadWhole is load for a scramble that has all of its parts.
func (s *shelved) loadWhole(n name, names []name) (*loaded, error) {
	m, err := s.load(s.shelf, n)
	if err == nil && !m.hasParts(n, names) {
		return nil, unusable("some of its rows are missing from %s", s.shelf)
	}
	return m, err
}

// loadFresh is load for a scramble that can be used.
func (s *shelved) loadFresh(n name, names []name) (*loaded, error) {
	m, err := s.loadWhole(n, names)
	if err != nil {
		return nil, err
	}
	if err := s.checkResidency(); err != nil {
		return nil, err
	}
	if err := s.source.check(m.manifest, s.remembering(n)); err != nil {
		return nil, err
	}
	return m, s.checkColumns(m.manifest)
}

// remembering returns what compares a scramble with its table, unless that was done for this version of the table.
func (s *shelved) remembering(n name) func(compare func() error) error {
	return func(compare func() error) error {
		const digits = 32
		verdicts, version := s.Cache.ready().verdicts, s.source.version()
		key := digest(digits, n.String(), version)
		verdict, known := verdicts.Get(key)
		if known {
			return verdict
		}
		verdict = compare()
		if version != "" && (verdict == nil || isUnusable(verdict)) {
			verdicts.Add(key, verdict)
		}
		return verdict
	}
}

// checkColumns fails unless the table has a manifest's columns. If a type is only a guess, which the rows of the
// scramble had widened, the error makes the job start again with the wider one.
func (s *shelved) checkColumns(m *manifest) error {
	changed := unusable("the table's columns have changed")
	if len(m.Columns) != len(s.table.Fields) {
		return changed
	}
	for i, field := range s.table.Fields {
		then := m.Columns[i]
		if then.Name == field.Name && then.Type == typeName(field.Type) {
			continue
		}
		wider, err := operators.ParseType(then.Type)
		if err != nil || then.Name != field.Name || !s.Job.IsGuess(s.table, field.Name) {
			return changed
		}
		return &platforms.WrongGuessError{
			Table: s.table.Name, Place: s.table.Name, Column: field.Name, Guessed: field.Type, Wider: wider,
		}
	}
	return nil
}

// Offer returns a table's scrambles that still match it. A scramble that cannot be read never fails a query, which can
// do without.
func (l *Library) Offer(table *operators.Table) (offer sample.Offer, err error) {
	s, err := l.shelve(table)
	if isUnusable(err) {
		return offer, nil
	}
	var names []name
	if err == nil {
		names, err = s.offeredNames()
	}
	if err != nil {
		offer.Unusable = append(offer.Unusable, fmt.Sprintf("its scrambles cannot be listed: %v", err))
	}
	for _, n := range current(names) {
		usable, err := s.sampleOf(n, names)
		_, startsAgain := errors.AsType[*platforms.WrongGuessError](err)
		switch {
		case startsAgain:
			return offer, err
		case isUnusable(err):
			offer.Unusable = append(offer.Unusable, fmt.Sprintf("its scramble is out of date, since %v", err))
		case err != nil:
			offer.Unusable = append(offer.Unusable, fmt.Sprintf("its scramble cannot be read: %v", err))
		default:
			offer.Samples = append(offer.Samples, usable)
		}
	}
	return offer, context.Cause(l.Job.Context())
}

// offeredNames is names that lists each shelf once for all of a query's tables.
func (s *shelved) offeredNames() ([]name, error) {
	key := s.shelf.platform() + " " + s.shelf.String()
	all, known := s.offered[key]
	if known {
		return s.own(all), nil
	}
	all, err := s.shelf.list()
	if err != nil {
		return nil, err
	}
	if s.offered == nil {
		s.offered = map[string][]name{}
	}
	s.offered[key] = all
	return s.own(all), nil
}

func (s *shelved) sampleOf(n name, names []name) (*sample.Sample, error) {
	m, err := s.loadFresh(n, names)
	if err != nil {
		return nil, err
	}
	m.once.Do(func() { m.facts, m.err = m.factsFor(s.table.Fields) })
	usable := m.facts
	usable.Version = n.String()
	usable.Read = func(scan *operators.Scan, from, to int) (operators.Node, operators.Column, error) {
		if from == 0 {
			from = wholeBlock
		}
		tables, err := s.shelf.open(n, m.Parts, from, to)
		if err != nil {
			return nil, operators.Column{}, err
		}
		return readBlocks(tables, scan, from, to)
	}
	return &usable, m.err
}

func (m *manifest) factsFor(fields []operators.Field) (sample.Sample, error) {
	facts := sample.Sample{
		Kind: m.kind(), Key: m.Key, Rows: m.Rows, WholeRows: m.WholeRows, UnitRows: m.UnitRows, Replicates: sample.Replicates,
	}
	if facts.Kind == sample.Hashed {
		var types []operators.Type
		for _, field := range m.Key {
			types = append(types, fields[field].Type)
		}
		facts.Hashing = hashingOf(m.Seed, types)
	}
	for block, rows := range m.BlockRows {
		share := float64(rows) / float64(max(m.Rows-m.WholeRows, 1))
		if facts.Kind == sample.Hashed {
			share = shareOf(block+1) - shareOf(block)
		}
		facts.Blocks = append(facts.Blocks, sample.Block{Rows: rows, Share: share})
	}
	var mistakes error
	for field, c := range m.Columns {
		least, err := valueOf(fields[field].Type, cmp.Or(c.Low, c.Min))
		greatest, other := valueOf(fields[field].Type, cmp.Or(c.High, c.Max))
		facts.Columns = append(facts.Columns, sample.Column{Min: least, Max: greatest, NoNulls: !c.HasNulls})
		mistakes = errors.Join(mistakes, err, other)
	}
	for _, d := range m.Domains {
		rows, err := d.values(fields)
		facts.Domains = append(facts.Domains, sample.Domain{Fields: d.Fields, Rows: rows})
		mistakes = errors.Join(mistakes, err)
	}
	return facts, mistakes
}

// readBlocks returns the rows that some stored tables have from one block up to another, under the columns of a scan.
func readBlocks(tables []*operators.Table, scan *operators.Scan, from, to int) (operators.Node, operators.Column, error) {
	replicate := operators.NewColumn(replicateColumn, operators.Integer)
	columns := append(append([]operators.Column{}, scan.Cols...), replicate)
	names := make([]string, len(scan.Fields), len(columns))
	for i, field := range scan.Fields {
		names[i] = storedName(field)
	}
	names = append(names, replicateColumn)
	if len(tables) == 0 {
		return &operators.Values{Cols: columns}, replicate, nil
	}
	union := &operators.Union{Meta: scan.Helping(), Cols: columns}
	for _, table := range tables {
		rows, err := blocksOf(table, names, columns, from, to)
		if err != nil {
			return nil, replicate, err
		}
		rows.Meta = union.Meta
		if len(tables) == 1 {
			for i, column := range columns {
				rows.Items[i].Column = column
			}
			return rows, replicate, nil
		}
		union.Branches = append(union.Branches, operators.Projection{Node: rows, Cols: rows.Columns()})
	}
	return union, replicate, nil
}

// blocksOf returns the named columns of a stored table, with the names and the types of some others.
func blocksOf(table *operators.Table, names []string, like []operators.Column, from, to int) (*operators.Project, error) {
	stored := operators.NewScan(table)
	positions := formats.MatchNames(append(names[:len(names):len(names)], blockColumn), formats.FieldNames(table.Fields))
	blockAt := positions[len(names)]
	if blockAt < 0 || !stored.Cols[blockAt].Type.IsInteger() {
		return nil, fmt.Errorf("%s has no blocks, so Wayang did not make it", table)
	}
	block := stored.Cols[blockAt].Ref()
	rows := &operators.Project{Input: operators.Where(stored,
		operators.Predicate(operators.GreaterOrEqual, block, integer(from)),
		operators.Predicate(operators.Less, block, integer(to)))}
	for i, column := range like {
		var value operators.Expr = operators.NullOf(column.Type) // no query can name a column that is not stored
		switch at := positions[i]; {
		case at >= 0:
			stored.Cols[at].Name = column.Name
			value = cast(stored.Cols[at].Ref(), column.Type)
		case isStorable(column.Type):
			return nil, fmt.Errorf("%s lacks the column %s", table, names[i])
		}
		rows.Items = append(rows.Items, operators.NewItem(column.Name, value))
	}
	return rows, nil
}

// IsStored reports whether the name of a platform's table is that of a scramble's rows or manifest.
func IsStored(tableName string) bool { return strings.HasPrefix(tableName, Prefix) }
