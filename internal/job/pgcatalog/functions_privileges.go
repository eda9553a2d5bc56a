package pgcatalog

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// privileged is a kind of object that has privileges. An account has those that reading needs, on every object that it
// can see.
type privileged struct {
	find   func(s *System, name string) (int64, error)
	exists func(s *System, oid int64) bool
	// granted and refused hold the names of the privileges.
	granted, refused string
	ofColumn         bool // a column follows the object among the arguments
}

func privilegeFunctions() map[string]function {
	named := func(name func(*System, int64) string) func(*System, int64) bool {
		return func(s *System, oid int64) bool { return name(s, oid) != "" }
	}
	isRelation := func(s *System, oid int64) bool { return s.relation(oid) != nil }
	isDatabase := func(_ *System, oid int64) bool { return oid == databaseOID }
	const ofColumns = "INSERT UPDATE REFERENCES"
	const ofTables = ofColumns + " DELETE TRUNCATE TRIGGER RULE"
	kinds := map[string]privileged{
		"has_table_privilege":      {findRelation, isRelation, "SELECT", ofTables, false},
		"has_any_column_privilege": {findRelation, isRelation, "SELECT", ofColumns, false},
		"has_column_privilege":     {findRelation, isRelation, "SELECT", ofColumns, true},
		"has_sequence_privilege":   {findRelation, isRelation, "", "USAGE SELECT UPDATE", false},
		"has_schema_privilege":     {schemaOID, named(schemaName), "USAGE", "CREATE", false},
		"has_database_privilege":   {databaseNamed, isDatabase, "CONNECT", "CREATE TEMP TEMPORARY", false},
		"has_type_privilege":       {findType, named(typeName), "USAGE", "", false},
		"has_function_privilege":   {findRoutine, named(routineName), "", "EXECUTE", false},
		"pg_has_role":              {roleNamed, named(roleName), "MEMBER USAGE", "", false},
	}
	all := map[string]function{}
	for name, kind := range kinds {
		parameters := slices.Repeat([]operators.Type{anyType}, 1+kind.arguments())
		all[name] = returning(operators.Boolean, parameters...).optional(1).fallibly(kind.check)
	}
	return all
}

// arguments returns how many a call has without the optional first, which is the role.
func (p privileged) arguments() int {
	if p.ofColumn {
		return 3
	}
	return 2
}

func (p privileged) check(s *System, args arguments) (operators.Value, error) {
	if len(args) > p.arguments() {
		role, err := oidOf(s, args[0], roleNamed)
		if err != nil || role != roleOID {
			return false, err
		}
		args = args[1:]
	}
	oid, err := oidOf(s, args[0], p.find)
	if err != nil || !p.exists(s, oid) {
		return nil, err
	}
	asked, _ := args[len(args)-1].(string)
	hasAny := false
	for privilege := range strings.SplitSeq(strings.ToUpper(asked), ",") {
		name, option, _ := strings.Cut(strings.TrimSpace(privilege), " ")
		if !slices.Contains(strings.Fields(p.granted+" "+p.refused), name) {
			return nil, scalar.ErrInvalidArgument.Errorf("unknown privilege %q", name)
		}
		hasAny = hasAny || option == "" && slices.Contains(strings.Fields(p.granted), name)
	}
	return hasAny, nil
}

// oidOf takes an object by its OID or its name.
func oidOf(s *System, object operators.Value, find func(*System, string) (int64, error)) (int64, error) {
	switch object := object.(type) {
	case int64:
		return object, nil
	case string:
		return find(s, object)
	default:
		return 0, scalar.ErrInvalidArgument.Errorf("an object is given by its name or its OID")
	}
}

func databaseNamed(s *System, name string) (int64, error) {
	if name != s.config.Database {
		return 0, errUnknownObject.Errorf("unknown database %q", name)
	}
	return databaseOID, nil
}
