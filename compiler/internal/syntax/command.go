package syntax

import (
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/command"
)

// ParseCommand reads one statement of a session, without its semicolon.
func ParseCommand(src compiler.Source) (command.Command, error) {
	return parseWhole(src, (*parser).command)
}

func (p *parser) command() command.Command {
	switch {
	case p.accept("begin"):
		p.transactionWord()
		return command.Begin{Modes: p.transactionModes("")}
	case p.accept("start", "transaction"):
		return command.Begin{Modes: p.transactionModes(""), IsStart: true}
	case p.accept("commit"), p.accept("end"):
		return p.endCommand(true)
	case p.accept("rollback"), p.accept("abort"):
		return p.endCommand(false)
	case p.accept("savepoint"):
		return command.Savepoint{Name: p.foldedName()}
	case p.accept("release"):
		p.accept("savepoint")
		return command.Release{Name: p.foldedName()}
	case p.accept("set", "constraints", "all", "deferred"), p.accept("set", "constraints", "all", "immediate"):
		return command.SetConstraints{}
	case p.accept("set"):
		return p.setCommand()
	case p.accept("reset"):
		return command.Reset{Name: p.settingOrAll()}
	case p.accept("show"):
		return command.Show{Name: p.settingOrAll()}
	case p.accept("declare"):
		return p.declareCommand()
	case p.at("fetch"), p.at("move"):
		return p.fetchCommand()
	case p.accept("close"):
		return command.Close{Name: p.nameOrAll()}
	case p.accept("prepare"):
		return p.prepareCommand()
	case p.accept("execute"):
		return p.executeCommand()
	case p.accept("deallocate"):
		p.accept("prepare")
		return command.Deallocate{Name: p.nameOrAll()}
	case p.accept("discard"):
		return p.discardCommand()
	case p.accept("unlisten"):
		if !p.accept("*") {
			p.label()
		}
		return command.Unlisten{}
	case p.accept("copy"):
		return p.copyCommand()
	default:
		return p.embeddedStatement()
	}
}

func (p *parser) embeddedStatement() command.Query {
	var s *Statement
	query := p.embedded(func() { s = p.statement() })
	query.Explain = s.Explain
	query.IsRow = !s.Explain && s.Query.Select != nil && s.Query.Select.From == nil
	return query
}

// embedded returns the text that a production reads, as a query.
func (p *parser) embedded(production func()) command.Query {
	start := p.place()
	production()
	query := command.Query{Source: p.src.Slice(start, p.place())}
	for _, name := range p.params.names {
		position, _ := strconv.Atoi(name) // 0 for a parameter that has a name
		query.Parameters = max(query.Parameters, position)
	}
	return query
}

func (p *parser) embeddedQuery() command.Query { return p.embedded(func() { p.query() }) }

// impliedQuery returns the query that a command stands for. Its mistakes are reported at one place in the command.
func (p *parser) impliedQuery(at int, text string) command.Query {
	src := p.src
	locate := func(int) compiler.Position { return src.Position(at) }
	return command.Query{Source: compiler.Source{Text: text, File: src.File, Locate: locate}}
}

// textOf returns the text that a production reads.
func (p *parser) textOf(production func()) string { return p.embedded(production).Source.Text }

// foldedName reads a label, in lower case unless it is quoted.
func (p *parser) foldedName() string {
	name := p.label()
	if name.Quoted {
		return name.Name
	}
	return strings.ToLower(name.Name)
}

// nameOrAll returns "" for ALL.
func (p *parser) nameOrAll() string {
	if p.accept("all") {
		return ""
	}
	return p.foldedName()
}

func (p *parser) transactionWord() {
	if !p.accept("work") {
		p.accept("transaction")
	}
}

// endCommand reads what follows COMMIT or ROLLBACK:
//
//	[WORK | TRANSACTION] (TO [SAVEPOINT] name | [AND [NO] CHAIN])
func (p *parser) endCommand(commit bool) command.Command {
	p.transactionWord()
	if !commit && p.accept("to") {
		p.accept("savepoint")
		return command.RollbackTo{Name: p.foldedName()}
	}
	chain := p.accept("and", "chain")
	if !chain {
		p.accept("and", "no", "chain")
	}
	return command.End{Commit: commit, Chain: chain}
}

