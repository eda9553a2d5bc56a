package job

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/gofunc"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/merge"
	"github.com/wayang/wayang/internal/storage/folder"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// A job may read one of its own targets before that exists. The read then gives no rows, but it needs the columns that
// the write will have, and those may depend on the read. So the job is compiled again and again:
//
//  1. Guess the columns until the job compiles. The first guess is none, and the others are the columns of the job's
//     steps. A guess gains each column that an error calls unknown.
//  2. Take the columns of the write in place of the guess, until they no longer change.
//
// A guess only starts the second phase, so a wrong one can fail the job but not change its rows.

// The most compilations in each phase.
const mostGuesses, mostRounds = 100, 8

// errCompileAgain asks for another attempt, with other columns for the absent tables.
var errCompileAgain = errors.New("the job is to be compiled again")

// absences is the search for the columns of the tables that a run reads and that do not exist.
type absences struct {
	tables  []*absence
	cause   error               // of the first compilation
	failure error               // of the likeliest guess
	shapes  [][]operators.Field // the columns of steps, which have not been tried
	tried   map[string]bool     // the descriptions of all that were in shapes
	guesses int
	rounds  int
}

// absence is a path or a table that does not exist.
type absence struct {
	path     string            // empty for a table
	table    *operators.Target // nil for a path
	fields   []operators.Field
	isTarget bool
}

func (a *absence) isNamed(name string) bool {
	if a.table == nil {
		return path.Clean(a.path) == path.Clean(name)
	}
	return strings.EqualFold(a.table.String(), name)
}

// standIn returns a table without rows in place of an absent one, or nil if this compilation is the first to miss it.
func (c *Compilation) standIn(missing absence) *operators.Table {
	if !c.mayWrite {
		return nil
	}
	at := slices.IndexFunc(c.absent.tables, func(a *absence) bool {
		return a.path == missing.path && (a.table == nil || a.table.String() == missing.table.String())
	})
	if at < 0 {
		c.missed = append(c.missed, &missing)
		return nil
	}
	a := c.absent.tables[at]
	empty := &operators.Table{Platform: platforms.Go, Name: "a new target", Fields: a.fields, Handle: gofunc.Batches(nil)}
	c.standIns[empty] = a
	return empty
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, folder.ErrNoFiles) || errors.Is(err, folder.ErrNoMatch) ||
		errors.Is(err, catalog.ErrUnknownTable)
}

// withStandIns is a catalog that has a table without rows for each that a run has found absent.
type withStandIns struct {
	compiler.Catalog
	c *Compilation
}

func (w withStandIns) Table(ctx context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	entry, err := w.Catalog.Table(ctx, name)
	if entry.Table != nil && len(w.c.absent.tables) > 0 {
		w.c.shapes = append(w.c.shapes, entry.Table.Fields)
	}
	if !isAbsent(err) || !w.c.mayWrite {
		return entry, err
	}
	target, notWritable := w.c.catalog.Target(ctx, name)
	if notWritable != nil {
		return entry, err
	}
	empty := w.c.standIn(absence{table: target})
	if empty == nil {
		return entry, err
	}
	return compiler.Entry{Table: empty, Qualifiers: []string{target.Platform}}, nil
}

// isOf reports whether a target is the absent path or table.
func (c *Compilation) isOf(a *absence, target *operators.Target) bool {
	if a.table == nil {
		return c.files.Within(a.path, target)
	}
	return a.isNamed(target.String())
}

// Saw notes the rows of a step, whose columns an absent target may have.
func (c *Compilation) Saw(rows sql.Relation) {
	if len(c.absent.tables) > 0 {
		c.shapes = append(c.shapes, operators.FieldsOf(rows.Columns()))
	}
}

// roots compiles the job. It fails with [errCompileAgain] until the columns of any absent targets are settled.
func (j *Job) roots(c *Compilation) ([]operators.Node, error) {
	c.mayWrite, c.targets = j.mayWrite, slices.Clone(j.targets)
	roots, err := j.build(c)
	search := &c.absent
	if len(c.missed) > 0 && err != nil && c.ctx.Err() == nil {
		if search.cause == nil || search.rounds > 0 {
			search.cause = err
		}
		search.tables, search.rounds = append(search.tables, c.missed...), 0
		return nil, errCompileAgain
	}
	if len(c.standIns) == 0 || c.ctx.Err() != nil {
		return roots, err
	}
	if err != nil {
		return nil, c.guessAgain(err)
	}
	return roots, c.takeWrittenColumns(roots)
}

// takeWrittenColumns gives each absent table the columns of its write.
func (c *Compilation) takeWrittenColumns(roots []operators.Node) error {
	changed := false
	for _, a := range c.standIns {
		at := slices.IndexFunc(roots, func(root operators.Node) bool {
			write, ok := root.(*operators.Write)
			return ok && c.isOf(a, write.Target)
		})
		if at < 0 {
			return c.absent.cause
		}
		written := merge.StoredFields(roots[at].(*operators.Write))
		changed = changed || table.Describe(written) != table.Describe(a.fields)
		a.fields = written
	}
	c.absent.rounds++
	if changed && c.absent.rounds < mostRounds {
		return errCompileAgain
	}
	return nil
}

// guessAgain makes the next guess after a compilation has failed, or returns the error to give up with.
func (c *Compilation) guessAgain(failure error) error {
	search := &c.absent
	if search.rounds > 0 { // the columns are right, so the fault is the job's
		return failure
	}
	search.addShapes(c.shapes)
	search.guesses++
	for _, a := range search.tables {
		a.isTarget = a.isTarget || slices.ContainsFunc(c.targets, a.isNamed)
	}
	if search.guesses < mostGuesses && search.addUnknownColumns(failure) {
		return errCompileAgain
	}
	if len(search.tried)-len(search.shapes) <= 1 { // later guesses are less likely, and so are their errors
		search.failure = failure
	}
	if search.guesses < mostGuesses && search.takeNextShape() {
		return errCompileAgain
	}
	if slices.ContainsFunc(search.tables, func(a *absence) bool { return !a.isTarget }) {
		return search.cause
	}
	return errors.Join(cmp.Or(search.failure, failure), errors.New("the job reads a target that does not exist yet; "+
		"if this error is about its columns, select them by name right after the read"))
}

func (s *absences) addShapes(shapes [][]operators.Field) {
	for _, shape := range shapes {
		if !s.tried[table.Describe(shape)] {
			s.tried = WithEntries(s.tried, true, table.Describe(shape))
			s.shapes = append(s.shapes, shape)
		}
	}
}

// takeNextShape tries the latest step first, since it is the nearest to the write.
func (s *absences) takeNextShape() bool {
	if len(s.shapes) == 0 {
		return false
	}
	last := len(s.shapes) - 1
	for _, a := range s.tables {
		a.fields = s.shapes[last]
	}
	s.shapes = s.shapes[:last]
	return true
}

// addUnknownColumns gives the guesses the columns that an error misses, as bare NULLs. It reports whether any is new.
func (s *absences) addUnknownColumns(failure error) (added bool) {
	unknown := regexp.MustCompile(sql.ErrUnknownColumn.Error() + ` ("(?:[^"\\]|\\.)*")`)
	for _, match := range unknown.FindAllStringSubmatch(failure.Error(), -1) {
		name, _ := strconv.Unquote(match[1])
		name = name[strings.LastIndexByte(name, '.')+1:]
		for _, a := range s.tables {
			if formats.FieldNamed(a.fields, name) < 0 {
				a.fields, added = append(slices.Clip(a.fields), operators.Field{Name: name, Type: operators.Null}), true
			}
		}
	}
	return added
}
