// Package mysql compiles MySQL's SQL, with MySQL's meaning under a binary collation.
//
//	text ▶ scan ▶ respell ▶ go-mysql-server's parser ▶ lower ▶ the binder of package sql ▶ the logical graph
//
// The scanner splits the text by MySQL's lexical rules, under the session's sql_mode. The parser of go-mysql-server
// knows MySQL's grammar, but it keeps no positions and reads some tokens by other rules. So it gets the tokens
// respelled, with each name, literal and call replaced by its number. Its tree is lowered to the binder's. Names,
// joins, grouping and windows mean the same in both dialects, and the binder does those. Every operator and function
// becomes a foreign node, which the binder hands back to this package once it can give the operands' types.
//
// A rule then converts the operands as MySQL does (convert.go), and builds the result from the graph's own operators,
// so that every platform can run it. Only what no operator gives is a Go function, from package kernel. Whatever has no
// rule is refused.
//
// To add a function, add a row to a table of definitions in a functions_*.go file, and a statement to
// jdbc/internal/mysql/testdata/statements.sql, which the tests run on a real MySQL too.
package mysql
