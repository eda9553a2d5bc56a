package sql

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// setOperation combines some of q's operands.
func (s *scope) setOperation(q *syntax.Query, queries []*syntax.Query) Relation {
	return s.combine(q, lo.Map(queries, func(operand *syntax.Query, _ int) Relation { return s.query(operand) }))
}

func (s *scope) combine(q *syntax.Query, operands []Relation) Relation {
	if q.ByName && s.err == nil {
		operands = s.alignedByName(q, operands)
	}
	if len(operands) == 1 || s.err != nil {
		return operands[0]
	}
	operands = s.unified(q.Operands[1].At, operands)
	r, err := combine(SetOp(q.Op), q.All, operands)
	if err != nil {
		name := [...]string{Union: "UNION", Intersect: "INTERSECT", Except: "EXCEPT"}[q.Op]
		s.errorf(q.Operands[1].At, "the sides of %s do not match: %w", name, err)
		return oneRow()
	}
	for _, operand := range operands {
		for i, f := range operand.Fields {
			s.inference.learn(f.untyped, r.Fields[i].Column.Type)
		}
	}
	return r
}

// alignedByName gives every operand the same columns: each name in the order of its first appearance, with NULLs
// where an operand lacks it. Names match in any letter case.
func (s *scope) alignedByName(q *syntax.Query, operands []Relation) []Relation {
	var names []string
	seen := map[string]bool{}
	byName := make([]map[string]Field, len(operands))
	for i, operand := range operands {
		byName[i] = map[string]Field{}
		for _, f := range operand.Fields {
			key := compiler.Fold(f.Name)
			if _, repeated := byName[i][key]; repeated {
				s.errorf(q.Operands[i].At, "this side of UNION BY NAME has two columns named %q", f.Name)
			}
			if !seen[key] {
				names = append(names, f.Name)
			}
			byName[i][key], seen[key] = f, true
		}
	}
	if !s.spend(q.At, len(names)*len(operands)) {
		return operands
	}
	return lo.Map(operands, func(operand Relation, i int) Relation {
		x, fields := extend(operand.Node), make([]Field, len(names))
		for at, name := range names {
			f, has := byName[i][compiler.Fold(name)]
			if !has {
				f = Field{Name: name, Column: x.add(name, null())}
			}
			fields[at] = f
		}
		return Relation{x.done(), fields}
	})
}

// SetOp is a set operation.
type SetOp uint8

// The set operations.
const (
	Union     = SetOp(syntax.Union)
	Intersect = SetOp(syntax.Intersect)
	Except    = SetOp(syntax.Except)
)

// Combine applies a set operation. Columns match by position, and are named as on the left. Without all, equal
// rows count once.
func Combine(op SetOp, all bool, left, right Relation) (Relation, error) {
	return combine(op, all, []Relation{left, right})
}

func combine(op SetOp, all bool, operands []Relation) (Relation, error) {
	sides, err := typedSides(operands)
	if err != nil {
		return Relation{}, err
	}
	var node operators.Node
	switch op {
	case Union:
		node, err = operators.NewUnion(sides...)
	case Intersect:
		node, err = operators.Intersect(sides[0], sides[1], all)
	case Except:
		node, err = operators.Except(sides[0], sides[1], all)
	default:
		err = fmt.Errorf("there is no set operation %d", op)
	}
	if err != nil {
		return Relation{}, &setOperationError{err, sides}
	}
	combined := NewRelation(node, node.Columns())
	for i, f := range operands[0].visible() {
		combined.Fields[i].Name, combined.Fields[i].note = f.Name, f.note
	}
	if op == Union && !all {
		return combined.Distinct(), nil
	}
	return combined, nil
}

// setOperationError keeps the operands that did not fit together, so that a job can tell whether a guessed type is to
// blame.
type setOperationError struct {
	error
	sides []operators.Projection
}

func (e *setOperationError) Unwrap() error                 { return e.error }
func (e *setOperationError) Sides() []operators.Projection { return e.sides }

// typedSides returns the operands' columns, where quoted text has taken the type of the other operands' column.
func typedSides(operands []Relation) ([]operators.Projection, error) {
	types := map[int]operators.Type{}
	for _, operand := range operands {
		for i, f := range operand.visible() {
			if f.untyped == nil && types[i].Kind == operators.KindNull {
				types[i] = f.Column.Type
			}
		}
	}
	sides := make([]operators.Projection, len(operands))
	for side, operand := range operands {
		x, fields := extend(operand.Node), operand.visible()
		columns := columnsOf(fields)
		for i, f := range fields {
			if f.untyped != nil && types[i].Kind != operators.KindNull && types[i].Kind != operators.KindText {
				typed, err := operators.Unify(f.untyped, operators.NullOf(types[i]))
				if err != nil {
					return nil, err
				}
				columns[i] = x.column(f.Name, typed[0])
			}
		}
		sides[side] = operators.Projection{Node: x.done(), Cols: columns}
	}
	return sides, nil
}
