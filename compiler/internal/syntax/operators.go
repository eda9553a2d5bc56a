package syntax

import "strings"

// A level is a precedence: PostgreSQL's, from the loosest to the tightest.
type level uint8

const (
	orLevel level = iota + 1
	andLevel
	notLevel
	isLevel
	comparisonLevel
	likeLevel  // also BETWEEN and IN
	otherLevel // every operator that has no level of its own
	additionLevel
	multiplicationLevel
	powerLevel
	timeZoneLevel
	collateLevel
	signLevel
	suffixLevel // ::, . and [ ]
)

// A form is the grammar of what follows an operator.
type form uint8

const (
	binaryForm     form = iota // an operand; a - b - c is (a - b) - c
	comparisonForm             // an operand; a < b < c is an error
	runForm                    // an operand; a AND b AND c is one node
	postfixForm                // nothing
	likeForm
	betweenForm
	inForm
	collateForm
	castForm
	memberForm
	subscriptForm
)

// chains reports whether an operator can take another of its level as its left operand, without parentheses.
func (f form) chains() bool { return f != comparisonForm && f != likeForm && f != betweenForm }

// operator describes an operator that follows an operand.
type operator struct {
	level level
	form  form
	name  string // in the tree; if empty, as it is written
	not   bool
}

var operatorTable = indexPhrases(map[string]operator{
	"or":  {orLevel, runForm, "", false},
	"and": {andLevel, runForm, "", false},

	"is null, isnull":                           {isLevel, postfixForm, "is null", false},
	"is not null, notnull":                      {isLevel, postfixForm, "is null", true},
	"is true, is false, is unknown":             {isLevel, postfixForm, "", false},
	"is not true, is not false, is not unknown": {isLevel, postfixForm, "", false},
	"is not distinct from":                      {isLevel, comparisonForm, "", false},
	"is distinct from":                          {isLevel, comparisonForm, "is not distinct from", true},

	"=, <>, <, <=, >, >=": {comparisonLevel, comparisonForm, "", false},
	"!=":                  {comparisonLevel, comparisonForm, "<>", false},

	"like, ilike":                         {likeLevel, likeForm, "", false},
	"not like":                            {likeLevel, likeForm, "like", true},
	"not ilike":                           {likeLevel, likeForm, "ilike", true},
	"similar to":                          {likeLevel, likeForm, "", false},
	"not similar to":                      {likeLevel, likeForm, "similar to", true},
	"overlaps":                            {likeLevel, comparisonForm, "", false},
	"between, between asymmetric":         {likeLevel, betweenForm, "between", false},
	"not between, not between asymmetric": {likeLevel, betweenForm, "between", true},
	"between symmetric":                   {likeLevel, betweenForm, "", false},
	"not between symmetric":               {likeLevel, betweenForm, "between symmetric", true},
	"in":                                  {likeLevel, inForm, "", false},
	"not in":                              {likeLevel, inForm, "in", true},

	"!~":   {otherLevel, binaryForm, "~", true},
	"!~*":  {otherLevel, binaryForm, "~*", true},
	"~~":   {otherLevel, binaryForm, "like", false},
	"~~*":  {otherLevel, binaryForm, "ilike", false},
	"!~~":  {otherLevel, binaryForm, "like", true},
	"!~~*": {otherLevel, binaryForm, "ilike", true},

	"+, -":         {additionLevel, binaryForm, "", false},
	"*, /, %":      {multiplicationLevel, binaryForm, "", false},
	"^":            {powerLevel, binaryForm, "", false},
	"at time zone": {timeZoneLevel, binaryForm, "", false},
	"collate":      {collateLevel, collateForm, "", false},
	"::":           {suffixLevel, castForm, "", false},
	".":            {suffixLevel, memberForm, "", false},
	"[":            {suffixLevel, subscriptForm, "", false},
})

func isOperatorSymbol(t *Token) bool {
	return t.Kind == SymbolToken && strings.IndexByte(operatorCharacters, t.key[0]) >= 0
}

// peekOperator returns the operator that comes next, and how many tokens it has: none if there is no operator. As in
// PostgreSQL, any run of operator characters is an operator. The binder knows which ones exist.
func (p *parser) peekOperator() (op operator, tokens int) {
	if known := operatorTable.match(p); known != nil {
		op = known.meaning
		if op.name == "" {
			op.name = strings.Join(known.keys, " ")
		}
		return op, len(known.keys)
	}
	if isOperatorSymbol(p.peek()) {
		return operator{level: otherLevel, name: p.peek().key}, 1
	}
	if p.at("operator", "(") {
		return p.peekQualifiedOperator()
	}
	return p.peekQuestionMark()
}

// peekQuestionMark is peekOperator for ?, ?| and ?&. Where an operand is due, a question mark is a parameter instead.
func (p *parser) peekQuestionMark() (op operator, tokens int) {
	mark, next := p.peek(), p.ahead(1)
	switch {
	case mark.Kind != ParameterToken || mark.Text != "":
		return operator{}, 0
	case next.Start == mark.End && (next.key == "|" || next.key == "&"):
		return operator{level: otherLevel, name: "?" + next.key}, 2
	default:
		return operator{level: otherLevel, name: "?"}, 1
	}
}
