package syntax

import (
	"strings"

	"github.com/wayang/wayang/compiler"
)

// parser holds the state of one parse. The package's doc explains how it handles errors.
type parser struct {
	src    compiler.Source
	tokens []Token // the last is an endToken
	next   int     // the first token not yet read
	err    error

	nesting  int   // brackets and CASEs that are open
	prefixes int   // prefix operators that wait for their operands
	tables   int   // in the innermost FROM clause so far
	tallest  int32 // the height of the tallest expression in the innermost subquery so far
	params   parameters
}

func newParser(src compiler.Source) *parser {
	tokens, err := Tokens(src)
	end := Token{Start: len(src.Text), End: len(src.Text)}
	p := &parser{src: src, tokens: append(tokens, end), err: err}
	p.markQueries()
	return p
}

// queryContinuations can follow a query in parentheses within a larger query, and cannot continue an expression.
var queryContinuations = setOf(") union intersect except order limit offset fetch")

// markQueries tells ((SELECT 1) UNION …), which is a query, from ((SELECT 1) + …), which is an expression. The
// difference shows only after the inner parenthesis has closed, so one pass finds it ahead of the productions.
func (p *parser) markQueries() {
	var open []int
	for i := range p.tokens {
		switch p.tokens[i].key {
		case "(":
			open = append(open, i)
			p.tokens[i].opensQuery = p.startsQuery(i + 1)
		case ")":
			if len(open) == 0 {
				continue
			}
			start := open[len(open)-1]
			open = open[:len(open)-1]
			isFirst := start > 0 && p.tokens[start-1].key == "("
			if isFirst && p.tokens[start].opensQuery && queryContinuations[p.tokens[i+1].key] {
				p.tokens[start-1].opensQuery = true
			}
		}
	}
}

// startsQuery reports whether token i is the first keyword of a query. The words that are not reserved can be names too.
func (p *parser) startsQuery(i int) bool {
	switch p.tokens[i].key {
	case "select", "with", "from":
		return true
	case "values":
		return p.tokens[i+1].key == "("
	case "table":
		return isName(&p.tokens[i+1])
	case "pivot", "unpivot":
		return p.tokens[i+1].Kind != endToken && p.startsReshapedTable(i+1)
	default:
		return false
	}
}

// startsReshapedTable reports whether token i, which follows PIVOT or UNPIVOT, starts a table and not an operator.
func (p *parser) startsReshapedTable(i int) bool {
	t := &p.tokens[i]
	if t.key == "(" {
		return p.tokens[i+1].key == "select" || p.tokens[i+1].key == "from" || p.tokens[i+1].key == "with"
	}
	after := p.tokens[i+1].key
	return isName(t) && operatorTable[t.key] == nil && (after == "on" || after == "." || after == "(")
}

func (p *parser) peek() *Token { return &p.tokens[p.next] }

// ahead returns the token n places after the next.
func (p *parser) ahead(n int) *Token { return &p.tokens[min(p.next+n, len(p.tokens)-1)] }

// place returns the offset of the next token.
func (p *parser) place() int { return p.peek().Start }

func (p *parser) take() *Token {
	t := p.peek()
	if t.Kind != endToken {
		p.next++
	}
	return t
}

// at reports whether the given words and symbols come next.
func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if p.tokens[p.next+i].key != key {
			return false
		}
	}
	return true
}

// accept reads the given words and symbols, if they all come next.
func (p *parser) accept(keys ...string) bool {
	found := p.at(keys...)
	if found {
		p.next += len(keys)
	}
	return found
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.unexpected()
		}
	}
}

func (p *parser) expectEnd() {
	if p.peek().Kind != endToken {
		p.unexpected()
	}
}

// open reads the token that starts a nested part, such as a bracket. Each call is paired with one of close.
func (p *parser) open(key string) {
	p.nesting++
	if p.nesting > MaxNesting {
		p.errorf(p.place(), "brackets and CASEs are nested more than %d deep", MaxNesting)
	}
	p.expect(key)
}

func (p *parser) close(key string) {
	p.nesting--
	p.expect(key)
}

// commaList reads one or more entries with commas between.
func commaList[T any](p *parser, entry func() T) []T {
	list := []T{entry()}
	for p.accept(",") {
		list = append(list, entry())
	}
	return list
}

// parenthesizedList reads a commaList in parentheses.
func parenthesizedList[T any](p *parser, entry func() T) []T {
	p.open("(")
	list := commaList(p, entry)
	p.close(")")
	return list
}

// fail keeps the first error, and skips the rest of the text.
func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.next = len(p.tokens) - 1
}

func (p *parser) errorf(at int, format string, args ...any) {
	if p.err == nil {
		p.fail(p.src.Errorf(at, format, args...))
	}
}

func (p *parser) unsupported(at int, feature string) {
	p.errorf(at, "%s is %w", feature, ErrUnsupported)
}

// unexpected reports the next token, or the feature that it starts.
func (p *parser) unexpected() {
	if p.err != nil {
		return
	}
	if refused := refusedPhrases.match(p); refused != nil {
		p.unsupported(p.place(), strings.ToUpper(strings.Join(refused.keys, " ")))
		return
	}
	p.fail(Unexpected(p.src, p.place()))
}

func (p *parser) notQuery(at int, statement string) {
	p.errorf(at, "%s is %w; only SELECT, VALUES, WITH and EXPLAIN run", statement, ErrNotQuery)
}

func (p *parser) checkDepth(at, depth int) {
	if depth > MaxDepth {
		p.errorf(at, "operators or set operations are chained more than %d deep", MaxDepth)
	}
}
