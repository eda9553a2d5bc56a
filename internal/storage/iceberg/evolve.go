package iceberg

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
)

// evolve returns the schema that has the given fields, and the table's last column id with it. That is one of the
// table's schemas if any is the same.
func (m *metadata) evolve(fields []lake.Field) (next *schema, lastID int, err error) {
	current := m.currentSchema()
	e := &evolution{known: map[int]*member{}, takenIDs: m.LastColumnID, lastID: m.LastColumnID}
	for old := range allMembers(current.Members) {
		e.known[old.ID] = old
	}
	members, err := e.members(fields)
	if err != nil {
		return nil, 0, err
	}
	next = &schema{Type: structType, IdentifierIDs: current.IdentifierIDs, Members: members}
	for _, old := range slices.Concat([]*schema{current}, m.Schemas) {
		if reflect.DeepEqual(old.Members, members) && slices.Equal(old.IdentifierIDs, next.IdentifierIDs) {
			return old, e.lastID, nil
		}
		next.ID = max(next.ID, old.ID+1)
	}
	for kept := range allMembers(members) {
		delete(e.known, kept.ID)
	}
	return next, e.lastID, m.checkDropped(e.known)
}

// checkDropped fails if the table's settings need one of the columns that a schema lacks.
func (m *metadata) checkDropped(dropped map[int]*member) error {
	uses := map[int]string{}
	for _, id := range m.currentSchema().IdentifierIDs {
		uses[id] = "identifies its rows"
	}
	for _, order := range m.SortOrders {
		for _, text := range order.Fields {
			var field specField
			if order.ID == m.DefaultSortOrderID && json.Unmarshal(text, &field) == nil {
				uses[field.source()] = "is sorted"
			}
		}
	}
	for _, spec := range m.Specs { // some engines cannot read an old spec without its columns
		for _, field := range spec.Fields {
			uses[field.source()] = "is or was partitioned"
		}
	}
	for id, column := range dropped {
		if uses[id] != "" {
			return fmt.Errorf("the table %s by the column %q, so that must stay, with its type", uses[id], column.Name)
		}
	}
	return nil
}

// evolution makes the members of a schema from those of the current one.
type evolution struct {
	known    map[int]*member
	takenIDs int // the ids up to this one are in use, or were
	lastID   int
}

// members gives new ids in the order in which catalogs do: to all of some fields, and then to what they hold.
func (e *evolution) members(fields []lake.Field) ([]member, error) {
	members := make([]member, len(fields))
	for i := range fields {
		var err error
		members[i], err = e.member(&fields[i])
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", fields[i].Name, err)
		}
	}
	for i, field := range fields {
		if len(field.Children) == 0 {
			continue
		}
		children, err := e.members(field.Children)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		switch field.Type.Kind {
		case operators.KindList:
			children[0].Name = "element"
		case operators.KindMap:
			children[0].Name, children[0].Required, children[1].Name = "key", true, "value"
		}
		members[i].Type.Members = children
	}
	return members, nil
}

// member returns a field without its children.
func (e *evolution) member(field *lake.Field) (member, error) {
	typeName, err := typeNameOf(field.Type)
	if err != nil {
		return member{}, err
	}
	if old := e.known[field.ID]; old != nil {
		return promote(*old, field, typeName)
	}
	next := member{ID: field.ID, Name: field.Name, Type: dataType{Name: typeName}}
	switch {
	case next.ID == 0:
		next.ID = e.lastID + 1
	case next.ID <= e.takenIDs: // a rival gave the id to a column of its own, and has dropped that
		return next, place.ErrConflict
	}
	e.lastID = max(e.lastID, next.ID)
	return next, nil
}

// promote gives a column the name and the type of a field.
func promote(column member, field *lake.Field, typeName string) (member, error) {
	column.Name = field.Name
	oldType, _ := parsePrimitive(column.Type.Name)
	switch {
	case column.Type.Name == typeName || oldType.Equal(field.Type):
	case isPromotion(oldType, field.Type):
		column.Type = dataType{Name: typeName}
	default:
		return column, fmt.Errorf("Iceberg cannot change a %s into a %s; cast the new values", oldType, field.Type)
	}
	return column, nil
}

func typeNameOf(t operators.Type) (string, error) {
	for name, kind := range nestedKinds {
		if kind == t.Kind {
			return name, nil
		}
	}
	return primitiveName(t)
}

// isPromotion reports whether files with a column of one type can be read as having another.
func isPromotion(from, to operators.Type) bool {
	switch from.Kind {
	case operators.KindNull:
		return true
	case operators.KindInteger:
		return to.Kind == operators.KindBigInt
	case operators.KindReal:
		return to.Kind == operators.KindDouble
	case operators.KindDecimal:
		return to.Kind == operators.KindDecimal && to.Scale == from.Scale && to.Precision > from.Precision
	default:
		return false
	}
}
