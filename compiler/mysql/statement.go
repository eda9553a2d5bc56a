package mysql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
)

// Statement is a parsed statement.
type Statement struct {
	// Action is a [*Query], a [*Show], a [Set], a [Use], a [Kill] or a [Transaction].
	Action any
	// Parameters is the number of its question marks.
	Parameters int
}

// Set is a SET statement.
type Set []Assignment

// Assignment gives a variable a value.
type Assignment struct {
	// Value is nil for DEFAULT, and while Query has not run.
	Value *operators.Literal
	// Query, if not nil, gives the value as its one row.
	Query *Query

	name   string
	isUser bool
}

// Use chooses the current database.
type Use struct{ Database string }

// Kill stops a connection, or only its query.
type Kill struct {
	ID        uint32
	OnlyQuery bool
}

// Transaction starts or ends a transaction, or a part of one.
type Transaction struct {
	WantsSnapshot bool // of all its queries
}

// Parse reads one statement in the given mode. The statement takes its variables and settings from the session.
func Parse(src compiler.Source, mode Mode, session *Session) (_ Statement, err error) {
	defer guard.Recover(&err)
	all, parameters, err := scan(src, mode)
	if err != nil {
		return Statement{}, err
	}
	r := &reader{src: src, mode: mode, session: session, rest: all}
	action := r.statement()
	if r.err != nil {
		return Statement{}, r.err
	}
	return Statement{action, parameters}, nil
}

// reader reads the fixed words of the statements about a session or the catalog. It hands whatever is an expression to
// the parser, as a query. It keeps the first error, and then sees only the end.
type reader struct {
	src     compiler.Source
	mode    Mode
	session *Session
	rest    []token // the last is an endToken
	err     error
}

func (r *reader) peek() token { return r.rest[0] }

func (r *reader) atEnd() bool { return r.peek().kind == endToken }

// accept reads the given words and symbols, if they all come next.
func (r *reader) accept(keys ...string) bool {
	for i, key := range keys {
		if r.rest[i].key != key {
			return false
		}
	}
	r.rest = r.rest[len(keys):]
	return true
}

// acceptOneOf reads one of the given words, if it comes next.
func (r *reader) acceptOneOf(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return r.accept(key) })
}

func (r *reader) take() token {
	t := r.peek()
	if r.atEnd() {
		r.unexpected()
	} else {
		r.rest = r.rest[1:]
	}
	return t
}

func (r *reader) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, r.rest[len(r.rest)-1:]
	}
}

func (r *reader) unexpected() { r.fail(unexpected(r.src, r.peek())) }

func (r *reader) unsupported(feature string) {
	r.fail(syntax.Unsupported(r.src, r.peek().start, feature))
}

func (r *reader) expectEnd() {
	if !r.atEnd() {
		r.unexpected()
	}
}

// name reads a word, a name in quotes, or a string.
func (r *reader) name() string {
	if kind := r.peek().kind; kind != wordToken && kind != nameToken && kind != stringToken {
		r.unexpected()
	}
	return r.take().text
}

const (
	queryStarts  = " select with table values ( "
	writingWords = " insert update delete replace create drop alter truncate rename grant revoke load lock unlock call " +
		"do flush optimize repair analyze handler prepare execute deallocate "
)

func (r *reader) statement() any {
	switch first := r.peek(); {
	case hasWord(writingWords, first.key):
		verb := strings.ToUpper(first.key)
		r.fail(r.src.Errorf(first.start, "%s is %w; this server only reads", verb, syntax.ErrNotQuery))
		return nil
	case r.accept("set"):
		return r.set()
	case r.accept("show"):
		return r.show()
	case r.acceptOneOf("explain", "describe", "desc"):
		return r.explain()
	case r.accept("use"):
		defer r.expectEnd()
		return Use{r.name()}
	case r.accept("kill"):
		return r.kill()
	case r.acceptOneOf("begin", "commit", "rollback", "savepoint"), r.accept("release", "savepoint"),
		r.accept("start", "transaction"):
		return Transaction{slices.ContainsFunc(r.rest, func(t token) bool { return t.key == "consistent" })}
	default:
		return r.query(r.rest)
	}
}

func (r *reader) query(all []token) *Query {
	q, err := lowerQuery(r.src, all, r.mode, r.session)
	r.fail(err)
	return q
}

