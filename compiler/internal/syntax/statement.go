package syntax

import "github.com/wayang/wayang/compiler"

// parseWhole reads all of the text as one production.
func parseWhole[T any](src compiler.Source, production func(*parser) T) (result T, err error) {
	p := newParser(src)
	parsed := production(p)
	p.expectEnd()
	if p.err != nil {
		return result, p.err
	}
	return parsed, nil
}

// Parse reads one statement, unless its dialect has done so.
func Parse(src compiler.Source) (*Statement, error) {
	if dialect, ok := src.Dialect.(Dialect); ok {
		return dialect.Statement(), nil
	}
	return parseWhole(src, (*parser).statement)
}

// ParseItems reads a select list that stands alone.
func ParseItems(src compiler.Source) ([]Item, error) {
	return parseWhole(src, func(p *parser) []Item { return commaList(p, p.item) })
}

// ParseSortKeys reads the keys of an ORDER BY that stand alone.
func ParseSortKeys(src compiler.Source) ([]SortKey, error) {
	return parseWhole(src, func(p *parser) []SortKey { return commaList(p, p.sortKey) })
}

// ParseName reads a name that may have several parts.
func ParseName(src compiler.Source) ([]compiler.Identifier, error) {
	return parseWhole(src, func(p *parser) []compiler.Identifier { return p.qualifiedName().Name })
}

// ParseType reads the name of a type.
func ParseType(src compiler.Source) (*Type, error) { return parseWhole(src, (*parser).typeName) }

// statement reads:
//
//	[EXPLAIN explainOptions] query errorBound {;}
func (p *parser) statement() *Statement {
	s := &Statement{Explain: p.accept("explain")}
	if s.Explain {
		s.Analyze = p.explainOptions()
	}
	s.Query = p.query()
	s.Bound = p.errorBound()
	s.Params = p.params.names
	for p.accept(";") {
		if p.peek().Kind != endToken && !p.at(";") {
			p.errorf(p.place(), "%w: a second statement starts here; give one at a time", ErrSyntax)
		}
	}
	return s
}

// explainOptions reads:
//
//	[ANALYZE | ( ANALYZE )]
func (p *parser) explainOptions() (analyze bool) {
	if p.accept("(", "analyze", ")") || p.accept("analyze") {
		return true
	}
	if p.at("verbose") || p.at("(") && !p.peek().opensQuery {
		p.unsupported(p.place(), "an option of EXPLAIN other than ANALYZE")
	}
	return false
}
