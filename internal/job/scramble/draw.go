package scramble

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

// Each unit draws a number below a prime: the value, at the unit's row number or key, of a polynomial whose
// coefficients come from the seed. The draws of any five units are then independent. The arithmetic stays within
// BIGINT, so every platform can compute it, and they all agree.
const (
	prime  = 1<<31 - 1
	degree = 4
)

// The blocks are ranges of the draw. The first has one part in 2^firstHalvings of the units, and each later one adds
// about a fifth to those before it, so that a reader can stop near any share.
const (
	firstHalvings    = 14
	blocksToDouble   = 4
	allBlocks        = firstHalvings*blocksToDouble + 1
	wholeBlock       = -1
	blockColumn      = "block"
	replicateColumn  = "replicate"
	storedNamePrefix = "c"
)

// shareOf returns a unit's chance of being in the first blocks.
func shareOf(blocks int) float64 {
	if blocks == 0 {
		return 0
	}
	return math.Exp2(float64(blocks-allBlocks) / blocksToDouble)
}

// blocksFor returns the fewest blocks that have a share of the units.
func blocksFor(share float64) int {
	blocks := 1
	for blocks < allBlocks && shareOf(blocks) < share {
		blocks++
	}
	return blocks
}

// coefficient returns one of a seed's random numbers below the prime.
func coefficient(seed int64, position int) operators.Expr {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d", seed, position))
	return operators.Int(int64(binary.BigEndian.Uint64(sum[:]) % prime))
}

func call(f operators.Func, result operators.Type, args ...operators.Expr) operators.Expr {
	return &operators.Call{Func: f, Args: args, Result: result}
}

func cast(e operators.Expr, to operators.Type) operators.Expr {
	if e.Type().Equal(to) {
		return e
	}
	return &operators.Cast{Arg: e, To: to}
}

func arithmetic(a operators.Expr, f operators.Func, b operators.Expr) operators.Expr {
	return call(f, a.Type(), a, b)
}

func double(value float64) operators.Expr {
	return &operators.Literal{Of: operators.Double, Value: value}
}

func text(value string) operators.Expr { return &operators.Literal{Of: operators.Text, Value: value} }

func integer(value int) operators.Expr {
	return &operators.Literal{Of: operators.Integer, Value: int64(value)}
}

func choose(condition, then, otherwise operators.Expr) operators.Expr {
	return &operators.Case{Whens: []operators.When{{Condition: condition, Then: then}}, Else: otherwise}
}

func anyOf(conditions []operators.Expr) operators.Expr {
	switch len(conditions) {
	case 0:
		return operators.Bool(false)
	case 1:
		return conditions[0]
	default:
		return operators.Predicate(operators.Or, conditions...)
	}
}

func modPrime(e operators.Expr) operators.Expr {
	return arithmetic(e, operators.Modulo, operators.Int(prime))
}

// multiplyAdd returns a * b + c, reduced. Like SQL's remainder, the result may be negative.
func multiplyAdd(a, b, c operators.Expr) operators.Expr {
	return modPrime(arithmetic(arithmetic(a, operators.Multiply, b), operators.Add, c))
}

// extend adds a column to some rows, and returns what reads it.
func extend(rows *operators.Node, name string, value operators.Expr) operators.Expr {
	item := operators.NewItem(name, value)
	*rows = operators.Extend(*rows, item)
	return item.Column.Ref()
}

// number adds each row's number from 1. It runs on the table's own platform, which has the rows in their stored order.
func number(rows *operators.Node, platform string) operators.Expr {
	numbering := operators.WindowCall{
		Column: operators.NewColumn("number", operators.BigInt), Func: operators.RowNumber, Frame: operators.DefaultFrame(),
	}
	*rows = &operators.Window{Meta: operators.Meta{Pin: platform}, Input: *rows, Calls: []operators.WindowCall{numbering}}
	return numbering.Column.Ref()
}

// folded reduces any BIGINT, such that two numbers seldom meet whatever their pattern.
func folded(e operators.Expr, seed int64) operators.Expr {
	high := modPrime(arithmetic(e, operators.Divide, operators.Int(prime)))
	return multiplyAdd(high, coefficient(seed, -1), modPrime(e))
}

// canBeKey reports whether equal values of a type can be given equal texts on every platform.
func canBeKey(t operators.Type) bool {
	return canBeListed(t) || t.Kind == operators.KindNumeric || t.Subtype == operators.SubtypeCIText ||
		t.Subtype == operators.SubtypeChar
}

// hashingOf is equal for two keys only if equal values of them draw equal numbers.
func hashingOf(seed int64, key []operators.Type) string {
	words := []string{strconv.Itoa(formatVersion), strconv.FormatInt(seed, 10)}
	for _, t := range key {
		if t.IsInteger() {
			t = operators.BigInt
		}
		words = append(words, t.String())
	}
	return strings.Join(words, " ")
}

