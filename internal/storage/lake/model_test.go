package lake_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

var (
	seed  = flag.Uint64("seed", 1, "of the model test")
	steps = flag.Int("steps", 24, "of the model test")
)

// model is the rows that a table should have. Its columns are id, part, and integers.
type model struct {
	columns []string
	wide    map[string]bool
	rows    map[int]map[string]int // by id; a row lacks its NULLs
}

func (m *model) text() string {
	var lines []string
	for _, row := range m.rows {
		lines = append(lines, m.spell(row, ",", func(_, value string) string { return value }))
	}
	slices.Sort(lines)
	return strings.Join(lines, ";")
}

// spell joins the values of a row. It gives cell the empty text for NULL.
func (m *model) spell(row map[string]int, separator string, cell func(column, value string) string) string {
	cells := make([]string, len(m.columns))
	for i, column := range m.columns {
		text := ""
		if value, present := row[column]; present {
			text = fmt.Sprint(value)
		}
		cells[i] = cell(column, text)
	}
	return strings.Join(cells, separator)
}

func (m *model) inSQL(rows []map[string]int) string {
	var selects []string
	for _, row := range rows {
		selects = append(selects, "SELECT "+m.spell(row, ", ", func(column, value string) string {
			return fmt.Sprintf("CAST(nullif('%s', '') AS %s) AS %s", value, m.typeOf(column), column)
		}))
	}
	return strings.Join(selects, " UNION ALL ")
}

func (m *model) typeOf(column string) string {
	if m.wide[column] {
		return "BIGINT"
	}
	return "INTEGER"
}

func inPython(rows []map[string]int) string {
	var dicts []string
	for _, row := range rows {
		var entries []string
		for column, value := range row {
			entries = append(entries, fmt.Sprintf("%s=%d", column, value))
		}
		dicts = append(dicts, "dict("+strings.Join(entries, ", ")+")")
	}
	return "[" + strings.Join(dicts, ", ") + "]"
}

// turns changes a table and its model, by us and by a peer in turn.
type turns struct {
	laketest.Table
	model
	peer   *laketest.Peer
	random *rand.Rand
	nextID int
}

// draw returns rows, and puts them in the model. With old, some have ids that have been used.
func (s *turns) draw(old bool) (rows []map[string]int) {
	const partitions, mostRows = 3, 6
	taken := map[int]bool{}
	for range 1 + s.random.IntN(mostRows) {
		id := s.nextID
		if old && s.nextID > 0 && s.random.IntN(4) > 0 {
			id = s.random.IntN(s.nextID)
		}
		if taken[id] {
			continue
		}
		taken[id], s.nextID = true, max(s.nextID, id+1)
		row := map[string]int{"id": id, "part": s.random.IntN(partitions)}
		for _, column := range s.columns[2:] {
			if s.random.IntN(5) > 0 {
				row[column] = s.drawValue(column)
			}
		}
		s.rows[id], rows = row, append(rows, row)
	}
	return rows
}

func (s *turns) drawValue(column string) int {
	if s.wide[column] {
		return int(s.random.Int64())
	}
	return int(s.random.Int32()) - 1<<30
}

func (s *turns) addColumn() string {
	name := fmt.Sprintf("c%d", len(s.columns))
	s.columns = append(s.columns, name)
	return name
}

func (s *turns) ourTurn() {
	switch s.random.IntN(7) {
	case 0:
		s.addColumn()
	case 1:
		s.wide[s.columns[2+s.random.IntN(len(s.columns)-2)]] = true
	case 2:
		_, err := s.Wayang.CompactTable(s.Context(), s.Address())
		s.Check(err)
	}
	mode := []wayang.WriteMode{wayang.Append, wayang.Upsert}[s.random.IntN(2)]
	s.Write(mode, s.inSQL(s.draw(mode == wayang.Upsert)))
}

func (s *turns) peersTurn() {
	switch s.random.IntN(5) {
	case 0:
		s.peer.Do("t.add_column(%q)", s.addColumn())
	case 1:
		first := s.random.IntN(s.nextID)
		maps.DeleteFunc(s.rows, func(id int, _ map[string]int) bool { return first <= id && id < first+3 })
		s.peer.Do(`t.delete("id >= %d and id < %d")`, first, first+3)
	}
	if s.random.IntN(2) == 0 {
		s.peer.Do("t.append(%s)", inPython(s.draw(false)))
	} else {
		s.peer.Do("t.upsert(%s)", inPython(s.draw(true)))
	}
}

func TestEachVersionMatchesAModel(t *testing.T) {
	peer := laketest.NewUser(t).StartPython()
	for _, format := range laketest.Formats {
		t.Run(format, func(t *testing.T) {
			u := laketest.NewUser(t)
			s := &turns{Table: u.NewSharedTable(format), peer: peer.As(u), random: rand.New(rand.NewPCG(*seed, 0))}
			s.model = model{[]string{"id", "part", "c2"}, map[string]bool{"id": true}, map[int]map[string]int{}}
			s.peer.Open(s.Table)
			s.peer.Do(`t.create(pa.schema({"id": pa.int64(), "part": pa.int32(), "c2": pa.int32()}), "part")`)
			want := map[int64]string{}
			for step := 0; step < *steps && !t.Failed(); step++ {
				[]func(){s.ourTurn, s.peersTurn}[step%2]()
				s.Expect(s.All(), s.text())
				s.expectLookup(s.random.IntN(s.nextID))
				want[s.Versions()[0].Version] = s.text()
			}
			for version, rows := range want {
				s.Expect(s.Query("SELECT * FROM $table FOR VERSION AS OF ?", version), rows)
				s.Expect(s.peer.Read("t.rows(%d)", version), rows)
			}
		})
	}
}

// expectLookup checks a read that statistics prune.
func (s *turns) expectLookup(id int) {
	one := model{columns: s.columns, rows: map[int]map[string]int{}}
	if s.rows[id] != nil {
		one.rows[id] = s.rows[id]
	}
	s.Expect(s.Query("SELECT * FROM $table WHERE id = ?", id), one.text())
}
