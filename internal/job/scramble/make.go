package scramble

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	// defaultShare is the most that a query reads before it runs exactly instead.
	defaultShare = 0.5
	// leastFileRows is what a block needs to be worth a file of its own.
	leastFileRows = 8192
)

// Options says what scramble to make. The zero value makes a uniform one, which suits most queries.
type Options struct {
	// Stratify names columns whose small groups are kept whole, however many rows those have together.
	Stratify []string
	// Hash names a key whose rows stay together. That serves distinct counts of the key, and joins with another table
	// that is hashed on it with the same seed.
	Hash []string
	// Share is the part of the rows to store, above 0 and up to 1. The default is a half, the most that a query reads.
	Share float64
	// Seed chooses the sample. The same seed and rows give the same scramble.
	Seed int64
}

// Create makes a scramble, in place of any of the same kind and key. It takes the table's name for listings.
func (l *Library) Create(tableName string, table *operators.Table, options Options) (Info, error) {
	m, err := newManifest(tableName, table.Fields, options)
	if err != nil {
		return Info{}, err
	}
	s, err := l.shelve(table)
	if err != nil {
		return Info{}, err
	}
	names, err := s.names()
	if err != nil {
		return Info{}, err
	}
	step := nextStep(names)
	design := digest(designDigits, append(m.keyNames(), m.Kind)...)
	return s.store(name{table: s.key, design: design, lineage: step, step: step, item: manifestItem}, nil, m)
}

func newManifest(tableName string, fields []operators.Field, options Options) (*manifest, error) {
	share := cmp.Or(options.Share, defaultShare)
	kind, key, fits := sample.Uniform, options.Stratify, canBeListed
	switch {
	case !(share > 0 && share <= 1):
		return nil, errors.New("the share must be above 0% and at most 100%")
	case len(options.Stratify) > 0 && len(options.Hash) > 0:
		return nil, errors.New("a scramble is either stratified or hashed; make one of each")
	case len(options.Stratify) > mostJointFields:
		return nil, fmt.Errorf("a scramble is stratified on at most %d columns", mostJointFields)
	case len(options.Stratify) > 0:
		kind = sample.Stratified
	case len(options.Hash) > 0:
		kind, key, fits = sample.Hashed, options.Hash, canBeKey
	}
	m := &manifest{
		Version: formatVersion, Table: tableName, Kind: kind.String(), Seed: options.Seed,
		BlockRows: make([]int64, blocksFor(share)), UnitRows: 1,
	}
	for _, field := range fields {
		m.Columns = append(m.Columns, column{Name: field.Name, Type: typeName(field.Type)})
	}
	names := formats.FieldNames(fields)
	for _, name := range key {
		field := formats.MatchNames([]string{name}, names)[0]
		switch {
		case field < 0:
			return nil, fmt.Errorf("it has no column %q%s", name, suggest.Hint(name, names))
		case slices.Contains(m.Key, field):
			return nil, fmt.Errorf("the column %q is given twice", name)
		case !fits(fields[field].Type):
			return nil, fmt.Errorf("a scramble cannot be %s on %q, which is %s", kind, name, fields[field].Type)
		}
		m.Key = append(m.Key, field)
	}
	return m, nil
}

// Append adds a table's new rows to each of its scrambles.
func (l *Library) Append(table *operators.Table) ([]Info, error) {
	s, err := l.shelve(table)
	if err != nil {
		return nil, err
	}
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	manifests := current(names)
	if len(manifests) == 0 {
		return nil, fmt.Errorf("it has no scramble in %s", s.shelf)
	}
	var appended []Info
	for _, n := range manifests {
		info, err := s.appendTo(n, names)
		if isUnusable(err) {
			err = fmt.Errorf("%w, so the scramble has to be created again", err)
		}
		if err != nil {
			return appended, err
		}
		appended = append(appended, info)
	}
	return appended, nil
}

func (s *shelved) appendTo(n name, names []name) (Info, error) {
	old, err := s.loadWhole(n, names)
	if err == nil {
		err = s.checkColumns(old.manifest)
	}
	if err != nil {
		return Info{}, err
	}
	n.step = nextStep(names)
	return s.store(n, old.manifest, old.clone())
}

// store brings a manifest up to date with the rows that an old one, which may be nil, lacks. Then it commits it.
func (s *shelved) store(n name, old, m *manifest) (Info, error) {
	if err := s.checkResidency(); err != nil {
		return Info{}, err
	}
	now, err := s.source.advance(old)
	if err != nil {
		return Info{}, err
	}
	m.Source, m.Updated = now.proof, time.Now().UTC().Truncate(time.Second)
	gained, err := m.measure(s.Job, now.gained)
	if err == nil && old != nil {
		err = s.checkNoneIsLost(m, now.all)
	}
	if err == nil && gained > 0 {
		err = s.addPart(n.as(partItem), m, now, gained)
	}
	if err == nil {
		err = s.source.confirm(m)
	}
	if err != nil {
		return Info{}, errors.Join(err, s.discard(n.as(partItem)))
	}
	return describe(s.shelf, n, m, nil), s.commit(n, m)
}

