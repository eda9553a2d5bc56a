package history

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Fingerprint is a hash. The sum of several is the fingerprint of all of them, in any order.
type Fingerprint uint64

func hash(parts ...any) Fingerprint {
	digest := sha256.New()
	for _, part := range parts {
		_, _ = digest.Write(strconv.AppendQuote(nil, fmt.Sprint(part)))
	}
	return Fingerprint(binary.BigEndian.Uint64(digest.Sum(nil)))
}

// MarshalText gives hexadecimal digits, since many readers of JSON round a number this long.
func (f Fingerprint) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x", uint64(f)), nil }

// UnmarshalText is the inverse of [Fingerprint.MarshalText].
func (f *Fingerprint) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 16, 64)
	*f = Fingerprint(value)
	return err
}

// Subgraphs fingerprints the nodes of one job by what decides their number of rows. So a fingerprint outlasts what
// differs from plan to plan: the columns that are kept, the order of inner joins, and where each condition is tested.
// It takes nothing from the text of a plan, which may be reworded in any release.
type Subgraphs struct {
	// Held gives, for a table that only holds the rows of a node, that node.
	Held map[*operators.Table]operators.Node

	nodes   map[operators.Node]Fingerprint
	columns map[operators.ColumnID]Fingerprint
}

// NewSubgraphs returns a [Subgraphs] that has met no node.
func NewSubgraphs() *Subgraphs {
	return &Subgraphs{
		Held:  map[*operators.Table]operators.Node{},
		nodes: map[operators.Node]Fingerprint{}, columns: map[operators.ColumnID]Fingerprint{},
	}
}

// Of returns the fingerprint of a node and all that it reads.
func (s *Subgraphs) Of(n operators.Node) Fingerprint {
	f, known := s.nodes[n]
	if !known {
		f = s.derive(n)
		s.nodes[n] = f
		s.nameColumns(n, f)
	}
	return f
}

// joinWords are part of the log's format, as are the other words that this file hashes.
var joinWords = map[operators.JoinKind]string{
	operators.LeftJoin: "left", operators.FullJoin: "full", operators.SemiJoin: "semi", operators.AntiJoin: "anti",
	operators.MarkJoin: "mark",
}

func (s *Subgraphs) derive(n operators.Node) Fingerprint {
	var inputs []Fingerprint
	for _, input := range n.Inputs() {
		inputs = append(inputs, s.Of(input))
	}
	switch n := n.(type) {
	case *operators.Scan:
		if held := s.Held[n.Table]; held != nil {
			return s.Of(held)
		}
		return hash("scan", fullName(n.Table))
	case *operators.Project, *operators.Sort, *operators.Window, *operators.Write, *operators.Output:
		return inputs[0]
	case *operators.Filter:
		return inputs[0] + s.conditions(n.Predicate)
	case *operators.Join:
		if n.Kind == operators.InnerJoin {
			return inputs[0] + inputs[1] + s.conditions(n.On)
		}
		return hash("join", joinWords[n.Kind], inputs, s.conditions(n.On))
	case *operators.Aggregate:
		return hash("aggregate", inputs, s.set(n.Keys))
	case *operators.Union:
		return hash("union", inputs)
	case *operators.Limit:
		return hash("limit", inputs, n.Offset, n.Count)
	case *operators.Unnest:
		return hash("unnest", inputs, s.expr(n.List), n.Outer)
	case *operators.Values:
		return hash("values", len(n.Rows), n.Rows)
	case *operators.Placeholder:
		return hash("state")
	case *operators.Apply:
		return hash("apply", n.Title(), n.Place, inputs) // a Go function is known by where it was written
	case *operators.Algorithm:
		return hash("algorithm", reflect.TypeOf(n.Method).Name(), inputs)
	case *operators.Loop:
		for _, part := range n.Body() {
			inputs = append(inputs, s.Of(part))
		}
		return hash("loop", inputs, n.Rounds)
	case operators.Composite:
		return s.Of(n.Expand())
	default:
		return hash(reflect.TypeOf(n).Elem().Name(), inputs)
	}
}

func fullName(table *operators.Table) string {
	if table.Platform == platforms.Go {
		return table.Name
	}
	if table.Schema == "" {
		return table.Platform + "." + table.Name
	}
	return table.Platform + "." + table.Schema + "." + table.Name
}

// nameColumns gives each column that a node makes a fingerprint, since ids differ from job to job.
func (s *Subgraphs) nameColumns(n operators.Node, rows Fingerprint) {
	switch n := n.(type) {
	case *operators.Filter, *operators.Sort, *operators.Limit, *operators.AsOfJoin, *operators.Barrier:
	case *operators.Join:
		s.name(n.Mark, rows)
	case *operators.Scan:
		for i, column := range n.Cols {
			s.name(column, hash(rows, n.Table.Fields[n.Fields[i]].Name))
		}
	case *operators.Project:
		for _, item := range n.Items {
			if _, passed := s.columns[item.Column.ID]; !passed {
				s.name(item.Column, s.expr(item.Expr))
			}
		}
	case *operators.Aggregate:
		for _, call := range n.Calls {
			s.name(call.Column, hash(rows, call.Func, call.Distinct, s.arguments(call.Args, call.Filter)))
		}
	case *operators.Window:
		window := []Fingerprint{s.set(n.Partition)}
		for _, key := range n.Order {
			window = append(window, hash(s.columns[key.Column.ID], key.Descending))
		}
		for _, call := range n.Calls {
			s.name(call.Column, hash(rows, call.Func, window, s.arguments(call.Args, call.Filter)))
		}
	case *operators.Unnest:
		s.name(n.Element, hash(rows, "element"))
		s.name(n.Position, hash(rows, "position"))
	default:
		for i, column := range n.Columns() {
			s.name(column, hash(rows, i))
		}
	}
}

// name gives a column a fingerprint, unless it has one.
func (s *Subgraphs) name(column operators.Column, f Fingerprint) {
	if _, named := s.columns[column.ID]; !named {
		s.columns[column.ID] = f
	}
}

// set returns the fingerprint of some columns in any order.
func (s *Subgraphs) set(columns []operators.Column) (sum Fingerprint) {
	for _, column := range columns {
		sum += s.columns[column.ID]
	}
	return sum
}

// arguments returns the fingerprints of a call's arguments, and then of its filter if it has one.
func (s *Subgraphs) arguments(args []operators.Expr, filter operators.Expr) (all []Fingerprint) {
	for _, arg := range args {
		all = append(all, s.expr(arg))
	}
	if filter != nil {
		all = append(all, s.conditions(filter))
	}
	return all
}

func (s *Subgraphs) conditions(predicate operators.Expr) (sum Fingerprint) {
	for _, term := range operators.Conjuncts(predicate) {
		if literal, ok := term.(*operators.Literal); !ok || literal.Value != true {
			sum += hash("where", s.expr(term))
		}
	}
	return sum
}

func (s *Subgraphs) expr(e operators.Expr) Fingerprint {
	var operands []Fingerprint
	for _, operand := range e.Operands() {
		operands = append(operands, s.expr(operand))
	}
	switch e := e.(type) {
	case *operators.Ref:
		return s.columns[e.Column.ID]
	case *operators.Literal:
		return hash(e.Of, operators.FormatValue(e.Of, e.Value))
	case *operators.Call:
		if e.Func == operators.Equal {
			slices.Sort(operands)
		}
		return hash(e.Func, operands)
	default:
		return hash(e.Type(), operands)
	}
}
