package sql

import (
	"errors"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
)

// The causes that a [*compiler.Error] may wrap.
var (
	// ErrNotQuery marks a statement such as INSERT or SET.
	ErrNotQuery = syntax.ErrNotQuery
	// ErrSyntax marks text that is not SQL.
	ErrSyntax = syntax.ErrSyntax
	// ErrUnsupported marks SQL that Wayang refuses by name.
	ErrUnsupported = syntax.ErrUnsupported
	// ErrUnknownColumn marks a name that no table in scope has.
	ErrUnknownColumn = errors.New("unknown column")
	// ErrAmbiguousColumn marks a name that several columns in scope have.
	ErrAmbiguousColumn = errors.New("is ambiguous")
	// ErrUngroupedColumn marks a column that has no one value in a group.
	ErrUngroupedColumn = errors.New("must be a key of the grouping, or inside an aggregate function")
	// ErrUnknownFunction marks a call of a name that no function has.
	ErrUnknownFunction = errors.New("unknown function")
)

// Statement is a parsed query. It may be bound any number of times, concurrently too.
type Statement struct {
	Explain, Analyze bool
	HasLimit         bool     // the outermost query has LIMIT or FETCH
	Params           []string // the keys that it needs in [Binder.Params], in order of first appearance

	src   compiler.Source
	query *syntax.Query
	bound operators.ErrorBound
}

// Parse reads one statement, which may end in a semicolon.
func Parse(src compiler.Source) (_ *Statement, err error) {
	defer guard.Recover(&err)
	parsed, err := syntax.Parse(src)
	if err != nil {
		return nil, err
	}
	if src.File != "" {
		src = src.Indexed() // each node of a plan notes its place
	}
	return &Statement{
		Explain: parsed.Explain, Analyze: parsed.Analyze, HasLimit: parsed.Query.Limit != nil, Params: parsed.Params,
		src: src, query: parsed.Query, bound: parsed.Bound,
	}, nil
}

// Token is a word, a literal or a symbol. It has a Kind, its Text without quotes, and byte offsets in Start and End.
type Token = syntax.Token

// The kinds of token.
const (
	WordToken      = syntax.WordToken      // a keyword, or a name without quotes
	NameToken      = syntax.NameToken      // a name in quotes
	StringToken    = syntax.StringToken    // text in quotes
	NumberToken    = syntax.NumberToken    // without a sign
	ParameterToken = syntax.ParameterToken // its Text is the name or number, and is empty for ?
	SymbolToken    = syntax.SymbolToken    // punctuation or an operator
)

// Tokens returns a statement's tokens, without its comments. A server reads its own commands, such as SET, from them.
func Tokens(src compiler.Source) ([]Token, error) { return syntax.Tokens(src) }

// Split returns the statements of a script, without the empty ones. Each keeps its place in the script.
func Split(src compiler.Source) ([]compiler.Source, error) { return syntax.Split(src) }

// ParseName reads a name such as shop.public."Order Lines".
func ParseName(src compiler.Source) ([]compiler.Identifier, error) { return syntax.ParseName(src) }

// ParseType reads a type as CAST does. The length of a text type is dropped. The error has no position.
func ParseType(text string) (operators.Type, error) {
	t, err := syntax.ParseType(compiler.Source{Text: text})
	if err != nil {
		return operators.Type{}, errors.Unwrap(err)
	}
	return t.Type, nil
}