// explain reads:
//
//	[ANALYZE] [FORMAT = TREE] query | table [column]
func (r *reader) explain() any {
	isAnalyze := r.accept("analyze")
	r.accept("format", "=", "tree")
	if !isAnalyze && !hasWord(queryStarts, r.peek().key) {
		return r.describe()
	}
	q := r.query(r.rest)
	if q != nil {
		q.statement.Explain, q.statement.Analyze = true, isAnalyze
	}
	return q
}

// kill reads:
//
//	[QUERY | CONNECTION] number
func (r *reader) kill() Kill {
	defer r.expectEnd()
	onlyQuery := r.accept("query")
	r.accept("connection")
	id, err := strconv.ParseUint(r.peek().text, 10, 32)
	if err != nil || r.peek().kind != numberToken {
		r.unexpected()
	}
	r.take()
	return Kill{uint32(id), onlyQuery}
}

// set reads assignments, with commas between.
func (r *reader) set() Set {
	defer r.expectEnd()
	all := r.assignment()
	for r.accept(",") {
		all = append(all, r.assignment()...)
	}
	return all
}

// assignment reads one of:
//
//	[SESSION | LOCAL] name = value | @@name = value | @name = value
//	NAMES charset [COLLATE collation] | CHARACTER SET charset
//	[SESSION] [TRANSACTION] (ISOLATION LEVEL level | READ ONLY | READ WRITE)
func (r *reader) assignment() []Assignment {
	r.acceptOneOf("session", "local")
	r.accept("transaction")
	switch t := r.peek(); {
	case hasWord(" global persist persist_only password role default ", t.key):
		r.unsupported("SET " + strings.ToUpper(t.key))
		return nil
	case r.accept("read", "only"), r.accept("read", "write"):
		return nil
	case r.accept("isolation", "level"):
		level := r.name()
		if !r.atEnd() && r.peek().key != "," {
			level += "-" + r.name()
		}
		return []Assignment{{name: "transaction_isolation", Value: textLiteral(level)}}
	case r.acceptOneOf("names", "charset"), r.accept("character", "set"):
		charset := r.name()
		if r.accept("collate") {
			r.name()
		}
		return []Assignment{{name: "character_set_client", Value: textLiteral(charset)}}
	case t.kind == userToken:
		return []Assignment{r.value(Assignment{name: r.take().text, isUser: true})}
	case t.kind == systemToken:
		name, isGlobal := withoutScope(t.text)
		if isGlobal {
			r.unsupported("SET GLOBAL")
		}
		r.take()
		return []Assignment{r.value(Assignment{name: name})}
	default:
		name := r.name()
		if r.accept(".") {
			name += "." + r.name()
		}
		return []Assignment{r.value(Assignment{name: strings.ToLower(name)})}
	}
}

// value reads the equals sign and what follows it.
func (r *reader) value(a Assignment) Assignment {
	if !r.acceptOneOf("=", ":=") {
		r.unexpected()
	}
	written := r.untilComma()
	if len(written) == 0 {
		r.unexpected()
		return a
	}
	switch only := written[0]; {
	case len(written) > 1, a.isUser, only.kind != wordToken && only.kind != stringToken && only.kind != numberToken:
		end := token{start: r.peek().start, end: r.peek().start}
		a.Query = r.query(slices.Concat(wordsAt(only.start, "select", "("), written, wordsAt(end.start, ")"), []token{end}))
	case only.key == "null":
		a.Value = operators.NullOf(operators.Text)
	case only.key != "default":
		a.Value = textLiteral(only.text)
	}
	return a
}

// untilComma reads the tokens before the first comma that is outside all parentheses.
func (r *reader) untilComma() []token {
	start := r.rest
	for depth := 0; !r.atEnd() && (depth > 0 || r.peek().key != ","); {
		switch r.take().key {
		case "(":
			depth++
		case ")":
			depth--
			if depth < 0 {
				r.unexpected()
			}
		}
	}
	return start[:len(start)-len(r.rest)]
}

// wordsAt makes keywords and symbols that the client did not write.
func wordsAt(at int, keys ...string) []token {
	all := make([]token, len(keys))
	for i, key := range keys {
		all[i] = token{kind: symbolToken, start: at, end: at, text: key, key: key}
		if inWord(key[0]) {
			all[i].kind = wordToken
		}
	}
	return all
}
