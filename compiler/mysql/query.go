package mysql

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// Query is a statement that gives rows. It holds the values that its session had when it was parsed. To compile it,
// make it the Dialect of its [compiler.Source].
type Query struct {
	dialect
}

// dialect implements [syntax.Dialect].
type dialect struct {
	statement *syntax.Statement
	options
}

// options are the settings of a session that change what an expression means.
type options struct {
	divisionPlaces, weekMode, groupConcatBytes int64
	defaultEscape                              string // of LIKE
	systemZone                                 string
	readsCatalog                               bool // the query mentions information_schema
}

// lowerQuery parses and lowers tokens that end with an endToken.
func lowerQuery(src compiler.Source, all []token, mode Mode, session *Session) (*Query, error) {
	all, bound, err := withoutErrorBound(src, all)
	if err != nil {
		return nil, err
	}
	parsed, closers, err := parseQuery(src, all, mode)
	if err != nil {
		return nil, err
	}
	l := &lowerer{src: src, session: session, tokens: all, closers: closers, block: &block{}}
	q := &Query{dialect{statement: &syntax.Statement{Query: l.query(parsed, false), Bound: bound}}}
	q.options = session.options()
	if l.err != nil {
		return nil, l.err
	}
	for _, t := range all {
		if t.kind == parameterToken {
			q.statement.Params = append(q.statement.Params, t.text)
		}
		q.readsCatalog = q.readsCatalog || t.kind != stringToken && strings.EqualFold(t.text, "information_schema")
	}
	if !mode.NoBackslashEscapes {
		q.defaultEscape = `\`
	}
	return q, nil
}

// withoutErrorBound takes Wayang's own clause off the end of a query:
//
//	ERROR WITHIN number % [CONFIDENCE number %]
func withoutErrorBound(src compiler.Source, all []token) ([]token, operators.ErrorBound, error) {
	end := len(all) - 1
	for _, length := range []int{4, 7} {
		start := end - length
		if start < 0 || all[start].key != "error" || all[start+1].key != "within" {
			continue
		}
		words := lo.Map(all[start+2:end], func(t token, _ int) string { return t.text })
		bound, err := operators.ParseErrorBound(strings.Join(words, ""))
		if err != nil {
			return nil, bound, src.Errorf(all[start].start, "%w", err)
		}
		return append(slices.Clip(all[:start]), all[end]), bound, nil
	}
	return all, operators.ErrorBound{}, nil
}

// Parameters returns the names of the query's parameters, which are their positions in the client's statement.
func (q *Query) Parameters() []string { return q.statement.Params }

func (*dialect) DialectName() string { return "MySQL" }

func (d *dialect) Statement() *syntax.Statement { return d.statement }

func (d *dialect) builder(binder syntax.Binder) *builder { return &builder{binder, d.options} }

func (d *dialect) Expr(binder syntax.Binder, e *syntax.Expr) syntax.Value {
	b := d.builder(binder)
	forms := rules()[e.Text]
	if forms == nil {
		return b.unknownFunction(e).noted()
	}
	i := slices.IndexFunc(forms, func(r rule) bool { return r.takes(len(e.Args)) })
	if i < 0 {
		return b.errorf("%s cannot take this number of arguments: %d", e.Text, len(e.Args)).noted()
	}
	args := lo.Map(e.Args, func(arg *syntax.Expr, _ int) value { return valueOf(b.Bind(arg)) })
	if b.Fail(nil) {
		return null().noted()
	}
	return forms[i].apply(b, args).noted()
}

func (d *dialect) Compare(binder syntax.Binder, f operators.Func, left, right syntax.Value) operators.Expr {
	return d.builder(binder).operator(f, valueOf(left), valueOf(right)).Expr
}

func (d *dialect) Adapt(binder syntax.Binder, use syntax.Use, given syntax.Value) syntax.Value {
	b, v := d.builder(binder), valueOf(given)
	switch use {
	case syntax.TableColumn:
		return b.tableColumn(v).noted()
	case syntax.OrderKey:
		return b.ordered(b.stored(v)).noted()
	case syntax.ResultColumn:
		return b.resultColumn(b.stored(v)).noted()
	default:
		return b.grouped(b.stored(v)).noted()
	}
}

func (d *dialect) Unify(binder syntax.Binder, column []syntax.Value) []syntax.Value {
	b := d.builder(binder)
	values := lo.Map(column, func(v syntax.Value, _ int) value { return valueOf(v) })
	return lo.Map(b.unified(values), func(v value, _ int) syntax.Value { return b.stored(v).noted() })
}

func (d *dialect) Assign(binder syntax.Binder, v, column syntax.Value) syntax.Value {
	b := d.builder(binder)
	return b.assigned(valueOf(v), valueOf(column)).noted()
}
