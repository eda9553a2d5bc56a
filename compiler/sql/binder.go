package sql

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
)

// Binder gives SQL its meaning. Its methods change neither it nor their arguments.
type Binder struct {
	Catalog compiler.Catalog
	// Params holds the value of :name under its name, and of $1 or the first ? under "1".
	Params map[string]*operators.Literal
	// Relations, if not nil, is asked for a one-part table name before the catalog is. Views do not see it.
	Relations func(ctx context.Context, name compiler.Identifier) (Relation, bool, error)
	// Paths, if not nil, opens the files that a query names by a path in quotes. Otherwise such a query is refused.
	Paths func(ctx context.Context, path string) (*operators.Table, error)
	// Functions holds the program's own functions, under their names in lower case; see [CheckFunctionName].
	Functions map[string]*operators.GoFunction
	// System, if not nil, has the functions that know the catalog and the session. Otherwise they are unknown.
	System System
	// Now is the value of now() and current_date. If it is zero, each call takes the time at its start.
	Now time.Time
	// TimeZone is the zone of current_date, and of quoted text that is read as an instant. Empty is UTC. Casts and
	// functions are bound as in UTC; the job restates them for the zone.
	TimeZone string
	// InfiniteTimes makes extract give a year or an epoch as a NUMERIC, which can be infinite, and not as a DECIMAL.
	InfiniteTimes bool
	// Rows, if not nil, runs a query whose rows decide the columns of another. Otherwise such a query is refused.
	Rows func(ctx context.Context, query Relation) ([][]operators.Value, error)
}

// Named is an expression and its name. With no Name, Expr is a select list, such as "a, b + 1 AS c" or "t.*".
type Named struct {
	Name string
	Expr compiler.Source
}

// JoinKind says which rows a join produces.
type JoinKind uint8

// The kinds of join. Semi keeps the left rows that have a match, and Anti those that have none.
const (
	Inner = JoinKind(syntax.Inner)
	Left  = JoinKind(syntax.Left)
	Right = JoinKind(syntax.Right)
	Full  = JoinKind(syntax.Full)
	Semi  = JoinKind(syntax.Semi)
	Anti  = JoinKind(syntax.Anti)
	Cross = JoinKind(syntax.Cross)
)

// run calls bind in an empty scope, and returns its result or the first error that it met.
func run[T any](ctx context.Context, b *Binder, src compiler.Source, bind func(*scope) T) (result T, err error) {
	defer guard.Recover(&err)
	state := &binding{Binder: *b, ctx: ctx}
	if state.Now.IsZero() {
		state.Now = time.Now()
	}
	bound := bind(&scope{binding: state, src: &src})
	if state.err != nil {
		return result, state.err
	}
	return bound, nil
}

// Bind returns a statement's rows. As in PostgreSQL, a column of bare NULLs is TEXT.
func (b *Binder) Bind(ctx context.Context, statement *Statement) (Relation, error) {
	return run(ctx, b, statement.src, func(s *scope) Relation {
		rows := s.statement(statement)
		if statement.bound == (operators.ErrorBound{}) {
			return rows
		}
		return rows.Within(statement.bound)
	})
}

// Query parses and binds a query.
func (b *Binder) Query(ctx context.Context, src compiler.Source) (Relation, error) {
	statement, err := Parse(src)
	if err != nil {
		return Relation{}, err
	}
	if statement.Explain {
		return Relation{}, syntax.Unsupported(src, 0, "EXPLAIN in place of a query")
	}
	return b.Bind(ctx, statement)
}

// Table returns the table or view that src names, qualified by the last part of that name.
func (b *Binder) Table(ctx context.Context, src compiler.Source) (Relation, error) {
	name, err := ParseName(src)
	if err != nil {
		return Relation{}, err
	}
	return run(ctx, b, src, func(s *scope) Relation { return s.namedTable(&syntax.Table{Name: name}) })
}

// Expr binds one expression over the rows of r.
func (b *Binder) Expr(ctx context.Context, r Relation, src compiler.Source) (operators.Expr, error) {
	return run(ctx, b, src, func(s *scope) operators.Expr {
		return s.over(r.Fields, "this expression").expr(s.parseExpr())
	})
}

// Filter keeps the rows of r for which the condition is true.
func (b *Binder) Filter(ctx context.Context, r Relation, condition compiler.Source) (Relation, error) {
	return run(ctx, b, condition, func(s *scope) Relation {
		return s.over(r.Fields, "a filter").filter(r, s.parseExpr())
	})
}

// Select computes the given columns from each row of r.
func (b *Binder) Select(ctx context.Context, r Relation, items []Named) (Relation, error) {
	return run(ctx, b, firstSource(items), func(s *scope) Relation {
		s = s.newBlock(r, "a selection", windows|unnests)
		return s.finish(s.bindOutputs(s.parseOutputs(items)), nil)
	})
}

