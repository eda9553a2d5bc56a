package operators

// Expr is a typed scalar expression: a [Ref], [Literal], [Call], [Cast], [Case] or [Subquery].
type Expr interface {
	// Type is the type of the expression's value.
	Type() Type
	// Operands returns the expressions directly inside this one. The caller must not change the slice.
	Operands() []Expr
	// WithOperands returns a copy with other operands of the same types.
	WithOperands(operands []Expr) Expr
}

// Ref reads a column of the node's inputs or, inside a [Subquery] or a lateral join, of the enclosing row.
type Ref struct{ Column Column }

// Literal is a constant.
type Literal struct {
	Of    Type
	Value Value
	// Untyped marks quoted text that its context may read as another type, as in day < '2026-01-01'.
	Untyped bool
	// UTCOffset is for a TIMESTAMP parameter whose zone is known: it is the microseconds that its clock is ahead of UTC.
	// It counts only where the literal is cast to a timestamp with a zone. JDBC has one class for both types.
	UTCOffset int64
	// Nanos is for a parameter that is a timestamp: the nanoseconds after Value. They count only where the literal
	// meets a TIMESTAMP(9).
	Nanos int64
	// Zone names the time zone in which untyped text is read as an instant, unless it has its own. Empty is UTC.
	Zone string
	// Now is the instant by which untyped text such as 'today' is read. If it is zero, such text is an error.
	Now int64
}

// Call applies a scalar function. Build one with [NewCall].
type Call struct {
	Func   Func
	Args   []Expr
	Result Type
	Go     *GoFunction // nil for a built-in function
}

// Cast converts a value as PostgreSQL does. A value that does not fit is an error, or NULL if Try is set.
type Cast struct {
	Arg Expr
	To  Type
	Try bool
}

// Case gives the result of the first true condition. No other result, and no later condition, is evaluated.
type Case struct {
	Whens []When
	Else  Expr // never nil; every result has its type
}

// When is one branch of a [Case].
type When struct{ Condition, Then Expr }

// SubqueryKind says what a [Subquery] makes of its plan's rows.
type SubqueryKind uint8

const (
	// ScalarSubquery gives Value for the only row, NULL for no row, and an error for more.
	ScalarSubquery SubqueryKind = iota
	// ExistsSubquery gives whether there is a row. Value is nil.
	ExistsSubquery
	// AnySubquery gives the three-valued OR of the predicate Value over the rows. IN, ANY and ALL become it.
	AnySubquery
)

// Subquery evaluates a plan for each enclosing row. The optimizer turns it into joins: no platform sees one.
type Subquery struct {
	Kind  SubqueryKind
	Plan  Node
	Value Expr // over the columns of Plan and of the enclosing row
}

// Type implements [Expr].
func (e *Ref) Type() Type { return e.Column.Type }

// Operands implements [Expr].
func (*Ref) Operands() []Expr { return nil }

// WithOperands implements [Expr].
func (e *Ref) WithOperands([]Expr) Expr { return e }

// Type implements [Expr].
func (e *Literal) Type() Type { return e.Of }

// Operands implements [Expr].
func (*Literal) Operands() []Expr { return nil }

// WithOperands implements [Expr].
func (e *Literal) WithOperands([]Expr) Expr { return e }

// Type implements [Expr].
func (e *Call) Type() Type { return e.Result }

// Operands implements [Expr].
func (e *Call) Operands() []Expr { return e.Args }

// WithOperands implements [Expr].
func (e *Call) WithOperands(operands []Expr) Expr {
	return &Call{Func: e.Func, Args: operands, Result: e.Result, Go: e.Go}
}

// Type implements [Expr].
func (e *Cast) Type() Type { return e.To }

// Operands implements [Expr].
func (e *Cast) Operands() []Expr { return []Expr{e.Arg} }

// WithOperands implements [Expr].
func (e *Cast) WithOperands(operands []Expr) Expr {
	return &Cast{Arg: operands[0], To: e.To, Try: e.Try}
}

// Type implements [Expr].
func (e *Case) Type() Type { return e.Else.Type() }

// Operands returns each condition followed by its result, and then Else.
func (e *Case) Operands() []Expr {
	operands := make([]Expr, 0, 2*len(e.Whens)+1)
	for _, w := range e.Whens {
		operands = append(operands, w.Condition, w.Then)
	}
	return append(operands, e.Else)
}

// WithOperands implements [Expr].
func (e *Case) WithOperands(operands []Expr) Expr {
	whens := make([]When, len(e.Whens))
	for i := range whens {
		whens[i] = When{Condition: operands[2*i], Then: operands[2*i+1]}
	}
	return &Case{Whens: whens, Else: operands[len(operands)-1]}
}

// Type implements [Expr].
func (e *Subquery) Type() Type {
	if e.Kind == ScalarSubquery {
		return e.Value.Type()
	}
	return Boolean
}

// Operands returns nothing: a subquery's Value belongs to its plan's rows.
func (*Subquery) Operands() []Expr { return nil }

// WithOperands implements [Expr].
func (e *Subquery) WithOperands([]Expr) Expr { return e }
