package syntax

import (
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// Kind says which fields of an [Expr] are set.
type Kind uint8

// The kinds of expression, each with its fields.
const (
	Name          Kind = iota // Name
	Star                      // Name: the qualifier, if there is one; or else in Args, the struct of (struct).*
	String                    // Text: its value
	Number                    // Text
	Parameter                 // Text: its name or number
	Keyword                   // Text: "null", "true", "current_date" and the like
	Operator                  // Text, Not and Args
	In                        // Not, and Args: the value and then the list; or else the value, and Query
	Any                       // Text and Not: the operator; Args: the value, and an array or a Subquery
	All                       // as for Any
	Call                      // Text: its name in lower case; Args and Modifiers
	Cast                      // Type and one of Args
	TryCast                   // as for Cast
	Collate                   // Name and one of Args
	Member                    // Name, of one part, and one of Args
	Subscript                 // Args: the array or map, and the index
	Row                       // Args
	Array                     // Args
	Case                      // Args: the subject or nil, each WHEN and its THEN, and the ELSE or nil
	Subquery                  // Query
	Exists                    // Query
	ArrayQuery                // Query
	NamedArgument             // Text: the name in lower case; one of Args
	GroupingSet               // Text: "rollup", "cube" or "grouping sets"; Args
	Foreign                   // Text and Args, which mean what the source's [Dialect] says
	Typed                     // Bound
)

// Expr is an expression. Parentheses leave no node of their own.
type Expr struct {
	Kind      Kind
	Not       bool // the result is negated, as in NOT LIKE and IS NOT NULL
	Expanded  bool // the binder made it from a definition, so it calls no function of the program's
	At        int  // of the operator, or else of the first token
	Text      string
	Name      []compiler.Identifier
	Args      []*Expr
	Type      *Type
	Query     *Query
	Modifiers *Modifiers // nil if the call has none
	Bound     operators.Expr

	hasSubquery bool
	height      int32
}

// Is reports whether e has the given kind and text.
func (e *Expr) Is(kind Kind, text string) bool { return e.Kind == kind && e.Text == text }

// HasSubquery reports whether there is a subquery in e, which may be nil.
func (e *Expr) HasSubquery() bool { return e != nil && e.hasSubquery }

// Start returns the place of e's first token.
func (e *Expr) Start() int {
	for len(e.Args) > 0 && e.Args[0] != nil && e.Args[0].At < e.At {
		e = e.Args[0]
	}
	return e.At
}

// Modifiers are the parts of a call that only aggregate and window functions have.
type Modifiers struct {
	At      int    // of the first modifier
	Keyword string // of the first modifier, for messages

	Distinct    bool
	IgnoreNulls bool
	Order       []SortKey
	Within      *SortKey
	Filter      *Expr
	Over        *Window
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Name       compiler.Identifier
	Definition *Window
}

// Window is what follows OVER, or the definition of a named window.
type Window struct {
	At        int
	Base      *Expr // the Name of another window, or nil
	Bare      bool  // OVER name, without parentheses
	Partition []*Expr
	Order     []SortKey
	Frame     *Frame
}

// Frame is the ROWS, RANGE or GROUPS clause of a window.
type Frame struct {
	At         int
	Unit       operators.FrameUnit
	Start, End Bound
	Exclude    operators.Exclusion
}

// Bound is one end of a frame.
type Bound struct {
	Kind   operators.BoundKind
	Offset *Expr // for PRECEDING and FOLLOWING
}

// Type is a type as a cast names it.
type Type struct {
	operators.Type
	Label  string // what PostgreSQL calls the column of such a cast
	Length int    // of VARCHAR(n) or CHAR(n), if above zero
	// Digits and Places are those of a NUMERIC(p, s) that no DECIMAL holds, if Digits is above zero.
	Digits, Places int

	Fields       scalar.IntervalFields // of INTERVAL DAY TO HOUR and the like
	Rounds       bool                  // it keeps only SecondDigits, as TIMESTAMP(0) does
	SecondDigits int
}