// Derive adds columns to r, one after another. Each takes the place of a column of the same name, if there is one.
func (b *Binder) Derive(ctx context.Context, r Relation, items []Named) (Relation, error) {
	return run(ctx, b, firstSource(items), func(s *scope) Relation { return s.derive(r, items) })
}

// Aggregate groups the rows of r. It gives the keys and then the values, which call aggregate functions.
func (b *Binder) Aggregate(ctx context.Context, r Relation, by, values []Named) (Relation, error) {
	return run(ctx, b, firstSource(slices.Concat(by, values)), func(s *scope) Relation {
		s = s.newBlock(r, "an aggregation", aggregates|windows)
		keys, set := s.parseOutputs(by), []int{}
		for i := range keys {
			set = append(set, s.groupByOutput(&keys[i]))
		}
		s.setGroupingSets([][]int{set})
		return s.finish(s.bindOutputs(append(keys, s.parseOutputs(values)...)), nil)
	})
}

// Sort orders the rows of r. Each of keys is one or more keys of an ORDER BY, such as "a DESC, b".
func (b *Binder) Sort(ctx context.Context, r Relation, keys []compiler.Source) (Relation, error) {
	return run(ctx, b, compiler.Source{}, func(s *scope) Relation {
		s = s.newBlock(r, "a sort key", windows)
		list, tail := &selectList{outputs: outputsOf(r.Fields)}, &ending{count: operators.NoLimit}
		for _, src := range keys {
			written, err := syntax.ParseSortKeys(src)
			s.fail(err)
			tail.order = append(tail.order, s.reading(src).orderBy(written, list)...)
		}
		return s.finish(list.outputs, tail)
	})
}

// Join pairs the rows of left and right for which the condition is true. A cross join has no condition.
func (b *Binder) Join(ctx context.Context, kind JoinKind, left, right Relation, on compiler.Source) (Relation, error) {
	return run(ctx, b, on, func(s *scope) Relation {
		join := &syntax.Join{Kind: syntax.JoinKind(kind)}
		if kind != Cross {
			join.On = s.parseExpr()
		} else if on.Text != "" {
			s.errorf(0, "a cross join has no condition")
		}
		f := s.newFromClause()
		return f.relation(f.joinOn(join, f.add(left), f.add(apart(right, left))))
	})
}

// JoinUsing joins on the equality of the named columns, each of which appears once in the result, at its start.
func (b *Binder) JoinUsing(
	ctx context.Context, kind JoinKind, left, right Relation, columns []compiler.Source,
) (Relation, error) {
	if len(columns) == 0 || kind == Cross {
		return Relation{}, errors.New("a join by column names needs at least one, and cannot be a cross join")
	}
	return run(ctx, b, columns[0], func(s *scope) Relation {
		f := s.newFromClause()
		left, right := f.add(left), f.add(apart(right, left))
		var pairs fieldPairs
		for _, src := range columns {
			in := s.reading(src)
			for _, name := range in.parseExprs() {
				pairs.add(in, name, left, right)
			}
		}
		return f.relation(f.joinUsing(&syntax.Join{Kind: syntax.JoinKind(kind)}, left, right, pairs.list))
	})
}

// apart returns r with no column in common with other.
func apart(r, other Relation) Relation {
	if slices.ContainsFunc(other.Node.Columns(), operators.SetOf(r.Node.Columns()...).Has) {
		return r.Renumbered()
	}
	return r
}

func firstSource(items []Named) compiler.Source {
	if len(items) == 0 {
		return compiler.Source{}
	}
	return items[0].Expr
}

// parseExprs reads the scope's text as a list of expressions without names.
func (s *scope) parseExprs() []*syntax.Expr {
	items, err := syntax.ParseItems(*s.src)
	s.fail(err)
	var exprs []*syntax.Expr
	for _, item := range items {
		exprs = append(exprs, item.Expr)
		if item.Alias != "" {
			s.errorf(item.Expr.At, "%w: %q follows this expression", ErrSyntax, item.Alias)
		}
	}
	return exprs
}

// parseExpr reads the scope's text as one expression.
func (s *scope) parseExpr() *syntax.Expr {
	exprs := s.parseExprs()
	if len(exprs) > 1 {
		s.errorf(exprs[1].At, "%w: only one expression belongs here", ErrSyntax)
	}
	if len(exprs) == 0 {
		return &syntax.Expr{Kind: syntax.Keyword, Text: "null"} // after an error, binding goes on with NULL
	}
	return exprs[0]
}

func (s *scope) parseOutputs(items []Named) []output {
	var outputs []output
	for _, item := range items {
		in := s.reading(item.Expr)
		if item.Name != "" {
			outputs = append(outputs, in.outputs([]syntax.Item{{Expr: in.parseExpr(), Alias: item.Name}})...)
			continue
		}
		list, err := syntax.ParseItems(item.Expr)
		s.fail(err)
		outputs = append(outputs, in.outputs(list)...)
	}
	return outputs
}
