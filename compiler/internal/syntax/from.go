package syntax

var joinKinds = indexPhrases(map[string]JoinKind{
	"join, inner join":             Inner,
	"left join, left outer join":   Left,
	"right join, right outer join": Right,
	"full join, full outer join":   Full,
	"semi join, left semi join":    Semi,
	"anti join, left anti join":    Anti,
	"cross join":                   Cross,
})

// from reads:
//
//	joinedTable,…
func (p *parser) from() []*Table {
	enclosing := p.tables
	p.tables = 0
	tables := commaList(p, p.joinedTable)
	p.tables = enclosing
	return tables
}

// joinedTable reads:
//
//	table {join}
func (p *parser) joinedTable() *Table {
	t := p.table()
	for p.at("natural") || p.atAsOf() || joinKinds.match(p) != nil {
		t = &Table{At: t.At, Join: p.join(t)}
	}
	return t
}

func (p *parser) atAsOf() bool { return p.at("asof") && clauseStarts.match(p) != nil }

// join reads what follows a join's left side:
//
//	CROSS JOIN table | NATURAL kind JOIN table | [ASOF] kind JOIN joinedTable (ON expr | USING ( label,… ))
func (p *parser) join(left *Table) *Join {
	j := &Join{At: p.place(), Left: left}
	j.AsOf = p.accept("asof")
	j.Natural = !j.AsOf && p.accept("natural")
	if kind := joinKinds.match(p); kind == nil || j.Natural && kind.meaning == Cross || j.AsOf && kind.meaning > Left {
		p.unexpected()
	}
	j.Kind, _ = joinKinds.accept(p)
	if j.Natural || j.Kind == Cross {
		j.Right = p.table()
		return j
	}
	j.Right = p.joinedTable()
	if p.accept("using") {
		j.Using = parenthesizedList(p, p.simpleName)
		return j
	}
	p.expect("on")
	j.On = p.expr()
	return j
}

// table reads:
//
//	(( joinedTable ) | simpleTable) [timeTravel] alias [timeTravel] [sample] {(pivot | unpivot) alias}
func (p *parser) table() *Table {
	var t *Table
	if p.at("(") && !p.peek().opensQuery {
		t = p.parenthesizedJoin()
	} else {
		t = p.simpleTable()
	}
	p.timeTravel(t)
	p.alias(t)
	p.timeTravel(t)
	if t.Sample == nil && t.Join == nil && p.accept("tablesample") {
		t.Sample = p.sample()
	}
	return p.reshaped(t)
}

// timeTravel reads:
//
//	FOR (VERSION | SYSTEM_VERSION | TIMESTAMP | SYSTEM_TIME) AS OF expr
func (p *parser) timeTravel(t *Table) {
	switch {
	case t.Name == nil && t.Path == nil, t.Version != nil, t.Timestamp != nil:
	case p.accept("for", "version", "as", "of"), p.accept("for", "system_version", "as", "of"):
		t.Version = p.expr()
	case p.accept("for", "timestamp", "as", "of"), p.accept("for", "system_time", "as", "of"):
		t.Timestamp = p.expr()
	}
}

// sample reads what follows TABLESAMPLE:
//
//	(BERNOULLI | SYSTEM) ( expr ) [REPEATABLE ( expr )]
func (p *parser) sample() *Sample {
	if !p.accept("bernoulli") {
		p.expect("system")
	}
	sample := &Sample{Percent: p.parenthesized()}
	if p.accept("repeatable") {
		sample.Seed = p.parenthesized()
	}
	return sample
}

func (p *parser) countTable(at int) {
	p.tables++
	if p.tables > MaxTables {
		p.errorf(at, "a FROM clause has at most %d tables", MaxTables)
	}
}

func (p *parser) parenthesizedJoin() *Table {
	p.open("(")
	t := p.joinedTable()
	if p.accept(",") {
		p.unexpected()
	}
	p.close(")")
	return t
}

// simpleTable reads:
//
//	[LATERAL] ( query ) | [LATERAL] call [WITH ORDINALITY] | qualifiedName | string
func (p *parser) simpleTable() *Table {
	t := &Table{At: p.place()}
	p.countTable(t.At)
	t.Lateral = p.accept("lateral")
	switch {
	case p.at("("):
		t.Query = p.parenthesizedQuery()
		return t
	case p.peek().Kind == StringToken && !t.Lateral:
		path := p.take().Text
		t.Path = &path
		return t
	case !p.atName(), p.at("only") && p.ahead(1).Kind == WordToken:
		p.unexpected()
	}
	name := p.qualifiedName()
	switch {
	case p.at("("):
		t.Call = p.call(name)
		t.Ordinality = p.accept("with", "ordinality")
	case t.Lateral:
		p.fail(Unexpected(p.src, name.At))
	default:
		t.Name = name.Name
	}
	return t
}

// alias reads:
//
//	[[AS] name columnList]
func (p *parser) alias(t *Table) {
	if !p.at("as") && !p.atAlias() {
		return
	}
	if t.Alias != "" {
		p.unexpected()
	}
	p.accept("as")
	t.Alias = p.name().Name
	if t.Call != nil && p.at("(") && p.ahead(2).key != "," && p.ahead(2).key != ")" {
		t.Definitions = p.structOf(p.place(), parenthesizedList(p, p.columnDefinition)).Members()
		return
	}
	t.Columns = p.columnList()
}
