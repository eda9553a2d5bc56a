package scramble

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// databaseProof describes a table of a platform. While the platform's state is the same, so are the rows. Otherwise a
// pass over the table has to tell: by the transaction that wrote each row if there is a mark, or else by a checksum.
type databaseProof struct {
	Identity string   `json:"identity,omitempty"`
	Parts    []string `json:"parts,omitempty"`
	State    string   `json:"state,omitempty"`
	Mark     string   `json:"mark,omitempty"`
	Checksum string   `json:"checksum,omitempty"`
}

type databaseSource struct {
	job     Job
	table   *operators.Table
	stamper platforms.Stamper
	tracker platforms.Tracker // may be nil
	stamp   *platforms.Stamp  // from before any row is read; nil until it is needed
}

func newDatabaseSource(job Job, table *operators.Table) (source, error) {
	platform := job.Platform(table.Platform)
	stamper, ok := platform.(platforms.Stamper)
	if !ok {
		return nil, unusable("%v", platforms.ErrNoStamp)
	}
	s := &databaseSource{job: job, table: table, stamper: stamper}
	s.tracker, _ = platform.(platforms.Tracker)
	return s, nil
}

// takeStamp does nothing if the source has one.
func (s *databaseSource) takeStamp() error {
	if s.stamp != nil {
		return nil
	}
	stamp, err := s.stamper.Stamp(s.job.Context(), s.table)
	if errors.Is(err, platforms.ErrNoStamp) {
		return unusable("%v", err)
	}
	if err == nil {
		s.stamp = &stamp
	}
	return err
}

func (s *databaseSource) version() string {
	if s.takeStamp() != nil || s.stamp.State == "" {
		return ""
	}
	return fmt.Sprint(*s.stamp)
}

func (s *databaseSource) checkIdentity(then *databaseProof) error {
	if err := s.takeStamp(); err != nil {
		return err
	}
	if then == nil || then.Identity != s.stamp.Identity || then.Mark != "" && s.tracker == nil {
		return unusable("the table or one of its columns has been replaced")
	}
	if slices.ContainsFunc(then.Parts, func(part string) bool { return !slices.Contains(s.stamp.Parts, part) }) {
		return unusable("a partition of the table is gone")
	}
	return nil
}

func (s *databaseSource) check(m *manifest, remember func(func() error) error) error {
	then := m.Source.Database
	if err := s.checkIdentity(then); err != nil || then.State != "" && then.State == s.stamp.State {
		return err
	}
	if then.Mark != "" {
		return remember(func() error { return s.compareTransactions(m) })
	}
	return remember(func() error { return s.compareChecksums(m) })
}

// since returns the table with a last field that tells the rows which were written after a mark.
func (s *databaseSource) since(table *operators.Table, mark string) (*operators.Table, error) {
	wider, err := s.tracker.Since(s.job.Context(), table, mark)
	if errors.Is(err, platforms.ErrStaleMark) {
		return nil, unusable("the table has been rebuilt")
	}
	return wider, err
}

// compareTransactions relies on an update leaving a row of a later transaction, and a delete leaving fewer rows.
func (s *databaseSource) compareTransactions(m *manifest) error {
	table, err := s.since(s.table, m.Source.Database.Mark)
	if err != nil {
		return err
	}
	rows := allOf(table)
	var t totals
	all := t.add(operators.Count)
	later := t.addWhere(rows.Cols[len(rows.Cols)-1].Ref(), operators.Count)
	values, err := t.compute(s.job, rows.Node)
	switch {
	case err != nil:
		return err
	case values[all].(int64)-values[later].(int64) != m.Rows:
		return unusable("rows of the table have been updated or deleted")
	case values[later].(int64) > 0:
		return unusable("the table has new rows")
	default:
		return nil
	}
}

