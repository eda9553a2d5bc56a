// Package syntax turns SQL text into a syntax tree. It follows PostgreSQL's grammar for queries, and knows nothing of
// tables, columns or functions.
//
// The lexer splits the text into tokens. The parser is recursive descent: each production is one method, whose comment
// gives its grammar. In those comments [x] is optional, {x} repeats, and x,… is a list with commas between. Operators
// are parsed by precedence climbing, from the table in operators.go.
//
// The parser never backtracks, so its time is linear in the text. It keeps its first error and then sees only the end
// of the text, so every loop stops and no production needs to check for errors. [MaxNesting] and [MaxDepth] bound the
// recursion, both here and in whatever walks the tree.
//
// To add a clause, add a field to its node in tree.go, and read it in that node's production. If the clause can
// follow an alias and its first word is not reserved, add it to clauseStarts in keywords.go.
package syntax
