package sql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

var textShorthands = map[string]string{
	"^@(_, _)":          "starts_with($1, $2)",
	"quote_nullable(_)": "coalesce(quote_literal($1), 'NULL')",
	"normalize(_)":      "normalize($1, 'NFC')",

	"regexp_match(_, _)":   "regexp_match($1, $2, '')",
	"regexp_matches(_, _)": "regexp_matches($1, $2, '')",
}

// bytesForms holds the function that each text function stands for when it is given bytes.
var bytesForms = map[string]operators.Func{
	"substring": operators.BytesSubstring, "strpos": operators.BytesPosition,
	"btrim": operators.BytesTrim, "ltrim": operators.BytesTrimLeft, "rtrim": operators.BytesTrimRight,
}

// textForm binds the calls of text functions that need more than their typing. It returns nil for any other.
func (s *scope) textForm(c *call, args []operators.Expr) operators.Expr {
	isBytes := func(e operators.Expr) bool { return e.Type().Kind == operators.KindBytes }
	isInteger := func(i int) bool { return i < len(args) && args[i].Type().IsInteger() }
	zero, one, noFlags := operators.Int(0), operators.Int(1), text("")
	switch {
	case bytesForms[c.name] != "" && slices.ContainsFunc(args, isBytes):
		return s.apply(c.at, bytesForms[c.name], args...)
	case c.name == "format" && len(args) > 0:
		return s.apply(c.at, "format", s.printedAfterFirst(c.at, args)...)
	case c.name == "quote_literal" && len(args) == 1:
		return s.apply(c.at, "quote_literal", s.convert(c.at, args[0], operators.Text, false))
	case (c.name == "num_nulls" || c.name == "num_nonnulls") && len(args) > 0:
		return s.countNulls(c, args)
	case c.name == "gen_random_uuid" && len(args) == 0:
		return s.apply(c.at, operators.RandomUUID)
	case c.name == "regexp_instr" && len(args) >= 2:
		return s.apply(c.at, "regexp_instr", completed(args, 2, one, one, zero, noFlags, zero)...)
	case c.name == "regexp_count" && (isInteger(2) || len(args) == 4):
		return s.apply(c.at, operators.CountMatchesFrom, completed(args, 3, noFlags)...)
	case c.written == "regexp_substr" && len(args) >= 4:
		return s.apply(c.at, operators.MatchFrom, completed(args, 4, noFlags, zero)...)
	case c.name == "regexp_replace" && (isInteger(3) || len(args) > 4):
		return s.apply(c.at, operators.ReplaceMatchFrom, completed(args, 4, one, noFlags)...)
	default:
		return nil
	}
}

// completed adds the defaults of the optional arguments that are left out. Those follow the required ones.
func completed(args []operators.Expr, required int, defaults ...operators.Expr) []operators.Expr {
	given := min(len(args)-required, len(defaults))
	return append(args, defaults[given:]...)
}

func (s *scope) countNulls(c *call, args []operators.Expr) operators.Expr {
	tests := make([]operators.Expr, len(args))
	for i, arg := range args {
		tests[i] = s.apply(c.at, operators.IsNull, arg)
	}
	counted := operators.Bool(c.name == "num_nulls")
	return s.apply(c.at, "cardinality", s.apply(c.at, "array_positions", s.apply(c.at, "array", tests...), counted))
}

// withNormalForm reads the second argument of normalize, which is a keyword such as NFC, as text.
func withNormalForm(args []*syntax.Expr) []*syntax.Expr {
	if len(args) != 2 || args[1].Kind != syntax.Name || len(args[1].Name) != 1 {
		return args
	}
	return []*syntax.Expr{args[0], {Kind: syntax.String, At: args[1].At, Text: args[1].Name[0].Name}}
}

// similarSubstring binds substring(text SIMILAR pattern ESCAPE escape): the part of the text that matches between
// the pattern's two escaped double quotes.
func (s *scope) similarSubstring(c *call, subject operators.Expr) operators.Expr {
	pattern, hasPattern := s.constant(c.args[1], "the pattern of SIMILAR", operators.Text).Value.(string)
	if c.args[2].Is(syntax.Keyword, "null") || !hasPattern {
		return operators.NullOf(operators.Text)
	}
	escape := s.escapeCharacter(c.args[2])
	parts := splitAtMarkers(pattern, escape)
	if len(parts) > 3 {
		return s.errorf(c.args[1].At, "a pattern for SIMILAR has at most two escaped double quotes")
	}
	if len(parts) == 1 {
		parts = []string{"", pattern}
	}
	parts = append(parts, "")
	// The part before takes as little as it can.
	translated := "(?s)^(?U:" + similarBody(parts[0], escape) + ")(" + similarBody(parts[1], escape) + ")(?:" +
		similarBody(parts[2], escape) + ")$"
	_, err := regexp.Compile(translated)
	if !s.check(c.args[1].At, err) {
		return null()
	}
	return s.apply(c.at, "regexp_extract", subject, text(translated), operators.Int(1))
}

func splitAtMarkers(pattern, escape string) []string {
	var parts []string
	start, quoting := 0, false
	for i, r := range pattern {
		if quoting && r == '"' {
			parts = append(parts, strings.TrimSuffix(pattern[start:i], escape))
			start = i + 1
		}
		quoting = !quoting && string(r) == escape
	}
	return append(parts, pattern[start:])
}
