package postgres

import (
	"fmt"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// castingSubtypes extends a spelling of CAST or TRY_CAST to the subtypes of text, which convert by way of TEXT.
func castingSubtypes(usual sqlgen.Spelling) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		arg, from, to := c.Args[0], c.Args[0].Type, c.Result
		hasSubtype := from.Subtype != operators.SubtypeNone || to.Subtype != operators.SubtypeNone
		switch {
		case !hasSubtype, from.Kind == operators.KindNull:
			return usual(c)
		case from.Subtype == operators.SubtypeChar && to.Equal(operators.AnyChar):
			return arg.Bare(), nil
		case from.IsJSON() && to.IsNested():
			return "", fmt.Errorf("it has no exact form from %s to %s", from, to)
		case from.Subtype == operators.SubtypeJSONB && to.Kind != operators.KindText:
			return usual(c) // which takes only a number or a boolean, and rounds the number
		case to.Kind != operators.KindText:
			c.Args = []sqlgen.Term{asText(arg)}
			return usual(c)
		case from.Kind == operators.KindText:
			return textAs(asText(arg).Bare(), c)
		}
		toText := c
		toText.Result = operators.Text
		text, err := usual(toText)
		if err != nil {
			return "", err
		}
		return textAs(text, c)
	}
}

// asText returns a term of TEXT or one of its subtypes, cast to TEXT.
func asText(t sqlgen.Term) sqlgen.Term {
	_, isBuiltIn := pgvalue.Subtypes[t.Type.Subtype]
	switch {
	case isBuiltIn:
		t = t.With(castTo(t.Bare(), operators.Text))
	case !operators.Relabels(t.Type, operators.Text): // an opaque type whose cast is not its output
		t = t.With(castTo("CAST("+t.Bare()+" AS "+unmodified(t.Type)+")", operators.Text))
	}
	t.Type = operators.Text
	return t
}

// textAs finishes a cast to TEXT or one of its subtypes, given the argument's text.
func textAs(text string, c sqlgen.Call) (string, error) {
	from, to := c.Args[0].Type, c.Result
	switch {
	case to.IsPlainText(), to.Subtype == operators.SubtypeCIText:
		return text, nil
	case to.Subtype == operators.SubtypeChar:
		return castTo(text, to), nil
	case c.Func == "TRY_CAST":
		return "", fmt.Errorf("PostgreSQL cannot tell in advance whether %s fits %s", from, to)
	case from.Kind != operators.KindText, to.Subtype == operators.SubtypeEnum:
		return "", fmt.Errorf("it has no exact form from %s to %s", from, to)
	case to.Subtype == operators.SubtypeOpaque:
		return outputText("CAST("+text+" AS "+unmodified(to)+")", to), nil
	default:
		return castTo(text, to), nil
	}
}
