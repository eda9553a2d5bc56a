package pgcatalog

import (
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// function is a function of the system's. It runs as a Go function does, and the optimizer folds a call of constants
// unless it has an effect.
type function struct {
	result     operators.Type
	parameters []operators.Type // anyType takes an argument as it is
	fewest     int              // arguments
	lenient    bool             // a NULL argument does not make the result NULL
	rows       bool             // its result is a list, which stands for rows
	volatile   bool             // it has an effect
	compute    func(*System, arguments) (operators.Value, error)
	// forTypes, if not nil, gives the function for the arguments' types.
	forTypes func([]operators.Type) function
}

var anyType = operators.Null

// arguments are the values of one call.
type arguments []operators.Value

func (a arguments) int(i int) int64   { return a[i].(int64) }
func (a arguments) text(i int) string { return a[i].(string) }

func (a arguments) list(i int) []operators.Value { return a[i].([]operators.Value) }

func returning(result operators.Type, parameters ...operators.Type) function {
	return function{result: result, parameters: parameters, fewest: len(parameters)}
}

func returningRows(element operators.Type, parameters ...operators.Type) function {
	f := returning(operators.List(element), parameters...)
	f.rows = true
	return f
}

// optional lets a call leave out the last few arguments.
func (f function) optional(count int) function {
	f.fewest -= count
	return f
}

func (f function) takingNulls() function {
	f.lenient = true
	return f
}

func (f function) withEffect() function {
	f.volatile = true
	return f
}

func (f function) fallibly(compute func(*System, arguments) (operators.Value, error)) function {
	f.compute = compute
	return f
}

func (f function) from(compute func(*System, arguments) operators.Value) function {
	return f.fallibly(func(s *System, args arguments) (operators.Value, error) { return compute(s, args), nil })
}

func (f function) always(value operators.Value) function {
	return f.from(func(*System, arguments) operators.Value { return value })
}

var functions = sync.OnceValue(func() map[string]function {
	return lo.Assign(sessionFunctions(), nameFunctions(), descriptionFunctions(), privilegeFunctions(), activityFunctions())
})

// Names implements [sql.System].
func (*System) Names() []string { return lo.Without(lo.Keys(functions()), sql.Output) }

// Has implements [sql.System].
func (*System) Has(name string) (found, returnsRows bool) {
	f, found := functions()[name]
	return found, f.rows
}

// Function implements [sql.System].
func (s *System) Function(name string, args []operators.Type) *operators.GoFunction {
	s.used = true
	f, found := functions()[name]
	if !found || len(args) < f.fewest || len(args) > len(f.parameters) {
		return nil
	}
	if f.forTypes != nil {
		f = f.forTypes(args)
	}
	parameters := slices.Clone(f.parameters[:len(args)])
	for i, parameter := range parameters {
		if parameter.Equal(anyType) {
			parameters[i] = args[i]
		}
	}
	kernel := func([]operators.Type) (eval.GoCall, error) { return s.callOf(f), nil }
	return &operators.GoFunction{
		Name: name, Parameters: parameters, Result: f.result, Volatile: f.volatile, Handle: eval.GoKernel(kernel),
	}
}

func (s *System) callOf(f function) eval.GoCall {
	return func(out *vector.Vector, columns []*vector.Vector, row int) error {
		args := make(arguments, len(columns))
		for i, column := range columns {
			args[i] = column.Value(row)
			if args[i] == nil && !f.lenient {
				out.AppendValue(nil)
				return nil
			}
		}
		result, err := f.compute(s, args)
		if err != nil {
			return err
		}
		out.AppendValue(result)
		return nil
	}
}
