package pgcatalog

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
)

// objectClass is the objects that a type such as regclass stands for.
type objectClass struct {
	of operators.Type
	// find returns the OID that a name stands for.
	find func(s *System, name string) (int64, error)
	// name returns the name of an object as SQL writes it, or "" if there is none with that OID.
	name func(s *System, oid int64) string
}

func objectClasses() []objectClass {
	return []objectClass{
		{operators.RegClass, findRelation, relationName},
		{operators.RegType, findType, typeName},
		{operators.RegProc, findRoutine, routineName},
		{operators.RegNamespace, findSchema, schemaName},
		{operators.RegRole, findRole, roleName},
	}
}

// nameFunctions returns the functions that read and print the types of [operators.AliasTypes].
func nameFunctions() map[string]function {
	all := map[string]function{
		operators.OID.Alias():        returning(operators.OID, anyType).fallibly(readOID),
		operators.Int2Vector.Alias(): vectorReader(operators.Int2Vector),
		operators.OIDVector.Alias():  vectorReader(operators.OIDVector),
		"parse_ident":                returning(operators.List(operators.Text), operators.Text).fallibly(parseIdent),
		sql.Output:                   {parameters: []operators.Type{anyType}, fewest: 1, forTypes: printer},
	}
	for _, class := range objectClasses() {
		all[class.of.Alias()] = returning(class.of, anyType).fallibly(class.read)
		all["to_"+class.of.Alias()] = returning(class.of, operators.Text).fallibly(class.findOrNull)
	}
	return all
}

// readOID takes a number or its digits. As in PostgreSQL, a negative INTEGER wraps around.
func readOID(_ *System, args arguments) (operators.Value, error) {
	oid, isNumber := args[0].(int64)
	if !isNumber {
		digits, _ := args[0].(string)
		var err error
		oid, err = scalar.ParseInt(digits, 64)
		if err != nil {
			return nil, scalar.ErrInvalidText.Errorf("%s is not an OID", scalar.Quote(digits))
		}
	}
	if oid < math.MinInt32 || oid > math.MaxUint32 {
		return nil, scalar.ErrOutOfRange.Errorf("%d is out of range for an OID", oid)
	}
	return int64(uint32(oid)), nil
}

// noObject is how OID 0 is written.
const noObject = "-"

func (c objectClass) read(s *System, args arguments) (operators.Value, error) {
	name, isText := args[0].(string)
	switch {
	case name == noObject:
		return int64(0), nil
	case !isText, name != "" && strings.Trim(name, "0123456789") == "":
		return readOID(s, args)
	default:
		return c.find(s, name)
	}
}

func (c objectClass) findOrNull(s *System, args arguments) (operators.Value, error) {
	oid, err := c.find(s, args.text(0))
	for _, absence := range []error{catalog.ErrUnknownTable, errUnknownObject, errUnknownSchema, errUnknownFunction} {
		if errors.Is(err, absence) {
			return nil, nil
		}
	}
	return oid, err
}

func (c objectClass) print(s *System, value operators.Value) operators.Value {
	oid, known := value.(int64)
	switch {
	case !known:
		return nil
	case oid == 0:
		return noObject
	default:
		return cmp.Or(c.name(s, oid), strconv.FormatInt(oid, 10))
	}
}

// printer returns [sql.Output] for a vector, an object or a list of objects.
func printer(types []operators.Type) function {
	t := types[0]
	classOf := func(t operators.Type) objectClass {
		class, _ := lo.Find(objectClasses(), func(c objectClass) bool { return c.of.Equal(t) })
		return class
	}
	switch {
	case t.Kind != operators.KindList:
		class := classOf(t)
		return returning(operators.Text, t).from(func(s *System, args arguments) operators.Value {
			return class.print(s, args[0])
		})
	case t.Alias() == "":
		class := classOf(t.Element())
		return returning(operators.List(operators.Text), t).from(func(s *System, args arguments) operators.Value {
			return lo.Map(args.list(0), func(oid operators.Value, _ int) operators.Value { return class.print(s, oid) })
		})
	default:
		return returning(operators.Text, t).from(printVector)
	}
}

func printVector(_ *System, args arguments) operators.Value {
	words := lo.Map(args.list(0), func(n operators.Value, _ int) string { return fmt.Sprint(n) })
	return strings.Join(words, " ")
}

