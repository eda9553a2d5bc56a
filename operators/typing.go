package operators

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A typing converts a call's arguments to the types that the function takes, and gives the type of its result.
type typing func(args []Expr) ([]Expr, Type, error)

const unbounded = math.MaxInt

var errNoOverload = mismatchError{errors.New("no such overload")}

func isMismatch(err error) bool { return errors.As(err, new(mismatchError)) }

// NewCall types a call of a scalar function.
func NewCall(f Func, args ...Expr) (Expr, error) {
	f, args, err := forSubtype(f, args)
	if err != nil {
		return nil, err
	}
	f = forLists(f, args)
	args, result, err := resolve(f, functions[f].typing, args)
	if err != nil {
		return nil, err
	}
	return &Call{Func: f, Args: args, Result: result}, nil
}

func resolve(f Func, typing typing, args []Expr) ([]Expr, Type, error) {
	if typing == nil {
		return nil, Null, fmt.Errorf("there is no function %s", f)
	}
	typed, result, err := typing(args)
	if isMismatch(err) && slices.ContainsFunc(args, hasNanos) { // most functions of times take only microseconds
		inMicros := make([]Expr, len(args))
		for i, arg := range args {
			inMicros[i] = InMicros(arg)
		}
		typed, result, err = typing(inMicros)
	}
	if !isMismatch(err) {
		return typed, result, err
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type().String()
	}
	if len(args) == 2 && (f[0] < 'a' || f == Concat) {
		return nil, Null, fmt.Errorf("there is no operator %s %s %s; a CAST may help", names[0], f, names[1])
	}
	return nil, Null, fmt.Errorf("there is no function %s(%s); a CAST may help", f, strings.Join(names, ", "))
}

// oneOf takes the first typing that fits. If none does, a malformed literal is the better explanation.
func oneOf(typings ...typing) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		var failure error = errNoOverload
		for _, typing := range typings {
			typed, result, err := typing(args)
			if err == nil {
				return typed, result, nil
			}
			if isMismatch(failure) {
				failure = err
			}
		}
		return nil, Null, failure
	}
}

// signature takes arguments of the given types. A BIGINT parameter takes any integer as it is.
func signature(result Type, parameters ...Type) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		if len(args) != len(parameters) {
			return nil, Null, errNoOverload
		}
		typed := slices.Clone(args)
		var malformed error
		for i, arg := range args {
			if arg.Type().IsInteger() && parameters[i].IsInteger() {
				continue
			}
			var err error
			if typed[i], err = Coerce(arg, parameters[i]); isMismatch(err) {
				return nil, Null, err
			} else if malformed == nil {
				malformed = err
			}
		}
		return typed, result, malformed
	}
}

// commutes takes two arguments in either order, and leaves them in the order given here.
func commutes(result, first, second Type) typing {
	asGiven := signature(result, first, second)
	return oneOf(asGiven, func(args []Expr) ([]Expr, Type, error) {
		swapped := slices.Clone(args)
		slices.Reverse(swapped)
		return asGiven(swapped)
	})
}

func variadic(result, parameter Type) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		return signature(result, slices.Repeat([]Type{parameter}, max(len(args), 1))...)(args)
	}
}

func anyMany(result Type) typing {
	return func(args []Expr) ([]Expr, Type, error) { return args, result, nil }
}

func anyOne(result Type) typing { return returning(result, keepsFirst()) }

func returning(result Type, inner typing) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		typed, _, err := inner(args)
		return typed, result, err
	}
}

// keepsFirst takes an argument of any type, which is the result's too, and then the given ones.
func keepsFirst(rest ...Type) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		if len(args) == 0 {
			return nil, Null, errNoOverload
		}
		return signature(args[0].Type(), append([]Type{args[0].Type()}, rest...)...)(args)
	}
}

func unifies(fewest, most int) typing { return converts(fewest, most, Unify) }

// compares converts its arguments as an operator does, so a REAL beside another kind of number becomes a DOUBLE.
func compares(fewest, most int) typing {
	return returning(Boolean, converts(fewest, most, func(args ...Expr) ([]Expr, error) {
		if slices.ContainsFunc(args, hasNanos) {
			args = comparableWithNanos(args)
		}
		return unify(args, CommonType, Type.Alike)
	}))
}

// nullsIf converts both of its arguments to the type in which they are compared.
var nullsIf = converts(2, 2, func(args ...Expr) ([]Expr, error) { return unify(args, CommonType, Type.Equal) })

func converts(fewest, most int, convert func(...Expr) ([]Expr, error)) typing {
	return func(args []Expr) ([]Expr, Type, error) {
		if len(args) < fewest || len(args) > most {
			return nil, Null, errNoOverload
		}
		typed, err := convert(args...)
		if err != nil {
			return nil, Null, err
		}
		return typed, typed[0].Type(), nil
	}
}

// concatenates joins two texts or two byte strings. As in PostgreSQL, text takes any plain value beside it.
func concatenates(args []Expr) ([]Expr, Type, error) {
	typed, result, err := oneOf(signature(Text, Text, Text), signature(Bytes, Bytes, Bytes))(args)
	isText := func(e Expr) bool { return e.Type().Kind == KindText }
	isPlain := func(e Expr) bool { return e.Type().Kind < KindList && e.Type().Kind != KindBytes }
	if err == nil || len(args) != 2 || !slices.ContainsFunc(args, isText) || !isPlain(args[0]) || !isPlain(args[1]) {
		return typed, result, err
	}
	typed = make([]Expr, 2)
	for i, arg := range args {
		if typed[i], err = NewCast(arg, Text, false); err != nil {
			return nil, Null, err
		}
	}
	return typed, Text, nil
}

func shifts(args []Expr) ([]Expr, Type, error) {
	if len(args) < 1 || len(args) > 3 {
		return nil, Null, errNoOverload
	}
	args = slices.Concat(args, []Expr{Int(1), NullOf(Null)}[len(args)-1:])
	values, err := Unify(args[0], args[2])
	if err != nil {
		return nil, Null, err
	}
	t := values[0].Type()
	return signature(t, t, BigInt, t)([]Expr{values[0], args[1], values[1]})
}
