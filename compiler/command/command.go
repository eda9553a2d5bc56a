// Package command holds the statements of a session with PostgreSQL: queries, and the commands for transactions,
// settings, cursors, prepared statements and COPY. sql.ParseCommands reads them, and a server carries them out.
//
// Names are in lower case unless they were quoted.
package command

import (
	"math"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/operators"
)

// Command is one statement.
type Command interface{ isCommand() }

// Query is a query or an EXPLAIN, whose syntax has been checked.
type Query struct {
	Source     compiler.Source
	Explain    bool
	IsRow      bool // it is only a select list
	Parameters int  // the highest position that it uses
}

// Begin starts a transaction. Its modes are the values of settings such as transaction_isolation.
type Begin struct {
	Modes   []Setting
	IsStart bool // it is spelled START TRANSACTION
}

// End is COMMIT or ROLLBACK.
type End struct {
	Commit bool
	Chain  bool // another transaction starts at once
}

// Savepoint marks a point in a transaction.
type Savepoint struct{ Name string }

// Release forgets a savepoint, and those after it.
type Release struct{ Name string }

// RollbackTo returns to a savepoint.
type RollbackTo struct{ Name string }

// Setting is a name and the list of its values. With no values, it takes its default.
type Setting struct {
	Name   string
	Values []string
}

// Set changes settings. SET TRANSACTION and the like name the settings that they stand for.
type Set struct {
	Settings []Setting
	Local    bool // until the transaction ends
}

// SetConstraints says when all constraints are checked.
type SetConstraints struct{}

// Reset gives a setting its default, or every setting if Name is empty.
type Reset struct{ Name string }

// Show gives a setting, or every setting if Name is empty.
type Show struct{ Name string }

// Declare opens a cursor that moves only forward.
type Declare struct {
	Name         string
	Binary, Hold bool
	Query        Query
}

// All is the Count of FETCH ALL.
const All = math.MaxInt64

// Fetch is FETCH or MOVE.
type Fetch struct {
	Name   string
	Move   bool // the rows are not sent
	Origin Origin
	Count  int64 // negative for a step backward
}

// Origin says what the Count of a [Fetch] counts.
type Origin uint8

// The origins.
const (
	Forward  Origin = iota // the rows to fetch
	Relative               // the distance to the one row to fetch
	Absolute               // the position of the one row to fetch
)

// Close closes a cursor, or every cursor if Name is empty.
type Close struct{ Name string }

// Prepare names a query. Types are those of its first parameters.
type Prepare struct {
	Name  string
	Types []operators.Type
	Query Query
}

// Execute runs a prepared query.
type Execute struct {
	Name      string
	Arguments *Query // whose one row holds them; nil if there are none
}

// Deallocate forgets a prepared query, or all of them if Name is empty.
type Deallocate struct{ Name string }

// Discard drops a part of the session's state: ALL, PLANS, SEQUENCES or TEMP.
type Discard struct{ What string }

// Unlisten stops notifications.
type Unlisten struct{}

// Copy sends a query's rows to the client. An option without values is a switch that is on.
type Copy struct {
	Query   Query
	Options []Setting
}

func (Query) isCommand()          {}
func (Begin) isCommand()          {}
func (End) isCommand()            {}
func (Savepoint) isCommand()      {}
func (Release) isCommand()        {}
func (RollbackTo) isCommand()     {}
func (Set) isCommand()            {}
func (SetConstraints) isCommand() {}
func (Reset) isCommand()          {}
func (Show) isCommand()           {}
func (Declare) isCommand()        {}
func (Fetch) isCommand()          {}
func (Close) isCommand()          {}
func (Prepare) isCommand()        {}
func (Execute) isCommand()        {}
func (Deallocate) isCommand()     {}
func (Discard) isCommand()        {}
func (Unlisten) isCommand()       {}
func (Copy) isCommand()           {}