// checksums returns the checksum of the rows that meet each of some conditions, where nil is all rows.
func (s *databaseSource) checksums(rows operators.Projection, conditions ...operators.Expr) ([]string, error) {
	var values []operators.Expr
	for _, column := range rows.Cols {
		if isStorable(column.Type) {
			values = append(values, column.Ref())
		}
	}
	node := rows.Node
	hash := call("row_hash", operators.BigInt, values...)
	hash = extend(&node, "hash", cast(modPrime(hash), operators.Integer)) // whose sum every engine holds
	var t totals
	for _, condition := range conditions {
		t.addWhere(condition, operators.Count)
		t.addWhere(condition, operators.Sum, hash)
	}
	results, err := t.compute(s.job, node)
	var checksums []string
	for pair := range slices.Chunk(results, 2) {
		checksums = append(checksums, fmt.Sprint(pair[0], " ", operators.FormatValue(t.calls[1].Column.Type, pair[1])))
	}
	return checksums, err
}

func (s *databaseSource) compareChecksums(m *manifest) error {
	now, err := s.checksums(allOf(s.table), nil)
	if err == nil && now[0] != m.Source.Database.Checksum {
		return errChanged
	}
	return err
}

func (s *databaseSource) advance(m *manifest) (progress, error) {
	err := s.takeStamp()
	if err == nil && m != nil {
		err = s.checkIdentity(m.Source.Database)
	}
	if err != nil {
		return progress{}, err
	}
	now := &databaseProof{Identity: s.stamp.Identity, Parts: s.stamp.Parts, State: s.stamp.State}
	if s.tracker != nil && (m == nil || m.Source.Database.Mark != "") {
		now.Mark, err = s.tracker.Mark(s.job.Context(), s.table)
		if err != nil {
			return progress{}, err
		}
	}
	if now.Mark != "" {
		return s.advanceByMark(m, now)
	}
	return s.advanceByCursor(m, now)
}

// advanceByMark takes the rows of the transactions that had ended at the mark, so that each pass sees the same ones.
func (s *databaseSource) advanceByMark(m *manifest, now *databaseProof) (progress, error) {
	table, err := s.since(s.table, now.Mark)
	if err == nil && m != nil {
		table, err = s.since(table, m.Source.Database.Mark)
	}
	if err != nil {
		return progress{}, err
	}
	scan := operators.NewScan(table)
	columns, later := scan.Cols[:len(s.table.Fields)], scan.Cols[len(s.table.Fields):]
	all := operators.Projection{Node: operators.Where(scan, operators.Predicate(operators.Not, later[0].Ref())), Cols: columns}
	gained := all
	if m != nil {
		gained.Node = operators.Where(all.Node, later[1].Ref())
	}
	return progress{proof{Database: now}, all, gained}, nil
}

// advanceByCursor looks for a column up to whose old maximum the table has just the rows that it had.
func (s *databaseSource) advanceByCursor(m *manifest, now *databaseProof) (progress, error) {
	all := allOf(s.table)
	wasThere := []operators.Expr{nil}
	for field, column := range all.Cols {
		if m == nil || m.Columns[field].Max == nil || !column.Type.IsInteger() && !column.Type.IsTime() {
			continue
		}
		last, err := valueOf(column.Type, m.Columns[field].Max)
		if err != nil {
			return progress{}, err
		}
		isPast := operators.Predicate(operators.Greater, column.Ref(), &operators.Literal{Of: column.Type, Value: last})
		wasThere = append(wasThere, choose(isPast, operators.Bool(false), operators.Bool(true)))
	}
	checksums, err := s.checksums(all, wasThere...)
	if err != nil {
		return progress{}, err
	}
	now.Checksum = checksums[0]
	advanced := progress{proof{Database: now}, all, all}
	if m == nil || m.Rows == 0 {
		return advanced, nil
	}
	switch cursor := slices.Index(checksums, m.Source.Database.Checksum); cursor {
	case -1:
		return progress{}, unusable("the table has changed by more than rows past the greatest value of an id or a time")
	case 0:
		advanced.gained.Node = &operators.Values{Cols: all.Cols}
	default:
		advanced.gained.Node = operators.Where(all.Node, operators.Predicate(operators.Not, wasThere[cursor]))
	}
	return advanced, nil
}

func (s *databaseSource) confirm(m *manifest) error {
	made := m.Source.Database
	if made.Mark != "" {
		return nil
	}
	s.stamp = nil
	if err := s.takeStamp(); err != nil || made.State != "" && made.State == s.stamp.State {
		return err
	}
	made.State = s.stamp.State
	err := s.compareChecksums(m)
	if isUnusable(err) {
		return errors.New("the table changed while it was being read; try again")
	}
	return err
}
