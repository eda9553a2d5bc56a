package mysql

import (
	"slices"
	"strings"
)

// Show is a SHOW or DESCRIBE statement. The server makes its rows, and [Show.Query] filters them.
type Show struct {
	// What is the words that say what to list, in lower case and without synonyms, such as "create table".
	What         string
	Full, Global bool
	// Database and Table are empty unless the statement names them.
	Database, Table string

	reader  reader // at the clause that filters the rows
	pattern []token
}

// showSubjects has the subjects of two words, and those that have another name.
var showSubjects = map[string]string{
	"schemas": "databases", "fields": "columns", "indexes": "index", "keys": "index", "charset": "character set",
	"character set": "character set", "table status": "table status", "storage engines": "engines",
	"procedure status": "routines", "function status": "routines",
	"create table": "create table", "create view": "create view",
	"create database": "create database", "create schema": "create database",
}

// show reads:
//
//	[EXTENDED] [FULL] [SESSION | GLOBAL] subject [[FROM | IN] table] [(FROM | IN) database] filter
func (r *reader) show() *Show {
	r.accept("extended")
	s := &Show{Full: r.accept("full"), Global: r.accept("global")}
	r.acceptOneOf("session", "local")
	s.What = strings.ToLower(r.name())
	if two := s.What + " " + r.peek().key; showSubjects[two] != "" {
		s.What = two
		r.take()
	}
	s.What = withSynonym(showSubjects, s.What)
	switch s.What {
	case "columns", "index":
		if !r.acceptOneOf("from", "in") {
			r.unexpected()
		}
		r.tableName(s)
	case "create table", "create view":
		r.tableName(s)
	case "create database":
		r.accept("if", "not", "exists")
		s.Database = r.name()
	}
	if r.acceptOneOf("from", "in") {
		s.Database = r.name()
	}
	if r.accept("like") {
		s.pattern = []token{r.take()}
		r.expectEnd()
	}
	s.reader = *r
	return s
}

// describe reads:
//
//	table [column | 'pattern']
func (r *reader) describe() *Show {
	s := &Show{What: "columns"}
	r.tableName(s)
	if !r.atEnd() {
		at := r.peek()
		s.pattern = []token{{kind: stringToken, start: at.start, end: at.end, text: r.name()}}
	}
	r.expectEnd()
	s.reader = *r
	return s
}

func (r *reader) tableName(s *Show) {
	s.Table = r.name()
	if r.accept(".") {
		s.Database, s.Table = s.Table, r.name()
	}
}

// Query returns the query that filters the statement's rows, given the table that has them and its first column.
func (s *Show) Query(schema, table, firstColumn string) (*Query, error) {
	r := s.reader
	if !r.atEnd() && r.peek().key != "where" && r.peek().key != "limit" {
		return nil, unexpected(r.src, r.peek())
	}
	name := func(text string) []token { return []token{{kind: nameToken, text: text}} }
	all := slices.Concat(wordsAt(0, "select", "*", "from"), name(schema), wordsAt(0, "."), name(table))
	if s.pattern != nil { // which ignores letter case, as names do
		lowered := func(arg []token) []token { return slices.Concat(wordsAt(0, "lower", "("), arg, wordsAt(0, ")")) }
		all = slices.Concat(all, wordsAt(0, "where"), lowered(name(firstColumn)), wordsAt(0, "like"), lowered(s.pattern))
	}
	return lowerQuery(r.src, append(all, r.rest...), r.mode, r.session)
}
