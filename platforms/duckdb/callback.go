//go:build duckdb

package duckdb

// extern void wayangDuckDBCall(void *info, void *input, void *output);
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/internal/callback"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

// failureMark starts a message of ours inside DuckDB's. The code of its condition and a space follow.
const failureMark = "wayang error "

// functionFor names the function that calls Go for a type of result: in DuckDB, each function has just one. Decimals of
// one scale and width share a function.
func functionFor(result operators.Type) string {
	if result.Kind == operators.KindDecimal {
		return fmt.Sprintf("wayang_decimal_%d_%d", widest(result).Precision, result.Scale)
	}
	if result.HasNanos() {
		return "wayang_timestamp_ns"
	}
	return "wayang_" + strings.ToLower(result.Kind.String())
}

// widest returns the type that [functionFor] gives for a type of result.
func widest(t operators.Type) operators.Type {
	switch {
	case t.Kind != operators.KindDecimal:
		return t
	case t.Precision <= narrowDigits:
		return operators.Decimal(narrowDigits, int(t.Scale))
	default:
		return operators.Decimal(operators.MaxPrecision, int(t.Scale))
	}
}

// narrowed gives a call of [functionFor] exactly the type of its result.
func narrowed(sql string, result operators.Type) string {
	if widest(result).Equal(result) {
		return sql
	}
	return castTo(sql, result)
}

// inGo has the go platform's code compute a scalar function or cast, a vector at a time.
//
// DuckDB takes such a function to be one that cannot fail, and so would apply it to a column's whole dictionary, even
// to values that no row brings. It never does so for an argument inside a row, which costs no copy.
func inGo(c sqlgen.Call) (string, error) {
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args {
		if arg.Literal == nil {
			c.Args[i] = arg.With("row(" + arg.Bare() + ")")
		}
	}
	sql, err := callback.Spell(functionFor(c.Result), c)
	return narrowed(sql, c.Result), err
}

// defineFunctions registers every function that calls Go. A transaction would not see one that came after its start.
func (c *conn) defineFunctions() error {
	var results []operators.Type
	for kind := range operators.KindNanoTimestamp + 1 {
		if kind != operators.KindDecimal {
			results = append(results, operators.Type{Kind: kind})
		}
	}
	for _, precision := range []int{narrowDigits, operators.MaxPrecision} {
		for scale := range precision + 1 {
			results = append(results, operators.Decimal(precision, scale))
		}
	}
	for _, result := range results {
		if !define(c.handle, functionFor(result), result) {
			return fmt.Errorf("DuckDB refuses the function %s", functionFor(result))
		}
	}
	return nil
}

func define(connection capi.Connection, name string, result operators.Type) bool {
	function, takes, gives := capi.CreateScalarFunction(), capi.CreateLogicalType(capi.TypeAny), logicalType(result)
	defer capi.DestroyScalarFunction(&function)
	defer capi.DestroyLogicalType(&takes)
	defer capi.DestroyLogicalType(&gives)
	capi.ScalarFunctionSetName(function, name)
	capi.ScalarFunctionSetVarargs(function, takes)
	capi.ScalarFunctionSetReturnType(function, gives)
	capi.ScalarFunctionSetSpecialHandling(function) // so that NULLs reach it
	capi.ScalarFunctionSetFunction(function, C.wayangDuckDBCall)
	return capi.RegisterScalarFunction(connection, function) == capi.StateSuccess
}

//export wayangDuckDBCall
func wayangDuckDBCall(info, input, output unsafe.Pointer) {
	err := guard.Func(func() error { return call(capi.DataChunk{Ptr: input}, capi.Vector{Ptr: output}) })()
	if err == nil {
		return
	}
	var state string
	if condition, ok := errors.AsType[*scalar.Condition](err); ok {
		state = condition.SQLState
	}
	message := failureMark + state + " " + strings.ToValidUTF8(err.Error(), "?")
	capi.ScalarFunctionSetError(capi.FunctionInfo{Ptr: info}, message)
}

// call compiles for each vector anew, which costs little beside computing it, and so keeps no state between threads.
func call(input capi.DataChunk, output capi.Vector) (err error) {
	if capi.DataChunkGetSize(input) == 0 {
		return nil
	}
	constant := func(position int, t operators.Type) operators.Value {
		v := vector.New(t)
		if failure := get(v, capi.DataChunkGetVector(input, capi.IdxT(position)), 1); failure != nil {
			err = failure
			return nil
		}
		return v.Value(0)
	}
	description, _ := constant(int(capi.DataChunkGetColumnCount(input))-1, operators.Text).(string)
	compiled, failure := callback.Compile(description, constant)
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	batch := vector.NewBatch(compiled.Columns)
	batch.Len = int(capi.DataChunkGetSize(input))
	for i, position := range compiled.Positions {
		row := capi.DataChunkGetVector(input, capi.IdxT(position))
		if typeOfVector(row).Kind != operators.KindStruct {
			return errors.New("only Wayang's own statements may call this function")
		}
		if err := get(batch.Columns[i], capi.StructVectorGetChild(row, 0), batch.Len); err != nil {
			return err
		}
	}
	results, err := compiled.Eval(batch, nil)
	if err != nil {
		return err
	}
	return put(output, results[0], 0, batch.Len)
}
