package pgcatalog

import (
	"maps"
	"slices"
)

// FunctionNames lists the functions.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }
