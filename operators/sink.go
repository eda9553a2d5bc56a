package operators

// Output hands rows to whoever runs the job. It is a root of the graph, and runs on no platform.
type Output struct {
	Meta
	Input Node
	Cols  []Column // the input's columns to deliver, in order, under the names to show; one may be repeated
	// Handle says who receives the rows. It is a platforms.Sink by the time the job runs.
	Handle any
}

// Write stores rows. It is a root of the graph, and runs on its target's platform.
type Write struct {
	Meta
	Input  Node
	Cols   []Column // as for [Output]
	Target *Target
}

// Target is a table or file to write.
type Target struct {
	Platform string
	Schema   string
	Name     string // for files, the path, free of credentials
	Mode     WriteMode
	Key      []string // the columns that identify a row, for Upsert and History
	Handle   any      // for the go platform, a platforms.Sink

	// Newest names the column that orders the versions of a key, for Upsert and History. A job carries it out in its
	// plan, so no platform has to.
	Newest string
	// CommitsLast puts the commit after those of the job's other targets.
	CommitsLast bool
	// Turn orders a job's appends to one table. The job sets it.
	Turn int

	// A job sets the other fields only for a platform that is a platforms.Merger.

	// DeleteMarker names a BOOLEAN column of an upsert's rows, which is not stored. Where it is true, the row with
	// that key is deleted.
	DeleteMarker string
	// AddsColumns lets the write add the columns that the table lacks.
	AddsColumns bool
	// State has the changes to make, in the write's own transaction, to the state that is kept with the table.
	State []StateChange
}

// StateChange sets one entry of the state that is kept with a target. It fails the write unless the entry is still
// Old. The empty text stands for no entry.
type StateChange struct{ Key, Old, New string }

// WriteMode says what happens to the rows that a table already has. Each mode creates a table that is missing.
type WriteMode uint8

// The write modes.
const (
	Create  WriteMode = iota // an existing table is an error
	Append                   // rows are added
	Upsert                   // rows replace those with the same key
	Replace                  // rows replace all others; indexes, grants and dependent views stay
	History                  // rows are new versions of their keys; a job turns this mode into an upsert
)

// String returns the mode's name in a pipeline.
func (m WriteMode) String() string {
	return [...]string{"create", "append", "upsert", "replace", "history"}[m]
}

// HasKey reports whether the mode matches rows by a key.
func (m WriteMode) HasKey() bool { return m == Upsert || m == History }

// Inputs implements [Node].
func (n *Output) Inputs() []Node { return []Node{n.Input} }

// Columns returns nothing: no node reads an output.
func (*Output) Columns() []Column { return nil }

func (n *Output) rebuild(in []Node, m Meta) Node { return &Output{m, in[0], n.Cols, n.Handle} }

func (*Output) expressions() []Expr { return nil }

func (n *Output) withExpressions([]Expr) Node { return n }

func (n *Output) namedColumns() []Column { return n.Cols }

func (n *Output) describe(p *printer) string { return "Output " + p.columns(n.Cols) }

func (*Output) behavior() Behavior {
	return Behavior{LosesOrder, seesOrder, unrepeatable, mayFail, sideEffects}
}

func (*Output) notNull(*Analysis) ColumnMask { return nil }

func (*Output) dependencies(*Analysis) dependencies { return dependencies{} }

// Inputs implements [Node].
func (n *Write) Inputs() []Node { return []Node{n.Input} }

// Columns returns nothing: no node reads a write.
func (*Write) Columns() []Column { return nil }

func (n *Write) rebuild(in []Node, m Meta) Node { return &Write{m, in[0], n.Cols, n.Target} }

func (*Write) expressions() []Expr { return nil }

func (n *Write) withExpressions([]Expr) Node { return n }

func (n *Write) namedColumns() []Column { return n.Cols }

func (n *Write) describe(p *printer) string {
	return "Write " + n.Target.String() + " " + p.columns(n.Cols)
}

func (*Write) behavior() Behavior {
	return Behavior{LosesOrder, seesOrder, unrepeatable, mayFail, sideEffects}
}

func (*Write) notNull(*Analysis) ColumnMask { return nil }

func (*Write) dependencies(*Analysis) dependencies { return dependencies{} }
