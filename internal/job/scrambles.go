package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// manageScrambles does some work in a run of its own, and again for as long as the run can mend its failure.
func manageScrambles[T any](ctx context.Context, e *Environment, work func(*Compilation) (T, error)) (done T, err error) {
	defer guard.Recover(&err)
	own := *e
	own.TimeZone, own.History = "", "" // a scramble serves every zone, and is no job to learn from
	r := own.newRun(ctx)
	defer r.close()
	r.purpose = toCommit
	for {
		c := r.newCompilation()
		done, err = work(c)
		c.endAttempt()
		if err == nil || !r.mend(err) {
			return done, c.withheld(err)
		}
	}
}

// scrambled finds a table by its name in SQL, or else by its path or URL.
func (c *Compilation) scrambled(name string) (*operators.Table, error) {
	var table *operators.Table
	parts, unknown := sql.ParseName(compiler.Source{Text: name})
	isName := unknown == nil
	if isName {
		var entry compiler.Entry
		entry, unknown = c.Table(c.ctx, parts)
		table = entry.Table
	}
	switch {
	case table != nil:
		return table, nil
	case unknown == nil:
		return nil, errors.New("it is a view, whose queries use the scrambles of the tables that it reads")
	case isName && !errors.Is(unknown, catalog.ErrUnknownTable), c.env.grants != nil:
		return nil, unknown
	}
	table, err := c.Read(c.ctx, name, operators.ReadOptions{})
	if isName && errors.Is(err, fs.ErrNotExist) {
		return nil, unknown
	}
	return table, err
}

// shownName is a table's name or URL without credentials.
func shownName(name string) string {
	if strings.Contains(name, "://") {
		name, _, _ = strings.Cut(name, "?")
	}
	return redact.Text(name)
}

// CreateScramble makes a scramble of a table.
func (e *Environment) CreateScramble(ctx context.Context, name string, options scramble.Options) (scramble.Info, error) {
	made, err := manageScrambles(ctx, e, func(c *Compilation) (scramble.Info, error) {
		table, err := c.scrambled(name)
		if err != nil {
			return scramble.Info{}, err
		}
		return c.scrambles().Create(shownName(name), table, options)
	})
	if err != nil {
		return made, fmt.Errorf("cannot scramble %s: %w", shownName(name), err)
	}
	return made, nil
}

// AppendScrambles adds a table's new rows to its scrambles.
func (e *Environment) AppendScrambles(ctx context.Context, name string) ([]scramble.Info, error) {
	appended, err := manageScrambles(ctx, e, func(c *Compilation) ([]scramble.Info, error) {
		table, err := c.scrambled(name)
		if err != nil {
			return nil, err
		}
		return c.scrambles().Append(table)
	})
	if err != nil {
		return appended, fmt.Errorf("cannot append to the scrambles of %s: %w", shownName(name), err)
	}
	return appended, nil
}

// ListScrambles describes the scrambles of a table, or with an empty name, of every table.
func (e *Environment) ListScrambles(ctx context.Context, name string) ([]scramble.Info, error) {
	return manageScrambles(ctx, e, func(c *Compilation) ([]scramble.Info, error) {
		if name == "" {
			return c.allScrambles()
		}
		return c.scramblesOf(name)
	})
}

func (c *Compilation) scramblesOf(name string) ([]scramble.Info, error) {
	table, err := c.scrambled(name)
	if err != nil {
		return nil, err
	}
	return c.scrambles().List(shownName(name), table)
}

// allScrambles goes by the names under which the scrambles were made. Under grants, it leaves out those whose names
// lead nowhere.
func (c *Compilation) allScrambles() ([]scramble.Info, error) {
	found, err := c.scrambles().Find(c.env.Folders())
	if err != nil {
		return nil, err
	}
	var all []scramble.Info
	for _, f := range found {
		listed, err := c.scramblesOf(f.Table)
		at := slices.IndexFunc(listed, func(info scramble.Info) bool { return info.ID == f.ID })
		_, startsAgain := errors.AsType[*platforms.WrongGuessError](err)
		switch {
		case startsAgain:
			return nil, err
		case at >= 0:
			all = append(all, listed[at])
		case c.env.grants != nil:
		case err == nil || isAbsent(err):
			f.Stale = "its table is not found"
			all = append(all, f.Info)
		default:
			f.Stale = err.Error()
			all = append(all, f.Info)
		}
	}
	return all, context.Cause(c.ctx)
}

// DropScrambles removes the scrambles of a table, which may itself be gone, and returns how many there were.
func (e *Environment) DropScrambles(ctx context.Context, name string) (int, error) {
	dropped, err := manageScrambles(ctx, e, func(c *Compilation) (int, error) {
		table, err := c.scrambled(name)
		if isAbsent(err) && c.env.grants == nil {
			return c.dropOrphans(name, err)
		}
		if err != nil {
			return 0, err
		}
		return c.scrambles().Drop(table)
	})
	if err != nil {
		return dropped, fmt.Errorf("cannot drop the scrambles of %s: %w", shownName(name), err)
	}
	return dropped, nil
}

// dropOrphans removes the scrambles that were made under a name. If there are none, it fails as the name did.
func (c *Compilation) dropOrphans(name string, unknown error) (dropped int, err error) {
	found, err := c.scrambles().Find(c.env.Folders())
	if err != nil {
		return 0, err
	}
	for _, f := range found {
		if f.Table != shownName(name) {
			continue
		}
		if err := f.Drop(); err != nil {
			return dropped, err
		}
		dropped++
	}
	if dropped == 0 {
		return 0, unknown
	}
	return dropped, nil
}
