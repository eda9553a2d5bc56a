package operators

import "slices"

// GoFunction is a scalar function that a program has written in Go. Only the go platform can call it.
type GoFunction struct {
	Name       string
	Parameters []Type
	Result     Type
	Volatile   bool // it has an effect, so it is called only for the rows that reach it, and never while planning
	Handle     any  // whatever the go platform needs to call it
}

// Call types a call of the function. Its Func is the name after "go.", which no dialect has a spelling for.
func (f *GoFunction) Call(args ...Expr) (Expr, error) {
	parameters := slices.Clone(f.Parameters)
	for i := range min(len(args), len(parameters)) {
		// A Go value takes a decimal with its own digits, where a cast would round.
		given := args[i].Type()
		if (given.Kind == KindDecimal || given.Kind == KindNumeric) && parameters[i].Kind == KindDecimal {
			parameters[i] = given
		}
	}
	args, result, err := resolve(Func(f.Name), signature(f.Result, parameters...), args)
	if err != nil {
		return nil, err
	}
	return &Call{Func: Func("go." + f.Name), Args: args, Result: result, Go: f}, nil
}
