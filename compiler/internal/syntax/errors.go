package syntax

import (
	"errors"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/scalar"
)

// The causes that callers tell apart.
var (
	ErrNotQuery    = errors.New("not a query")
	ErrSyntax      = errors.New("syntax error")
	ErrUnsupported = errors.New("not supported")
)

// The limits on one statement.
const (
	MaxBytes   = 1 << 20
	MaxNesting = 100  // of brackets and CASEs
	MaxDepth   = 1000 // of operators, and of set operations; a run of AND, OR or UNION ALL counts as one
	MaxTables  = 1000 // in one FROM clause
	MaxCTEs    = 1000 // in one WITH clause
)

// Unsupported returns the error for a feature that is refused by name.
func Unsupported(src compiler.Source, at int, feature string) error {
	return src.Errorf(at, "%s is %w", feature, ErrUnsupported)
}

// Unexpected returns the error for the token that starts at a byte offset.
func Unexpected(src compiler.Source, at int) error {
	l := lexer{src: src, at: at}
	t, err := l.next()
	switch {
	case err != nil:
		return err
	case t.Kind == endToken:
		return src.Errorf(at, "%w: the text ends too soon", ErrSyntax)
	default:
		return src.Errorf(at, "%w at %s", ErrSyntax, scalar.Quote(src.Text[t.Start:t.End]))
	}
}
