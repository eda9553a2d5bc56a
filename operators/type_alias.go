package operators

// The types of PostgreSQL's catalog. Each is held, compared and stored as the type that it is an alias of. Only SQL's
// casts, and what a client is told of a column, tell them apart.
var (
	OID  = BigInt.WithAlias("oid")
	Name = Text.WithAlias("name")
	// Letter is PostgreSQL's "char", which holds a code such as the kind of a table.
	Letter = Text.WithAlias("char")

	// An array of one of these starts at subscript 0, and is printed with spaces between its elements.
	Int2Vector = List(SmallInt).WithAlias("int2vector")
	OIDVector  = List(OID).WithAlias("oidvector")

	// A value of one of these is an OID that is written and printed as the name of its object.
	RegClass     = BigInt.WithAlias("regclass")
	RegType      = BigInt.WithAlias("regtype")
	RegProc      = BigInt.WithAlias("regproc")
	RegNamespace = BigInt.WithAlias("regnamespace")
	RegRole      = BigInt.WithAlias("regrole")
)

// AliasTypes returns the types of PostgreSQL's catalog.
func AliasTypes() []Type {
	return []Type{OID, Name, Letter, Int2Vector, OIDVector, RegClass, RegType, RegProc, RegNamespace, RegRole}
}

// WithAlias returns t under another name.
func (t Type) WithAlias(alias string) Type {
	detail := *t.details()
	detail.alias = alias
	t.detail = &detail
	return t
}

// Alias returns the name that [Type.WithAlias] gave t, or "".
func (t Type) Alias() string { return t.details().alias }

// IsOID reports whether t is [OID], or one of the types such as [RegClass] that stand for an OID.
func (t Type) IsOID() bool { return t.Kind == KindBigInt && t.Alias() != "" }
