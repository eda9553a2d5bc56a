package mysql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	gms "github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/dolthub/vitess/go/vt/vterrors"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/scalar"
)

// respeller writes a query's tokens for the parser. In what it writes, a number is always a token's index:
//
//	SELECT round(price, 2) AS "p" FROM teas    becomes    SELECT /*0*/ MAX ( 1 , `3` , 5 ) AS '8' FROM `10`
//
// The tree thus leads back to each token's value and position, and no text of the client's meets a second lexer. Every
// call is spelled as one of MAX, because the grammar lets that function have DISTINCT, any arguments and OVER. The forms
// that the grammar lacks or reads wrongly become calls too, or names: DATE '…', ANY (…) and WITH ROLLUP.
type respeller struct {
	tokens  []token
	closers []int // for each opening bracket, the index of its closing one

	brackets     []bracket // those that are open, after one for the whole query
	nextBracket  bracket   // what the latest word has made of the bracket after it
	afterOperand bool      // the latest token can end an operand
}

type bracket struct {
	call         string // the function whose arguments it holds
	opens, close string // its spellings
	inType       bool   // the rest of it is the type of a cast
}

// hasWord reports whether a word is in a list that has a space before and after each.
func hasWord(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

const (
	// keywords are the reserved words of a query's grammar. The parser reserves more words than MySQL does, so it gets
	// every other word as a name.
	keywords = " select distinct all from where group by having window order asc desc limit union intersect except " +
		"with recursive as on using join inner cross left right outer natural straight_join lateral use force ignore " +
		"index key for update lock into and or xor not is null true false in like regexp between case when then else " +
		"div mod binary interval collate over partition rows range separator table values default "
	// The words that are keywords only after an operand.
	suffixWords = " end offset escape preceding following "
	// hints change no result.
	hints = " sql_no_cache sql_cache sql_big_result sql_small_result sql_buffer_result sql_calc_found_rows high_priority "
	// The functions whose arguments the grammar must read by rules of their own.
	specialCalls = " cast convert char group_concat "
	comparisons  = " = <> != < <= > >= "
	trimSides    = " leading trailing both "
	frameSides   = " preceding following "
	rollup       = "with rollup"
)

var (
	synonyms     = map[string]string{"distinctrow": "distinct", "rlike": "regexp"}
	typeSynonyms = map[string]string{"int": "integer", "dec": "decimal", "charset": "character set"}
	// separatorWords holds the words that stand for commas among a function's arguments.
	separatorWords = map[string]string{
		"substring": " from for ", "substr": " from for ", "extract": " from ", "trim": " from ", "position": " in ",
	}
	// literalWords has the words of DATE '…' and of ODBC's {d '…'}.
	literalWords = map[string]string{
		"date": "date", "time": "time", "timestamp": "timestamp", "{d": "date", "{t": "time", "{ts": "timestamp",
	}
)

// parseQuery parses tokens that end with an endToken. It also returns where each bracket closes.
func parseQuery(src compiler.Source, all []token, mode Mode) (ast.SelectStatement, []int, error) {
	closers, err := matchBrackets(src, all)
	if err != nil {
		return nil, nil, err
	}
	r := &respeller{tokens: all, closers: closers, brackets: []bracket{{}}}
	var text strings.Builder
	starts := make([]int, len(all))
	for i := range all {
		starts[i] = text.Len()
		text.WriteString(r.spell(i) + " ")
	}
	options := ast.ParserOptions{PipesAsConcat: mode.pipesAsConcat}
	parsed, _, err := gms.NewMysqlParser().ParseOneWithOptions(context.Background(), text.String(), options)
	if query, ok := parsed.(ast.SelectStatement); ok && err == nil {
		return query, closers, nil
	}
	// The parser's position counts from 1, and is that of the byte after the token.
	fault, _ := vterrors.AsSyntaxError(err)
	after, _ := slices.BinarySearch(starts, fault.Position-1)
	return nil, nil, unexpected(src, all[max(after-1, 0)])
}

func unexpected(src compiler.Source, t token) error {
	if t.kind == endToken {
		return src.Errorf(t.start, "%w: the text ends too soon", syntax.ErrSyntax)
	}
	return src.Errorf(t.start, "%w at %s", syntax.ErrSyntax, scalar.Quote(src.Text[t.start:t.end]))
}

func matchBrackets(src compiler.Source, all []token) ([]int, error) {
	closers := make([]int, len(all))
	var open []int
	for i, t := range all {
		switch t.key {
		case "(", "{":
			open = append(open, i)
			if len(open) > syntax.MaxNesting {
				return nil, src.Errorf(t.start, "brackets are nested more than %d deep", syntax.MaxNesting)
			}
		case ")", "}":
			if len(open) == 0 || (all[open[len(open)-1]].key == "(") != (t.key == ")") {
				return nil, unexpected(src, t)
			}
			closers[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return nil, unexpected(src, all[len(all)-1])
	}
	return closers, nil
}

// token returns the token at an index, which may be out of range.
func (r *respeller) token(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{}
	}
	return r.tokens[i]
}

func (r *respeller) key(i int) string { return r.token(i).key }

func (r *respeller) spell(i int) string {
	wasAfterOperand := r.afterOperand
	r.afterOperand = true
	switch index := strconv.Itoa(i); r.tokens[i].kind {
	case endToken:
		return ";"
	case numberToken:
		return index
	case stringToken, bytesToken, hexToken:
		if strings.HasSuffix(r.token(i-1).text, literalSuffix) && r.token(i-1).kind == wordToken {
			return "'" + index + "' )"
		}
		return "'" + index + "'"
	case parameterToken:
		return ":v" + index
	case symbolToken:
		return r.symbol(i)
	case wordToken:
		return r.word(i, wasAfterOperand)
	default:
		return nameOf(i)
	}
}

// literalSuffix ends the name of the function that stands for a literal such as DATE '…'.
const literalSuffix = " literal"

func nameOf(i int) string { return "`" + strconv.Itoa(i) + "`" }

func (r *respeller) innermost() *bracket { return &r.brackets[len(r.brackets)-1] }

func (r *respeller) symbol(i int) string {
	inner, key := r.innermost(), r.key(i)
	r.afterOperand = key == ")" || key == "}"
	switch key {
	case "(", "{":
		opened := r.nextBracket
		if opened.close == "" {
			opened = bracket{opens: "(", close: ")", inType: inner.inType}
		}
		r.brackets, r.nextBracket = append(r.brackets, opened), bracket{}
		return opened.opens
	case ")", "}":
		r.brackets = r.brackets[:len(r.brackets)-1]
		return inner.close
	case ",":
		inner.inType = inner.inType || inner.call == "convert"
	case ":", ":=", "\x00":
		return `\` // which is no token
	}
	return key
}

func (r *respeller) word(i int, afterOperand bool) string {
	inner, key, before, after := r.innermost(), r.key(i), r.key(i-1), r.key(i+1)
	switch {
	case before == "." || after == ".":
		return nameOf(i)
	case inner.inType, afterOperand && hasWord(frameSides, after) && !hasWord(frameSides, key): // or a unit of time
		return withSynonym(typeSynonyms, key)
	case r.token(i+1).kind == stringToken && !afterOperand && r.startsLiteral(i):
		return "MAX ( " + strconv.Itoa(i) + " ,"
	case hasWord(separatorWords[inner.call], key):
		r.afterOperand = false
		return ","
	case inner.call == "trim" && hasWord(trimSides, key) && after != "from":
		r.afterOperand = false
		return nameOf(i) + " ,"
	case key == "rollup" && before == "with":
		r.tokens[i].text = rollup
		return nameOf(i)
	case key == "with" && after == "rollup":
		return ","
	case key == "unknown" && (before == "is" || before == "not" && r.key(i-2) == "is"):
		return "null"
	case r.isNeedless(i):
		r.afterOperand = false
		return ""
	case after == "(" && r.isCall(i, afterOperand):
		return r.call(i)
	case r.isKeyword(i, afterOperand):
		return r.keyword(i)
	default:
		return nameOf(i)
	}
}

func withSynonym(synonyms map[string]string, word string) string {
	if synonym, ok := synonyms[word]; ok {
		return synonym
	}
	return word
}

// startsLiteral reports whether a word makes a date or time of the string after it, and if so renames the word.
func (r *respeller) startsLiteral(i int) bool {
	word := r.key(i)
	if r.key(i-1) == "{" {
		word = "{" + word
	}
	kind, found := literalWords[word]
	if found {
		r.tokens[i].text = kind + literalSuffix
	}
	return found
}

// isNeedless reports whether a word can be left out: a hint, the fn of ODBC's {fn …}, the ROW of a row, or a word
// that [respeller.call] has written.
func (r *respeller) isNeedless(i int) bool {
	key, call := r.key(i), r.innermost().call
	startsArguments := r.key(i-1) == "(" && call != "" && !hasWord(specialCalls, call)
	return hasWord(hints, key) || r.key(i-1) == "{" || key == "row" && r.key(i+1) == "(" ||
		startsArguments && (key == "distinct" || key == "all")
}

// isCall reports whether a word before a parenthesis names a function.
func (r *respeller) isCall(i int, afterOperand bool) bool {
	key, end := r.key(i), r.closers[i+1]
	isAlias := afterOperand || r.key(i-1) == "as"
	isCTE := r.key(end+1) == "as" && r.key(end+2) == "("
	switch {
	case key == "all":
		return hasWord(comparisons, r.key(i-1))
	case hasWord(" left right mod ", key):
		return !afterOperand
	default:
		return !r.isKeyword(i, afterOperand) && !isAlias && !isCTE
	}
}

func (r *respeller) call(i int) string {
	key, index := r.key(i), strconv.Itoa(i)
	r.nextBracket = bracket{call: key, close: ")"}
	switch {
	case hasWord(specialCalls, key):
		r.nextBracket.opens, r.nextBracket.close = key+" (", ") )"
	case hasWord(" exists any some all ", key):
		r.nextBracket = bracket{opens: "(", close: ") )"}
	case r.key(i+2) == "distinct":
		index = "DISTINCT " + index
	case r.key(i+2) == ")":
		return "MAX ( " + index
	}
	return "MAX ( " + index + " ,"
}

func (r *respeller) isKeyword(i int, afterOperand bool) bool {
	key, after := r.key(i), r.key(i+1)
	return hasWord(keywords, withSynonym(synonyms, key)) || afterOperand && hasWord(suffixWords, key) ||
		key == "current" && after == "row" || key == "row" && r.key(i-1) == "current" ||
		key == "unbounded" && hasWord(frameSides, after) || key == "full" && hasWord(" outer join ", after)
}

func (r *respeller) keyword(i int) string {
	inner, key := r.innermost(), r.key(i)
	r.afterOperand = hasWord(" null true false end unbounded ", key)
	inner.inType = inner.call == "cast" && key == "as"
	if key == "select" {
		return "SELECT /*" + strconv.Itoa(i) + "*/"
	}
	return withSynonym(synonyms, key)
}
