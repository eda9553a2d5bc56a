package timezone

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func hasInstants(t operators.Type) bool { return t.Contains(operators.Type.HasZone) }

// Shown returns a value with each instant in it replaced by its text in a zone, in the form of JSON if iso is set.
func Shown(e operators.Expr, zone string, iso bool) operators.Expr {
	if !hasInstants(e.Type()) {
		return e
	}
	show := operators.ShowInZone
	if iso {
		show = operators.ShowISOInZone
	}
	return &operators.Call{Func: show, Args: []operators.Expr{e, text(zone)}, Result: e.Type().ShownInZone()}
}

func (r *rewriter) shown(e operators.Expr, iso bool) operators.Expr {
	return Shown(e, r.zone.Value.(string), iso)
}

// withZone calls a function whose last argument is the zone.
func (r *rewriter) withZone(f operators.Func, result operators.Type, args ...operators.Expr) operators.Expr {
	return &operators.Call{Func: f, Args: append(slices.Clip(args), r.zone), Result: result}
}

// atZone turns an instant into a local time, or a local time into an instant.
func (r *rewriter) atZone(timestamp operators.Expr) operators.Expr {
	converted, err := operators.NewCall("timezone", r.zone, timestamp)
	if err != nil {
		r.err = err
		return timestamp
	}
	return converted
}

func castTo(e operators.Expr, to operators.Type, try bool) operators.Expr {
	if e.Type().Equal(to) {
		return e
	}
	return &operators.Cast{Arg: e, To: to, Try: try}
}

func (r *rewriter) cast(e *operators.Cast) operators.Expr {
	from, to := e.Arg.Type(), e.To
	switch {
	case from.Kind == operators.KindNull, hasInstants(from) == hasInstants(to):
		return e
	case to.Kind == operators.KindText:
		return castTo(r.shown(e.Arg, false), to, e.Try)
	case from.HasZone():
		return castTo(r.atZone(e.Arg), to, e.Try)
	case to.IsNested():
		r.refuse("a cast from " + from.String() + " to " + to.String())
		return e
	case from.Kind == operators.KindText && e.Try:
		return r.withZone(operators.TryReadInZone, to, e.Arg)
	case from.Kind == operators.KindText:
		return r.withZone(operators.ReadInZone, to, e.Arg)
	case from.Kind == operators.KindDate:
		return castTo(r.atZone(castTo(e.Arg, operators.Timestamp, false)), to, e.Try)
	default:
		return castTo(r.atZone(e.Arg), to, e.Try)
	}
}

// inZone has the functions that have a counterpart which takes a zone after the same arguments.
var inZone = map[operators.Func]operators.Func{
	"date_trunc": "date_trunc", "generate_series": operators.SeriesInZone, "to_char": operators.ToCharInZone,
	"strftime": operators.StrftimeInZone,
}

func (r *rewriter) call(e *operators.Call) operators.Expr {
	takesInstants := slices.ContainsFunc(e.Args, func(arg operators.Expr) bool { return hasInstants(arg.Type()) })
	switch {
	case e.Go != nil:
		return e
	case e.Func == "to_timestamp" && len(e.Args) == 2:
		return r.withZone(operators.ParseInZone, e.Result, e.Args...)
	case !takesInstants, e.Func == "date_trunc" && len(e.Args) == 3:
		return e
	case inZone[e.Func] != "":
		return r.withZone(inZone[e.Func], e.Result, e.Args...)
	case e.Func == operators.Add, e.Func == operators.Subtract:
		return r.arithmetic(e)
	case e.Func == operators.Extract:
		return r.extract(e)
	case e.Func == "date_diff":
		return r.dateDiff(e)
	case e.Result.IsJSON():
		args := make([]operators.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = r.shown(arg, true)
		}
		return &operators.Call{Func: e.Func, Args: args, Result: e.Result}
	default:
		return e
	}
}

func (r *rewriter) arithmetic(e *operators.Call) operators.Expr {
	instant, by := e.Args[0], e.Args[1]
	if !e.Result.HasZone() || isElapsedTime(by) {
		return e
	}
	if e.Func == operators.Subtract {
		by = &operators.Call{Func: operators.Negate, Args: []operators.Expr{by}, Result: operators.Interval}
	}
	return r.withZone(operators.AddInZone, e.Result, instant, by)
}

func unitOf(e *operators.Call) string {
	literal, _ := e.Args[0].(*operators.Literal)
	if literal == nil {
		return ""
	}
	unit, _ := literal.Value.(string)
	return unit
}

func (r *rewriter) extract(e *operators.Call) operators.Expr {
	unit, instant := unitOf(e), e.Args[1]
	if unit == "epoch" {
		return e
	}
	if !strings.HasPrefix(unit, "timezone") {
		return &operators.Call{Func: e.Func, Args: []operators.Expr{e.Args[0], r.atZone(instant)}, Result: e.Result}
	}
	integers := func(f operators.Func, a operators.Expr, b int64) operators.Expr {
		return &operators.Call{Func: f, Args: []operators.Expr{a, operators.Int(b)}, Result: operators.BigInt}
	}
	offset := r.withZone(operators.OffsetInZone, operators.BigInt, instant)
	switch unit {
	case "timezone_hour":
		offset = integers(operators.Divide, offset, 3600)
	case "timezone_minute":
		offset = integers(operators.Modulo, integers(operators.Divide, offset, 60), 60)
	}
	return castTo(offset, e.Result, false)
}

// dateDiff counts days and longer units on the zone's calendar, and shorter ones as they elapse.
func (r *rewriter) dateDiff(e *operators.Call) operators.Expr {
	switch scalar.TimeUnit(unitOf(e)) {
	case "":
		r.refuse("date_diff with a unit that is not constant")
		return e
	case "microsecond", "millisecond", "second", "minute", "hour":
		return e
	default:
		args := []operators.Expr{e.Args[0], r.atZone(e.Args[1]), r.atZone(e.Args[2])}
		return &operators.Call{Func: e.Func, Args: args, Result: e.Result}
	}
}
