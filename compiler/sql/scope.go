package sql

import (
	"context"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// The limits on a statement, beside those on its text.
const (
	maxSteps     = 1_000_000 // expressions and columns, with views and shorthands written out
	maxColumns   = 65535     // of a select list
	maxListed    = 4096      // entries of an ORDER BY or GROUP BY, and grouping sets
	maxViewDepth = 50
)

// binding is the state of one call of a [Binder]. It keeps the first error. After one, each step returns something
// harmless, such as NULL, so that the steps need no checks between them.
type binding struct {
	Binder
	ctx       context.Context
	err       error
	analysis  operators.Analysis
	inference *inference // nil unless the statement is being described

	notes map[operators.Expr]any // see [syntax.Value]

	steps, nextCheck int // the work so far, and when to look at ctx again
	volatileCalls    int
	hiddenReads      int // of tables that only views may read
}

func (b *binding) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// A scope is the names that a part of a query sees, and what that part may do.
type scope struct {
	*binding
	src     *compiler.Source
	visible fieldRange
	outer   *scope
	ctes    *withClause
	views   []compiler.Source // those being expanded, the outermost first

	clause string // for messages
	allows ability
	block  *block // collects what allows lets in; nil if nothing

	aliases        *aliasTable // nil outside a SELECT
	prefersAliases bool        // an alias hides a column of its name
	aliasDepth     int
}

// An ability is a kind of function that only some clauses may call.
type ability uint8

const (
	aggregates ability = 1 << iota
	windows
	unnests
)

// over returns a scope inside s that sees the fields.
func (s *scope) over(fields []Field, clause string) *scope { return s.seeing(rangeOf(fields), clause) }

func (s *scope) seeing(fields fieldRange, clause string) *scope {
	return &scope{
		binding: s.binding, src: s.src, ctes: s.ctes, views: s.views,
		visible: fields, outer: s, clause: clause,
	}
}

// in returns s for another clause, which has at most the given abilities.
func (s *scope) in(clause string, allows ability) *scope {
	inner := *s
	inner.clause, inner.allows = clause, s.allows&allows
	if allows == 0 {
		inner.block, inner.prefersAliases = nil, false
	}
	return &inner
}

// reading returns s for another text.
func (s *scope) reading(src compiler.Source) *scope {
	inner := *s
	inner.src = &src
	return &inner
}

func null() operators.Expr { return operators.NullOf(operators.Null) }

func (s *scope) errorf(at int, format string, args ...any) operators.Expr {
	if s.err == nil {
		s.err = s.src.Errorf(at, format, args...)
	}
	return null()
}

func (s *scope) unsupported(at int, feature string) operators.Expr {
	return s.errorf(at, "%s is %w", feature, ErrUnsupported)
}

func (s *scope) unexpected(at int) operators.Expr {
	if s.err == nil {
		s.err = syntax.Unexpected(*s.src, at)
	}
	return null()
}

// check gives an error its place. It reports whether all is still well.
func (s *scope) check(at int, err error) bool {
	if err != nil {
		s.errorf(at, "%w", err)
	}
	return s.err == nil
}

// spend counts work, so that a short text cannot ask for an enormous graph, and so that a cancelled job stops. It
// reports whether to go on.
func (s *scope) spend(at, steps int) bool {
	const stepsBetweenChecks = 256
	s.steps += steps
	if s.steps > maxSteps {
		s.errorf(at, "the query is too large: written out, it has more than %d expressions and columns", maxSteps)
	}
	if s.steps >= s.nextCheck {
		s.nextCheck = s.steps + stepsBetweenChecks
		s.check(at, s.ctx.Err())
	}
	return s.err == nil
}

// place returns the notes that say where a node was written.
func (s *scope) place(at int) operators.Meta {
	if s.src.File == "" && s.src.Locate == nil {
		return operators.Meta{}
	}
	return operators.Meta{Place: s.src.Position(at).String()}
}