func (s *shelved) checkNoneIsLost(m *manifest, all operators.Projection) error {
	rows, err := countRows(s.Job, all.Node)
	if err == nil && rows != m.Rows {
		return unusable("rows of the table have been updated or deleted")
	}
	return err
}

// discard removes a part that no manifest will refer to. What it leaves, the next create or drop removes.
func (s *shelved) discard(n name) error {
	names, err := s.names()
	if err != nil || !slices.Contains(names, n) {
		return nil //nolint:nilerr // the caller has the error that matters
	}
	return s.shelf.remove(n)
}

func (s *shelved) addPart(n name, m *manifest, now progress, gained int64) error {
	before := m.Rows - gained
	if before == 0 {
		if err := m.plan(s.Job, now.gained, s.table.Platform); err != nil {
			return err
		}
	}
	rows, columns := now.gained.Node, now.gained.Cols
	unit := m.unitOf(&rows, columns, s.table.Platform, before)
	isWhole, err := m.chooseWhole(s.Job, now.gained, &rows)
	if err != nil {
		return err
	}
	storedType := portableType
	if s.table.Platform != platforms.Go && s.table.Platform == s.shelf.platform() {
		storedType = func(t operators.Type) operators.Type { return t }
	}
	front := 0
	for front < len(m.BlockRows) && float64(gained)*(shareOf(front+1)-shareOf(front)) < leastFileRows {
		front++
	}
	written, err := s.shelf.writePart(n, m.deal(rows, columns, unit, isWhole, storedType), front, s.model())
	if err != nil {
		return err
	}
	if m.kind() == sample.Hashed {
		m.UnitRows, err = mostRowsOfAKey(s.Job, now.all, m.Key)
		if err != nil {
			return err
		}
	}
	return s.countBlocks(n, m, written)
}

// chooseWhole returns the condition for one of some new rows to be kept whole. It may add columns to the rows.
func (m *manifest) chooseWhole(job Job, gained operators.Projection, rows *operators.Node) (operators.Expr, error) {
	conditions, err := m.outliers(gained.Cols)
	if err != nil {
		return nil, err
	}
	guards, err := m.listValues(job, gained)
	if err != nil {
		return nil, err
	}
	for _, guard := range guards {
		isRare, err := guard.outside(rows, gained.Cols)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, isRare)
	}
	return anyOf(conditions), nil
}

// model returns the local file whose permissions the scramble's files get, or "".
func (s *shelved) model() string {
	if inFiles, ok := s.source.(fileSource); ok {
		return inFiles.model()
	}
	return s.fileOf(s.table.Platform)
}

// countBlocks adds a part to a manifest, unless the draw has left it empty.
func (s *shelved) countBlocks(n name, m *manifest, written part) error {
	tables, err := s.shelf.open(n, []part{written}, wholeBlock, allBlocks)
	if err != nil {
		return err
	}
	before := m.storedRows()
	for _, table := range tables {
		rows := allOf(table)
		err := eachRow(s.Job, countsBy(rows.Node, rows.Cols[len(rows.Cols)-1]), func(row []operators.Value) {
			if block := row[0].(int64); block == wholeBlock {
				m.WholeRows += row[1].(int64)
			} else {
				m.BlockRows[block] += row[1].(int64)
			}
		})
		if err != nil {
			return err
		}
	}
	if m.storedRows() == before {
		return s.discard(n)
	}
	m.Parts = append(m.Parts, written)
	return nil
}

// commit stores a manifest, and removes what it supersedes. If another writer has overtaken it, it removes itself.
func (s *shelved) commit(n name, m *manifest) error {
	data, err := json.Marshal(m)
	if err == nil {
		err = s.shelf.writeManifest(n, data, s.model())
	}
	if err != nil {
		return err
	}
	names, err := s.names()
	if err != nil {
		return err
	}
	isOvertaken := slices.ContainsFunc(current(names), func(other name) bool { return other.supersedes(n) })
	if isOvertaken || !m.hasParts(n, names) {
		return errors.Join(errOvertaken, s.shelf.remove(n), s.discard(n.as(partItem)))
	}
	return removeAll(s.shelf, slices.DeleteFunc(names, func(other name) bool { return !n.supersedes(other) }))
}

var errOvertaken = errors.New("another command has replaced, extended or dropped the scramble meanwhile")

// removeAll removes the manifests first, so that none is left without its parts.
func removeAll(from shelf, names []name) error {
	slices.SortFunc(names, func(a, b name) int { return cmp.Or(cmp.Compare(a.item, b.item), compareNames(a, b)) })
	for _, n := range names {
		if err := from.remove(n); err != nil {
			return err
		}
	}
	return nil
}