// keyNumber returns a BIGINT that stands for one column of a key. It is NULL for NULL.
func keyNumber(rows *operators.Node, key operators.Column, seed int64) operators.Expr {
	var value operators.Expr = key.Ref()
	switch t := key.Type; {
	case t.IsInteger():
		return cast(value, operators.BigInt)
	case t.Kind == operators.KindNumeric:
		value = call("trim_scale", t, value)
	case t.Subtype == operators.SubtypeCIText:
		value = call("lower", operators.Text, cast(value, operators.Text))
	}
	// SQL has no portable way to read hexadecimal digits, but their codes serve as well.
	const digits, codes = 8, 128
	salted := call(operators.Concat, operators.Text, text(fmt.Sprint(seed, " ")), cast(value, operators.Text))
	hash := extend(rows, "hash", call("md5", operators.Text, salted))
	var sum operators.Expr = operators.Int(0)
	for i := range int64(digits) {
		digit := call("substring", operators.Text, hash, operators.Int(i+1), operators.Int(1))
		code := cast(call("ascii", operators.Integer, digit), operators.BigInt)
		sum = arithmetic(arithmetic(sum, operators.Multiply, operators.Int(codes)), operators.Add, code)
	}
	return extend(rows, "key", sum)
}

// unitOf returns a number below the prime for each row's unit. before is how many rows earlier parts have drawn for.
func (m *manifest) unitOf(rows *operators.Node, columns []operators.Column, platform string, before int64) operators.Expr {
	rowNumber := func() operators.Expr {
		n := arithmetic(number(rows, platform), operators.Add, operators.Int(before))
		if m.Rows < prime {
			return n
		}
		return folded(n, m.Seed)
	}
	if m.kind() != sample.Hashed {
		return rowNumber()
	}
	var ofNullKey operators.Expr
	for _, field := range m.Key {
		if m.Columns[field].HasNulls && ofNullKey == nil {
			ofNullKey = multiplyAdd(rowNumber(), coefficient(m.Seed, -3), coefficient(m.Seed, -4))
		}
	}
	unit := folded(keyNumber(rows, columns[m.Key[0]], m.Seed), m.Seed)
	for _, field := range m.Key[1:] {
		unit = multiplyAdd(unit, coefficient(m.Seed, -2), folded(keyNumber(rows, columns[field], m.Seed), m.Seed))
	}
	if ofNullKey == nil {
		return unit
	}
	return call(operators.Coalesce, operators.BigInt, unit, ofNullKey)
}

// drawOf returns a unit's random number, from 0 up to the prime.
func drawOf(unit operators.Expr, seed int64) operators.Expr {
	value := coefficient(seed, 0)
	for position := 1; position <= degree; position++ {
		value = multiplyAdd(value, unit, coefficient(seed, position))
	}
	return modPrime(arithmetic(value, operators.Add, operators.Int(prime)))
}

// blockOf is the inverse of [shareOf]. The half keeps every draw away from a border, where the last digit of a
// platform's logarithm would count.
func blockOf(draw operators.Expr, blocks int) operators.Expr {
	middle := arithmetic(cast(draw, operators.Double), operators.Add, double(0.5))
	share := arithmetic(middle, operators.Divide, double(prime))
	steps := arithmetic(call("ln", operators.Double, share), operators.Multiply, double(blocksToDouble/math.Ln2))
	fromEnd := cast(call("floor", operators.Double, steps), operators.BigInt)
	block := arithmetic(fromEnd, operators.Add, operators.Int(allBlocks))
	block = call("greatest", operators.BigInt, block, operators.Int(0))
	return call("least", operators.BigInt, block, operators.Int(int64(blocks-1)))
}

// deal returns the rows to store: the table's columns as a shelf can hold them, the replicate and the block.
func (m *manifest) deal(
	rows operators.Node, columns []operators.Column, unit, isWhole operators.Expr,
	storedType func(operators.Type) operators.Type,
) operators.Projection {
	unit = extend(&rows, "unit", unit)
	draw := extend(&rows, "draw", drawOf(unit, m.Seed))
	isWhole = extend(&rows, "whole", isWhole)
	end := operators.Int(int64(math.Round(prime * shareOf(len(m.BlockRows)))))
	isStored := operators.Predicate(operators.Or, operators.Predicate(operators.Less, draw, end), isWhole)
	stored := &operators.Project{Input: operators.Where(rows, isStored)}
	for field, column := range columns {
		if isStorable(column.Type) {
			value := cast(column.Ref(), storedType(column.Type))
			stored.Items = append(stored.Items, operators.NewItem(storedName(field), value))
		}
	}
	replicate := arithmetic(draw, operators.Modulo, operators.Int(sample.Replicates))
	replicate = choose(isWhole, operators.Int(sample.InWhole), replicate)
	block := choose(isWhole, operators.Int(wholeBlock), blockOf(draw, len(m.BlockRows)))
	stored.Items = append(stored.Items,
		operators.NewItem(replicateColumn, cast(replicate, operators.Integer)),
		operators.NewItem(blockColumn, cast(block, operators.Integer)))
	return operators.Projection{Node: stored, Cols: stored.Columns()}
}

// storedName goes by position, since a table's own names may clash on a shelf or be too long for it.
func storedName(field int) string { return storedNamePrefix + strconv.Itoa(field+1) }

func isStorable(t operators.Type) bool {
	return !t.Contains(func(member operators.Type) bool { return member.Kind == operators.KindUnsupported })
}

// portableType returns a type in which any shelf keeps every digit of a type's values.
func portableType(t operators.Type) operators.Type {
	mayLose := func(t operators.Type) bool {
		return t.Kind == operators.KindNumeric || t.Kind == operators.KindInterval || t.HasNanos() ||
			t.Subtype != operators.SubtypeNone
	}
	switch {
	case t.Kind == operators.KindList:
		return operators.List(portableType(t.Element()))
	case mayLose(t):
		return operators.Text
	default:
		return t
	}
}
