package sql

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// System has the functions that know the catalog or the session, such as format_type and current_user. It also
// converts the types of [operators.AliasTypes]: a function with a type's name reads a value of it, and [Output] prints
// one.
type System interface {
	// Names lists the functions that a query can call.
	Names() []string
	// Has reports whether there is a function of that name, and whether the list that it gives stands for rows.
	Has(name string) (found, returnsRows bool)
	// Function returns the named function for arguments of the given types, or nil if it cannot take that many.
	Function(name string, args []operators.Type) *operators.GoFunction
}

// Output names the function of a [System] that prints a value such as a regclass, or each in a list of them.
// No query can call it, since the names of calls are in lower case.
const Output = "OUTPUT"

// ReservedWords returns the words that name nothing unless they are quoted, in order.
func ReservedWords() []string { return syntax.Reserved() }

func (s *scope) systemHas(name string) (found, returnsRows bool) {
	if s.System == nil {
		return false, false
	}
	return s.System.Has(name)
}

// systemCall binds a call of a function that [Binder.System] has.
func (s *scope) systemCall(c *call) operators.Expr {
	s.refuseModifiers(c)
	return s.applySystem(c.at, c.name, s.exprs(c.args)...)
}

// trueTypeColumns has the functions that look through a domain, given a row of pg_attribute and one of pg_type. There
// are no domains, so each gives a column of its first argument.
var trueTypeColumns = map[string]string{"_pg_truetypid": "atttypid", "_pg_truetypmod": "atttypmod"}

func (s *scope) trueType(c *call) operators.Expr {
	if len(c.args) != 2 || c.args[0].Name == nil || c.args[0].Args != nil {
		return s.errorf(c.at, "%s takes the rows of two tables, as in (a.*, t.*)", c.written)
	}
	name := append(slices.Clip(c.args[0].Name), compiler.Identifier{Name: trueTypeColumns[c.name]})
	return s.expr(&syntax.Expr{Kind: syntax.Name, At: c.args[0].At, Name: name})
}

func (s *scope) applySystem(at int, name string, args ...operators.Expr) operators.Expr {
	if s.System == nil {
		s.unsupported(at, "a type of the catalog")
	}
	if s.err != nil {
		return null()
	}
	types := make([]operators.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	f := s.System.Function(name, types)
	if f == nil {
		return s.errorf(at, "%s cannot take this number of arguments: %d", name, len(args))
	}
	for i, parameter := range f.Parameters {
		if namesObject(parameter) && !types[i].IsInteger() {
			args[i] = s.convert(at, args[i], parameter, false)
		}
	}
	call, err := f.Call(args...)
	if !s.check(at, err) {
		return null()
	}
	s.inference.observe(call.Operands()...)
	return call
}

// sessionValue binds a function that SQL calls without parentheses. It returns nil for any other name. These words are
// not reserved, because files have columns of their names, so a column wins.
func (s *scope) sessionValue(e *syntax.Expr) operators.Expr {
	if s.System == nil || len(e.Name) > 1 || e.Name[0].Quoted {
		return nil
	}
	switch name := strings.ToLower(e.Name[0].Name); name {
	case "user", "current_role", "current_user", "session_user":
		return s.applySystem(e.At, "current_user")
	case "current_catalog":
		return s.applySystem(e.At, "current_database")
	case "current_schema":
		return s.applySystem(e.At, name)
	default:
		return nil
	}
}

// namesObject reports whether t is a type such as regclass, whose values are written as names.
func namesObject(t operators.Type) bool { return t.IsOID() && !t.Equal(operators.OID) }

// isVector reports whether t is int2vector or oidvector.
func isVector(t operators.Type) bool { return t.Kind == operators.KindList && t.Alias() != "" }

func listsObjects(t operators.Type) bool {
	return t.Kind == operators.KindList && namesObject(t.Element())
}

// printedBySystem returns e in its text form if it is not printed as the type that holds it is, and otherwise e.
func (s *scope) printedBySystem(at int, e operators.Expr) operators.Expr {
	if t := e.Type(); !namesObject(t) && !isVector(t) && !listsObjects(t) {
		return e
	}
	return s.applySystem(at, Output, e)
}

// aliasCast converts from or to a type of [operators.AliasTypes]. It returns nil if a plain cast does that.
func (s *scope) aliasCast(at int, e operators.Expr, to operators.Type, try bool) operators.Expr {
	from := e.Type()
	isText := from.Kind == operators.KindText
	switch {
	case from.Equal(to):
		return nil
	case to.Kind == operators.KindText && (namesObject(from) || isVector(from) || listsObjects(from)),
		listsObjects(from) && to.Kind == operators.KindList && to.Element().Kind == operators.KindText:
		return s.convert(at, s.printedBySystem(at, e), to, try)
	case to.Alias() == "":
		return nil
	case from.Kind == operators.KindNull && namesObject(to):
		s.inference.learn(e, operators.Text)
		return nil
	case to.Equal(operators.Letter) && from.IsInteger():
		return &operators.Cast{Arg: s.apply(at, "chr", e), To: to}
	case to.Equal(operators.Letter) && isText:
		return &operators.Cast{Arg: s.apply(at, "left", e, operators.Int(1)), To: to}
	case try && isText && namesObject(to):
		return s.applySystem(at, "to_"+to.Alias(), e)
	case !try && isText && to.Kind != operators.KindText, !try && to.IsOID() && from.IsInteger() && !from.IsOID():
		return s.readBySystem(at, e, to)
	default:
		return nil
	}
}

// readBySystem converts text or a number. A constant is read at once, so that a wrong name is reported with its place.
func (s *scope) readBySystem(at int, e operators.Expr, to operators.Type) operators.Expr {
	read := s.applySystem(at, to.Alias(), e)
	if _, isConstant := e.(*operators.Literal); !isConstant || s.err != nil {
		return read
	}
	value, err := eval.Constant(read)
	s.check(at, err)
	return &operators.Literal{Of: to, Value: value}
}