// declareCommand reads what follows DECLARE:
//
//	name {BINARY | ASENSITIVE | INSENSITIVE | NO SCROLL} CURSOR [(WITH | WITHOUT) HOLD] FOR query [FOR READ ONLY]
func (p *parser) declareCommand() command.Command {
	declare := command.Declare{Name: p.foldedName()}
	for p.err == nil && !p.accept("cursor") {
		switch {
		case p.accept("binary"):
			declare.Binary = true
		case p.accept("asensitive"), p.accept("insensitive"), p.accept("no", "scroll"):
		case p.at("scroll"):
			p.unsupported(p.place(), "a cursor that can move backward")
		default:
			p.unexpected()
		}
	}
	if !p.accept("without", "hold") {
		declare.Hold = p.accept("with", "hold")
	}
	p.expect("for")
	declare.Query = p.embeddedQuery()
	p.accept("for", "read", "only")
	return declare
}

// fetchCommand reads:
//
//	(FETCH | MOVE) [NEXT | PRIOR | FIRST | LAST | (ABSOLUTE | RELATIVE) count | [FORWARD | BACKWARD] [count | ALL]]
//	[FROM | IN] name
func (p *parser) fetchCommand() command.Command {
	fetch := command.Fetch{Move: p.take().key == "move", Count: 1}
	switch {
	case p.ahead(1).Kind == endToken, p.accept("next"): // a cursor may have any of these words as its name
	case p.accept("prior"):
		fetch.Count = -1
	case p.accept("first"):
		fetch.Origin = command.Absolute
	case p.accept("last"):
		fetch.Origin, fetch.Count = command.Absolute, -1
	case p.accept("absolute"):
		fetch.Origin, fetch.Count = command.Absolute, p.signedInteger()
	case p.accept("relative"):
		fetch.Origin, fetch.Count = command.Relative, p.signedInteger()
	case p.accept("backward"):
		fetch.Count = -p.fetchCount()
	default:
		p.accept("forward")
		fetch.Count = p.fetchCount()
	}
	if !p.accept("from") {
		p.accept("in")
	}
	fetch.Name = p.foldedName()
	return fetch
}

// fetchCount reads:
//
//	[count | ALL]
func (p *parser) fetchCount() int64 {
	switch {
	case p.accept("all"):
		return command.All
	case p.atSignedNumber():
		return p.signedInteger()
	default:
		return 1
	}
}

func (p *parser) atSignedNumber() bool { return p.peek().Kind == NumberToken || p.at("-") || p.at("+") }

func (p *parser) signedNumber() string {
	sign := ""
	if !p.accept("+") && p.accept("-") {
		sign = "-"
	}
	if p.peek().Kind != NumberToken {
		p.unexpected()
	}
	return sign + p.take().Text
}

func (p *parser) signedInteger() int64 {
	at := p.place()
	n, err := strconv.ParseInt(p.signedNumber(), 10, 64)
	if err != nil {
		p.errorf(at, "%w: a count of rows is an integer of at most 64 bits", ErrSyntax)
	}
	return n
}

// prepareCommand reads what follows PREPARE:
//
//	name [( type,… )] AS query
func (p *parser) prepareCommand() command.Command {
	prepare := command.Prepare{Name: p.foldedName()}
	if p.at("(") {
		for _, t := range parenthesizedList(p, p.typeName) {
			prepare.Types = append(prepare.Types, t.Type)
		}
	}
	p.expect("as")
	prepare.Query = p.embeddedQuery()
	return prepare
}

// executeCommand reads what follows EXECUTE:
//
//	name [( expr,… )]
func (p *parser) executeCommand() command.Command {
	execute := command.Execute{Name: p.foldedName()}
	if p.at("(") {
		at := p.place()
		row := p.textOf(func() { p.valuesRow() })
		execute.Arguments = new(p.impliedQuery(at, "VALUES "+row))
	}
	return execute
}

// discardCommand reads what follows DISCARD:
//
//	ALL | PLANS | SEQUENCES | TEMP | TEMPORARY
func (p *parser) discardCommand() command.Command {
	if p.accept("temporary") {
		return command.Discard{What: "TEMP"}
	}
	if !p.at("all") && !p.at("plans") && !p.at("sequences") && !p.at("temp") {
		p.unexpected()
	}
	return command.Discard{What: strings.ToUpper(p.take().key)}
}