func vectorReader(t operators.Type) function {
	return returning(t, operators.Text).fallibly(func(_ *System, args arguments) (operators.Value, error) {
		elements := []operators.Value{}
		for word := range strings.FieldsSeq(args.text(0)) {
			element, err := operators.ParseValue(t.Element(), word)
			if err != nil {
				return nil, err
			}
			elements = append(elements, element)
		}
		return elements, nil
	})
}

func quoteIdentifier(name string) string {
	call, _ := operators.NewCall("quote_ident", &operators.Literal{Of: operators.Text, Value: name})
	quoted, _ := eval.Constant(call) // which cannot fail
	return quoted.(string)
}

func parseName(text string) ([]compiler.Identifier, error) {
	parts, err := sql.ParseName(compiler.Source{Text: text})
	if err != nil {
		return nil, scalar.ErrInvalidText.Errorf("%s is not a name", scalar.Quote(text))
	}
	return parts, nil
}

// parseIdent splits a name into its parts. As in PostgreSQL, those without quotes are put in lower case.
func parseIdent(_ *System, args arguments) (operators.Value, error) {
	parts, err := parseName(args.text(0))
	return lo.Map(parts, func(part compiler.Identifier, _ int) operators.Value {
		if part.Quoted {
			return part.Name
		}
		return strings.ToLower(part.Name)
	}), err
}

// plainName returns a name without its quotes, and without pg_catalog before it.
func plainName(text string) string {
	parts, err := parseName(text)
	if err != nil {
		return text
	}
	if len(parts) == 2 && parts[0].Matches(catalog.PostgresSchema) {
		parts = parts[1:]
	}
	return strings.Join(lo.Map(parts, func(part compiler.Identifier, _ int) string { return part.Name }), ".")
}

func findRelation(s *System, name string) (int64, error) {
	parts, err := parseName(name)
	if err != nil {
		return 0, err
	}
	r, err := s.find(parts)
	if err != nil {
		return 0, err
	}
	return r.oid, nil
}

func relationName(s *System, oid int64) string {
	switch r := s.relation(oid); {
	case r == nil:
		return ""
	case s.isVisible(r):
		return quoteIdentifier(r.Name.Name)
	default:
		return quoteIdentifier(r.schema.name) + "." + quoteIdentifier(r.Name.Name)
	}
}

// findType takes a type's name in pg_type, or in SQL. A varchar is text in a query, but not here.
func findType(_ *System, name string) (int64, error) {
	element, isArray := strings.CutSuffix(strings.ToLower(strings.TrimSpace(name)), "[]")
	element, _, _ = strings.Cut(element, "(")
	t, found := lo.Find(types().all, func(t *dataType) bool {
		return element != "char" && plainName(element) == t.name || element == t.sqlName
	})
	switch {
	case found && isArray && t.array != 0:
		return t.array, nil
	case found && !isArray && !strings.Contains(name, ") "):
		return t.oid, nil
	}
	parsed, err := sql.ParseType(name)
	if err != nil {
		return 0, errUnknownObject.Errorf("unknown type %q", name)
	}
	return typeOf(parsed).oid, nil
}

func typeName(_ *System, oid int64) string {
	if t := types().byOID[oid]; t != nil {
		return t.sqlName
	}
	return ""
}

func findRoutine(_ *System, name string) (int64, error) {
	if r := routines().byName[plainName(name)]; r != nil {
		return r.oid, nil
	}
	return 0, errUnknownFunction.Errorf("pg_proc has no function %q", name)
}

func routineName(_ *System, oid int64) string {
	if r := routines().byOID[oid]; r != nil {
		return r.name
	}
	return ""
}

func findSchema(s *System, name string) (int64, error) { return schemaOID(s, plainName(name)) }

func schemaOID(s *System, name string) (int64, error) {
	if schema, found := s.schemaNamed(name); found {
		return schema.oid, nil
	}
	return 0, errUnknownSchema.Errorf("unknown schema %q", name)
}

func schemaName(s *System, oid int64) string {
	if schema, found := s.schema(oid); found {
		return quoteIdentifier(schema.name)
	}
	return ""
}

func findRole(s *System, name string) (int64, error) { return roleNamed(s, plainName(name)) }

// roleNamed knows only the session's own role, so that no account learns of another.
func roleNamed(s *System, name string) (int64, error) {
	if name != s.user() {
		return 0, errUnknownObject.Errorf("unknown role %q", name)
	}
	return roleOID, nil
}

func roleName(s *System, oid int64) string {
	if oid != roleOID {
		return ""
	}
	return s.quotedUser()
}
