package mysql

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
)

// A rule binds one form of an operator or function. Rules are listed under their signatures, such as "left(text, int)".
// Each word in the parentheses names the conversion of one argument. After it, ? marks the first that may be left out,
// and ... one that may repeat. Several names may share a signature, as in "lower, lcase(text)".
type rule struct {
	parameters   []conversion
	fewest, most int
	body         body
}

type (
	conversion func(*builder, value) value
	body       func(b *builder, args []value) value
)

func conversions() map[string]conversion {
	return map[string]conversion{
		"any": func(_ *builder, v value) value { return v }, "condition": (*builder).condition,
		"number": (*builder).operand, "int": (*builder).integer, "double": (*builder).double,
		"text": (*builder).characters, "bytes": (*builder).bytes, "octets": (*builder).octets,
		"moment": (*builder).moment, "date": (*builder).date, "datetime": (*builder).datetime, "time": (*builder).time,
		"document": (*builder).document, "json": (*builder).json,
	}
}

// defined returns the body that is an expression of Wayang's SQL, in which $1 is the first argument.
func defined(definition string) body {
	return func(b *builder, args []value) value { return b.sql(definition, args...) }
}

// computed returns the body that calls a kernel.
func computed(name string) body {
	return func(b *builder, args []value) value { return b.kernel(name, args...) }
}

// ofFirst returns the body that applies a conversion.
func ofFirst(convert conversion) body {
	return func(b *builder, args []value) value { return convert(b, args[0]) }
}

// unchanged is the body of a rule that only converts its argument.
func unchanged(_ *builder, args []value) value { return args[0] }

var allRules struct {
	once   sync.Once
	byName map[string][]rule
}

// rules returns the forms of everything that has MySQL's meaning here.
func rules() map[string][]rule {
	allRules.once.Do(func() {
		allRules.byName = rulesOf(lo.Assign(
			arithmeticRules(), comparisonRules(), choiceRules(), castRules(), aggregateRules(),
			mathRules(), textRules(), timeRules(), dateArithmeticRules(), jsonRules(),
		))
	})
	return allRules.byName
}

func rulesOf(bodies map[string]body) map[string][]rule {
	byName, convert := map[string][]rule{}, conversions()
	for signature, body := range bodies {
		names, parameters, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
		words := lo.Compact(strings.Split(parameters, ", "))
		r := rule{fewest: len(words), most: len(words), body: body}
		for i, word := range words {
			r.parameters = append(r.parameters, convert[strings.TrimRight(word, "?.")])
			if strings.Contains(word, "?") {
				r.fewest = i
			}
			if strings.HasSuffix(word, "...") {
				r.most = math.MaxInt
			}
		}
		for name := range strings.SplitSeq(names, ", ") {
			byName[name] = append(byName[name], r)
		}
	}
	return byName
}

func (r rule) takes(count int) bool { return count >= r.fewest && count <= r.most }

func (r rule) apply(b *builder, args []value) value {
	for i, arg := range args {
		args[i] = r.parameters[min(i, len(r.parameters)-1)](b, arg)
	}
	if b.Fail(nil) {
		return null()
	}
	return r.body(b, args)
}

// unknownFunction calls a function of the program's own, and refuses any other.
func (b *builder) unknownFunction(e *syntax.Expr) value {
	if b.HasFunction(e.Text) {
		return b.tableColumn(valueOf(b.Bind(&syntax.Expr{Kind: syntax.Call, At: e.At, Text: e.Text, Args: stored(e.Args)})))
	}
	names := slices.DeleteFunc(append(lo.Keys(rules()), lo.Keys(aggregates)...), func(name string) bool {
		return !inWord(name[0]) || strings.Contains(name, " ")
	})
	slices.Sort(names)
	return b.errorf("the function %s is %w%s", e.Text, syntax.ErrUnsupported, suggest.Hint(e.Text, names))
}
