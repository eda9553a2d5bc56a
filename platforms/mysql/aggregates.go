package mysql

import (
	"errors"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// safeSumPrecision is the most digits that values can have for their sum to fit a decimal, in any real table.
const safeSumPrecision = operators.MaxPrecision - 15

func aggregates() spellings {
	counted := sqlgen.ConstantCounts()
	roundedShare := sqlgen.Decline("MariaDB rounds it to ten places")
	return spellings{
		operators.Count:    filtered(count),
		operators.Sum:      filtered(sum),
		operators.Avg:      filtered(average),
		operators.Min:      filtered(sqlgen.Named("min")),
		operators.Max:      filtered(sqlgen.Named("max")),
		operators.AnyValue: filtered(sqlgen.Named("min")),
		"bool_and":         filtered(sqlgen.Named("min")),
		"bool_or":          filtered(sqlgen.Named("max")),

		operators.RowNumber: signed(sqlgen.SameName),
		"rank":              signed(sqlgen.SameName),
		"dense_rank":        signed(sqlgen.SameName),
		"ntile":             signed(counted["ntile"]),
		"nth_value":         counted["nth_value"],
		"lag":               withoutDefault(counted["lag"]),
		"lead":              withoutDefault(counted["lead"]),
		"percent_rank":      roundedShare,
		"cume_dist":         roundedShare,
	}
}

// filtered spells FILTER, which the server lacks, by a NULL in place of each value that is left out. It also drops an
// order, on which none of these aggregates depends.
func filtered(aggregate sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		c.Order = ""
		if c.Filter == "" {
			return aggregate(c)
		}
		value := sqlgen.Term{Type: operators.Integer}.With("1")
		if len(c.Args) > 0 {
			value = c.Args[0]
		}
		c.Args = []sqlgen.Term{value.With("CASE WHEN " + c.Filter + " THEN " + value.Bare() + " END")}
		c.Filter = ""
		return aggregate(c)
	}
}

func count(c sqlgen.Call) (string, error) {
	if len(c.Args) == 0 {
		return c.Apply("count", "*"), nil
	}
	return sqlgen.SameName(c)
}

func sum(c sqlgen.Call) (string, error) {
	sql := c.Apply("sum", c.Args[0].Bare())
	switch {
	case c.Result.IsFloat():
		return sql + " + 0e0", nil // the addition fails if the sum has overflowed
	case c.Result.IsInteger():
		return sql + " DIV 1", nil
	case c.Args[0].Type.Precision > safeSumPrecision:
		return bounded(sql, c.Result), nil
	default:
		return sql, nil
	}
}

func average(c sqlgen.Call) (string, error) {
	total, err := sum(c)
	return "(" + total + ") / " + c.Apply("count", c.Args[0].Bare()), err
}

// signed is for a function whose result is unsigned.
func signed(spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		sql, err := spelling(c)
		return castTo(sql, c.Result), err
	}
}

func withoutDefault(spelling sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if fallback := c.Args[2].Literal; fallback == nil || fallback.Value != nil {
			return "", errors.New("MariaDB takes no default")
		}
		c.Args = c.Args[:2]
		return spelling(c)
	}
}

func checkFrames(n *operators.Window) error {
	for _, call := range n.Calls {
		frame := call.Frame
		addsFloats := (call.Func == operators.Sum || call.Func == operators.Avg) && call.Column.Type.IsFloat()
		switch {
		case frame.Unit == operators.GroupsFrame:
			return errors.New("MySQL has no GROUPS frame")
		case len(sqlgen.RangeOffsets(frame)) > 0:
			return errors.New("a RANGE frame with an offset takes one key, and the order of NULLs needs another")
		case frame.Start.Kind > operators.CurrentRow || frame.End.Kind < operators.CurrentRow:
			return errors.New("MySQL ignores the frame of an input's only row, so a frame must hold the current row")
		case addsFloats && frame.Start.Kind != operators.UnboundedPreceding:
			return fmt.Errorf("MariaDB would undo %s for the rows that leave a frame, which is not exact", call.Func)
		}
	}
	return nil
}
