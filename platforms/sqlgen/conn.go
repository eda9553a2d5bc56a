package sqlgen

import (
	"context"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Conn is a connection to an engine, reserved for one job and used by one goroutine at a time. Cancelling a context
// must stop the work on the engine.
type Conn interface {
	// Exec runs a statement that gives no rows.
	Exec(ctx context.Context, statement Statement) error
	// Query runs a statement and emits its rows as values of the columns' types. If there are no columns, the
	// statement has one, which is to be ignored.
	Query(ctx context.Context, statement Statement, columns []operators.Column, emit platforms.Emit) error
	// Load fills a new temporary table, whose name needs no quoting, and lets the planner know its size.
	Load(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error
	// Target describes the table that the open transaction is about to change, or returns nil if it is missing.
	Target(ctx context.Context, target *operators.Target) (*operators.Table, error)
	// Release gives the connection back. Unless it is clean, it may still hold a transaction or temporary tables.
	Release(ctx context.Context, clean bool)
}

// Isolator is a [Conn] that can read the same state of the tables as other connections, in several statements. Without
// it, each statement of a job reads its own state.
type Isolator interface {
	// BeginReads starts a transaction that sees the tables as they are now, and can make temporary tables. It starts
	// one that sees the same on as many of the others as it can, and returns those. COMMIT ends each.
	BeginReads(ctx context.Context, tables []*operators.Table, others []Conn) ([]Conn, error)
	// EndStage readies the transaction for another stage, even after a failed or cancelled statement. Unless keep is
	// set, it may drop the stage's temporary tables. It fails if the connection can no longer see the same state.
	EndStage(ctx context.Context, keep bool) error
	// ReadsBlockWriters reports whether other programs cannot commit while the transaction lasts.
	ReadsBlockWriters(ctx context.Context) bool
	// Overlaps reports whether reading the other tables may read rows of the table, as through a view.
	Overlaps(ctx context.Context, table *operators.Table, others []*operators.Table) (bool, error)
	// Fingerprint returns a text that changes if any of some rows of the table does. The statement is the FROM clause
	// that gives those rows, under the alias t, and perhaps a WHERE clause.
	Fingerprint(ctx context.Context, table *operators.Table, from Statement) (string, error)
}

// Writer is a [Conn] whose engine needs more than standard SQL to change a table, and nothing else.
type Writer interface {
	// BeginWrites starts the transaction of a job's writes. Each of its statements sees all that is committed.
	BeginWrites(ctx context.Context, targets []*operators.Target) error
	// Lock keeps other transactions from writing a table until this one ends.
	Lock(ctx context.Context, table *operators.Table) error
	// Inspect fills in the rules of a change to an existing table, or refuses the change. It changes no table.
	Inspect(ctx context.Context, change *Change) error
	// Apply runs the steps in order, and fails if the engine carries one over to a table that it does not name. It
	// also makes the checks that would otherwise wait for the commit. [Change.Failed] says whose an error is.
	Apply(ctx context.Context, steps []Step) error
}

// Creator is a [Writer] on which several transactions may be creating tables at once, so that a job can load its rows
// straight into a new table, and hold up nobody else meanwhile.
type Creator interface {
	// ClaimName keeps other jobs from creating the target until the transaction ends. If another has the name, it
	// waits, or else returns false.
	ClaimName(ctx context.Context, target *operators.Target, wait bool) (bool, error)
	// Fill is [Conn.Load] for a table that the transaction has created. The name is quoted.
	Fill(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error
}

// Definer is a [Writer] whose engine commits the open transaction when a table is created or altered. A session does
// both before the transaction of its writes, and a new table stays hidden until that has committed.
type Definer interface {
	// Claim keeps other jobs from writing the targets until Publish or Discard.
	Claim(ctx context.Context, targets []*operators.Target) error
	// CreateHidden makes a table that only this connection's Target finds. The key holds positions among the columns.
	CreateHidden(ctx context.Context, target *operators.Target, columns []operators.Column, key []int) error
	// CreateShared makes a table that everyone finds at once, unless another job has made it meanwhile.
	CreateShared(ctx context.Context, target *operators.Target, columns []operators.Column, key []int) error
	// Fill is [Conn.Load] for a hidden table. The name is quoted.
	Fill(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error
	// Publish gives the hidden tables their names, all at once.
	Publish(ctx context.Context) error
	// Discard drops the hidden tables.
	Discard(ctx context.Context) error
}

// Stager is a [Conn] whose temporary tables can do less than the standard's. A statement can name each only once, so a
// session makes copies. And a statement that fills one does not read the snapshot, so a session that has a snapshot
// fetches the rows and loads them. Its profile must allow no copies of a shared node.
type Stager interface {
	// CreateTemporary makes an empty temporary table, whose name needs no quoting.
	CreateTemporary(ctx context.Context, table string, columns []operators.Column) error
}

// TypeDeclarer is a [Conn] whose engine has types that its users define, or that differ between its servers.
type TypeDeclarer interface {
	// DeclareType takes the place of [Dialect.Declare] for a table that the open transaction is about to create. It
	// creates the type if it is missing.
	DeclareType(ctx context.Context, target *operators.Target, t operators.Type) (string, error)
}

// Splitter is a [Conn] that has a faster way than one statement to compute some stages.
type Splitter interface {
	// Split emits the stage's rows, or else returns false without having emitted any.
	Split(ctx context.Context, stage *platforms.Stage, emit platforms.Emit) (bool, error)
}

// Carrier is a [Conn] on which temporary tables may be forbidden.
type Carrier interface {
	// MustCarry reports whether they are.
	MustCarry() bool
	// Carry turns rows into parameters, reserving their memory from the budget.
	Carry(context.Context, []operators.Column, platforms.Reader, *platforms.Budget) (*Carried, error)
}

// Carried is rows that travel inside each statement that reads them.
type Carried struct {
	Params []*operators.Literal         // their values are for the connection alone to read
	Query  func(params []string) string // the query that gives the rows, given the SQL for each parameter
}
