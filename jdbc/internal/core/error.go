package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// The SQLSTATEs, besides those of a [scalar.Condition] and those that a database raised.
const (
	StateBadParameters = "07001"
	StateDisconnected  = "08003"
	StateRefused       = "08004"
	StateUnsupported   = "0A000"
	StateBadSetting    = "22023"
	StateClosedCursor  = "24000"
	StateReadOnly      = "25006"
	StateBadLogin      = "28000"
	StateBadQuery      = "42000"
	StateSyntax        = "42601"
	StateUnknownColumn = "42703"
	StateUnknownTable  = "42P01"
	StateMemory        = "53200"
	StateTooMany       = "53300"
	StateSpoolFull     = "53400"
	StateTooLarge      = "54000"
	StateCancelled     = "57014"
	StateShutdown      = "57P01"
	StateGeneral       = "HY000"
	StateTimeout       = "HYT00"
)

// Error is a failure as a client may see it.
type Error struct {
	SQLState, Message string
	// Position is the place that Message starts with, if there is one.
	Position compiler.Position
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error whose message is safe to show.
func Errorf(state, format string, args ...any) *Error {
	return &Error{SQLState: state, Message: fmt.Sprintf(format, args...)}
}

// Causes with which to end the context of a call.
var (
	ErrCancelled    = Errorf(StateCancelled, "the query was cancelled")
	ErrDisconnected = Errorf(StateDisconnected, "the connection is closed")
)

var (
	errClosed  = Errorf(StateClosedCursor, "the result is closed")
	errEvicted = Errorf(StateSpoolFull, "the result was closed because it was not being read, its rows did not fit "+
		"the server's spool, and other queries were waiting; read it sooner, or raise --max-spool")
	errShutdown = Errorf(StateShutdown, "the server is shutting down")
)

var sentinelStates = []struct {
	cause error
	state string
}{
	{sql.ErrNotQuery, StateReadOnly},
	{sql.ErrSyntax, StateSyntax},
	{sql.ErrUnsupported, StateUnsupported},
	{sql.ErrUnknownColumn, StateUnknownColumn},
	{sql.ErrAmbiguousColumn, "42702"},
	{sql.ErrUngroupedColumn, "42803"},
	{sql.ErrUnknownFunction, "42883"},
	{wayang.ErrUnknownTable, StateUnknownTable},
	{platforms.ErrMemory, StateMemory},
	{context.DeadlineExceeded, StateTimeout},
	{context.Canceled, StateCancelled},
}

func stateOf(err error) string {
	if own, ok := errors.AsType[*Error](err); ok {
		return own.SQLState
	}
	for _, sentinel := range sentinelStates {
		if errors.Is(err, sentinel.cause) {
			return sentinel.state
		}
	}
	if condition, ok := errors.AsType[*scalar.Condition](err); ok {
		return condition.SQLState
	}
	// Of a database's states, only those about the data and the query are true of the client's query too. One about
	// its connection would make a pool drop the connection to this server.
	var raised interface{ SQLState() string }
	if errors.As(err, &raised) {
		if state := raised.SQLState(); len(state) == 5 && slices.Contains([]string{"21", "22", "42", "54"}, state[:2]) {
			return state
		}
		return StateGeneral
	}
	if _, placed := errors.AsType[*wayang.Error](err); placed {
		return StateBadQuery
	}
	return StateGeneral
}

// Public returns what the client may know of an error that a listener has met itself, or nil for nil.
func (s *Session) Public(err error) error { return s.server.public(s.ctx, err) }

// public returns what a client may know of an error that was met under ctx.
func (s *Server) public(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	state, message := stateOf(err), s.withoutFolders(redact.Text(err.Error()))
	patterns := privateParts()
	if strings.HasPrefix(state, "22") { // a path in such an error is a value, which the client may read anyway
		patterns = patterns[:1]
	}
	for _, pattern := range patterns {
		message = pattern.ReplaceAllString(message, "$1$2")
	}
	failure := &Error{SQLState: state, Message: message}
	if placed, ok := errors.AsType[*compiler.Error](err); ok {
		failure.Position = placed.Position
	}
	return failure
}

// privateParts match what an error may say about the server beyond its data folders. Their groups are kept.
var privateParts = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// The folders of a place in a file.
		regexp.MustCompile(`(^|: )[^:"\n]*/([^/:\n]+\.\w+:\d+)`),
		// The folders of a path or URL.
		regexp.MustCompile("(^|[\\s(=`'\"]|\\w:)(?:\\.{0,2}|\\w+:/)/(?:[^\\s/\"'`]+/)+"),
		// A database's account.
		regexp.MustCompile("( to )`user=[^`]*`(:)| for user \"[^\"]*\""),
	}
})

// withoutFolders leaves of each data file's path only the part within its folder.
func (s *Server) withoutFolders(text string) string {
	var folders []string
	for _, folder := range s.wayang.Folders() {
		folder, _, _ = strings.Cut(folder, "?")
		folders = append(folders, strings.TrimRight(folder, "/"), path.Clean(folder))
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, folder := range slices.Compact(folders) {
		if strings.Trim(folder, "./") == "" || !strings.Contains(text, folder) {
			continue
		}
		start := `(^|[\s"'(])` + regexp.QuoteMeta(strings.ToValidUTF8(folder, "\uFFFD"))
		text = regexp.MustCompile(start+`/+`).ReplaceAllString(text, "$1")
		if strings.Contains(folder, "/") { // a lone word may as well be a table's name
			text = regexp.MustCompile(start+`($|[\s"':;,)])`).ReplaceAllString(text, "${1}the data folder$2")
		}
	}
	return text
}

func (s *Server) planWithoutPaths(lines *vector.Batch) *vector.Batch {
	public := NewBatch([]wayang.Field{{Type: operators.Text}})
	for i := range lines.Len {
		public.AppendRow([]any{s.withoutFolders(redact.Text(lines.Columns[0].Text(i)))})
	}
	return public
}
