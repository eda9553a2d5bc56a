package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// defaultKind picks one of a field's two defaults.
type defaultKind func(*lake.Field) operators.Value

func initialDefault(field *lake.Field) operators.Value { return field.Default }

func writeDefault(field *lake.Field) operators.Value { return field.WriteDefault }

// parseDefault reads a value in Iceberg's JSON form. The members that a struct leaves out get their own defaults.
func parseDefault(field *lake.Field, text json.RawMessage, kind defaultKind) (value operators.Value, err error) {
	if len(text) == 0 || string(text) == "null" || field.Type.Kind == operators.KindUnsupported {
		return nil, nil
	}
	switch field.Type.Kind {
	case operators.KindStruct:
		value, err = parseStruct(field, text, kind)
	case operators.KindList:
		value, err = parseList(&field.Children[0], text, kind)
	case operators.KindMap:
		value, err = parseMap(field, text, kind)
	default:
		value, err = parseScalar(field.Type, text)
	}
	if err != nil {
		return nil, fmt.Errorf("its default is not a %s: %w", field.Type, err)
	}
	return value, nil
}

func parseScalar(t operators.Type, text json.RawMessage) (operators.Value, error) {
	spelled := string(text)
	if text[0] == '"' {
		err := json.Unmarshal(text, &spelled)
		if err != nil {
			return nil, err
		}
	}
	if t.Kind == operators.KindBytes {
		data, err := hex.DecodeString(spelled)
		return string(data), err
	}
	return operators.ParseValue(t, spelled)
}

func parseStruct(field *lake.Field, text json.RawMessage, kind defaultKind) ([]operators.Value, error) {
	var byID map[string]json.RawMessage
	err := json.Unmarshal(text, &byID)
	if err != nil {
		return nil, err
	}
	members := make([]operators.Value, len(field.Children))
	for i := range field.Children {
		child := &field.Children[i]
		members[i] = kind(child)
		given, ok := byID[strconv.Itoa(child.ID)]
		if !ok {
			continue
		}
		members[i], err = parseDefault(child, given, kind)
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

func parseList(element *lake.Field, text json.RawMessage, kind defaultKind) ([]operators.Value, error) {
	var items []json.RawMessage
	err := json.Unmarshal(text, &items)
	if err != nil {
		return nil, err
	}
	elements := make([]operators.Value, len(items))
	for i, item := range items {
		elements[i], err = parseDefault(element, item, kind)
		if err != nil {
			return nil, err
		}
	}
	return elements, nil
}

func parseMap(field *lake.Field, text json.RawMessage, kind defaultKind) ([]operators.Value, error) {
	var lists struct{ Keys, Values json.RawMessage }
	err := json.Unmarshal(text, &lists)
	if err != nil {
		return nil, err
	}
	keys, err := parseList(&field.Children[0], lists.Keys, kind)
	if err != nil {
		return nil, err
	}
	values, err := parseList(&field.Children[1], lists.Values, kind)
	if err != nil {
		return nil, err
	}
	if len(keys) != len(values) {
		return nil, errors.New("the keys and the values differ in number")
	}
	entries := make([]operators.Value, len(keys))
	for i := range keys {
		entries[i] = []operators.Value{keys[i], values[i]}
	}
	return entries, nil
}
