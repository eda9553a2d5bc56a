package listener

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/jdbc/internal/wire"
)

// connection is a session and what the protocol adds to it.
type connection struct {
	*core.Session
	catalog    string
	extensions wire.Extensions
	results    map[string]*result // by cursor id
	failed     []string           // the ids of cursors that ended with an error
}

// reply is an answer before it is encoded.
type reply struct {
	wire.Reply
	rows     wire.Rows
	page     *core.Page // whose rows the reply has, if any
	columnar bool       // the page follows in a frame of its own
	abandon  func()     // is called, if set, when the reply cannot be encoded
}

// invalidRequest is a request that breaks the protocol.
type invalidRequest struct{ error }

func unknown(what, id string) error {
	return invalidRequest{errors.New("there is no " + what + " " + scalar.Quote(id))}
}

// dispatch answers a call. ctx lasts as long as the socket.
func (s *socket) dispatch(ctx context.Context, c *call) error {
	request, err := c.Request(s.extensionsOf)
	extensions := s.extensionsOf(request.ConnectionID)
	var r reply
	switch conn := s.connections[request.ConnectionID]; {
	case err != nil:
		err = invalidRequest{err}
	case c.Type == wire.OpenConnection:
		extensions = wire.ExtensionsOf(request.Properties)
		r, err = s.open(ctx, request, extensions)
	case conn == nil:
		err = unknown("connection", request.ConnectionID)
	default:
		r, err = s.handle(c, conn, request)
		r.ConnectionID = request.ConnectionID
	}
	if r.page != nil {
		defer r.page.Release()
	}
	var frames []byte
	if err == nil {
		frames, err = r.encode(c)
	}
	if err != nil {
		if r.abandon != nil {
			r.abandon()
		}
		frames, err = wire.AppendMessage(nil, c.RequestID, wire.Error, failure(c.Type, err, extensions), nil)
	}
	if err != nil {
		return err
	}
	return s.send(frames)
}

func (r reply) encode(c *call) ([]byte, error) {
	var buffer []byte
	if r.page != nil {
		buffer = r.page.Buffer[:0]
	}
	frames, err := wire.AppendMessage(buffer, c.RequestID, c.Type.Reply(), r.Reply, r.rows)
	if err == nil && r.columnar {
		frames, err = wire.AppendPage(frames, r.page.Batch)
	}
	if errors.Is(err, wire.ErrTooLarge) {
		return nil, core.Errorf(core.StateTooLarge, "a row or a list is too large: %v", err)
	}
	if r.page != nil {
		r.page.Buffer = frames
	}
	return frames, err
}

func (s *socket) handle(c *call, conn *connection, request wire.Request) (reply, error) {
	switch c.Type {
	case wire.ExecuteQuery:
		return s.execute(c, conn, request)
	case wire.Fetch:
		return s.fetch(c.ctx, conn, request)
	case wire.CloseCursor, wire.CancelQuery:
		return s.dropResult(c.Type, conn, request)
	case wire.Describe:
		return conn.describe(c.ctx, request)
	case wire.GetSchemas:
		return conn.schemas(c.ctx, request)
	case wire.GetTables:
		return conn.tables(c.ctx, request)
	case wire.GetColumns:
		return conn.columns(c.ctx, request)
	case wire.GetFunctions:
		return functions(request), nil
	case wire.CloseConnection:
		conn.Close()
		s.locked(func() { delete(s.connections, request.ConnectionID) })
	}
	return reply{}, nil
}

var serverVersion = sync.OnceValue(func() string {
	const module = "github.com/wayang/wayang"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if version, released := strings.CutPrefix(m.Version, "v"); released && m.Path == module {
				return version
			}
		}
	}
	return "0.0.0-devel"
})

func (s *socket) open(ctx context.Context, request wire.Request, extensions wire.Extensions) (reply, error) {
	if len(s.connections) >= maxConnections {
		return reply{}, core.Errorf(core.StateTooMany, "a socket cannot have more than %d connections", maxConnections)
	}
	client := core.Client{
		Protocol: "jdbc", Address: s.conn.RemoteAddr().String(),
		User: cmp.Or(request.Username, request.Properties["user"]),
	}
	if err := s.authenticate(ctx, client, request.Properties["password"]); err != nil {
		s.refused = true
		return reply{}, err
	}
	session, err := s.server.Open(ctx, client)
	if err != nil {
		return reply{}, err
	}
	id := rand.Text()
	conn := &connection{Session: session, catalog: request.Database, extensions: extensions, results: map[string]*result{}}
	s.locked(func() { s.connections[id] = conn })
	s.loggedIn.Store(true)

	properties := map[string]string{}
	if len(extensions) > 0 {
		properties[wire.ExtensionsProperty] = extensions.String()
	}
	if extensions.Has(wire.WithMetadata) {
		properties["wayang.defaultSchema"] = core.DefaultSchema
		properties["wayang.idleTimeoutMillis"] = strconv.FormatInt(s.config.IdleTimeout.Milliseconds(), 10)
	}
	return reply{Reply: wire.Reply{ConnectionID: id, ServerVersion: serverVersion(), Properties: properties}}, nil
}

func (s *socket) authenticate(ctx context.Context, client core.Client, password string) error {
	if s.config.TLS != nil && !s.secure && !s.config.AllowPlain {
		s.config.Logger.Warn("login without TLS refused", "client", client.Address, "user", client.User)
		return core.Errorf(core.StateRefused, "the server requires TLS")
	}
	return s.server.Login(client).Password(ctx, password)
}

// errorCode is a row of the base protocol's table of errors.
type errorCode struct {
	name, state string
	vendorCode  int
}

var (
	invalidCode     = errorCode{"INVALID_REQUEST", core.StateGeneral, 1000}
	executionCode   = errorCode{"QUERY_EXECUTION_ERROR", core.StateGeneral, 1001}
	parseCode       = errorCode{"QUERY_PARSE_ERROR", core.StateBadQuery, 1002}
	unsupportedCode = errorCode{"UNSUPPORTED_OPERATION", core.StateUnsupported, 1003}
	connectionCode  = errorCode{"CONNECTION_ERROR", core.StateRefused, 1004}
	metadataCode    = errorCode{"METADATA_ERROR", core.StateGeneral, 1005}
)

// failure returns the payload of an ERROR. The error comes from the core, or is about the client's own request.
func failure(request wire.Type, err error, extensions wire.Extensions) wire.Reply {
	state := core.StateGeneral
	if public, ok := errors.AsType[*core.Error](err); ok {
		state = public.SQLState
	} else if condition, ok := errors.AsType[*scalar.Condition](err); ok {
		state = condition.SQLState
	}
	code := executionCode
	switch _, invalid := errors.AsType[invalidRequest](err); {
	case invalid:
		code = invalidCode
	case request == wire.OpenConnection, state == core.StateTooMany, state == core.StateShutdown:
		code = connectionCode
	case strings.HasPrefix(string(request), "GET_"):
		code = metadataCode
	case state == core.StateSyntax:
		code = parseCode
	case state == core.StateReadOnly, state == core.StateUnsupported:
		code = unsupportedCode
	}
	r := wire.Reply{ErrorCode: code.name, SQLState: state, VendorCode: code.vendorCode, Message: shortened(err.Error())}
	if !extensions.Has(wire.WithSQLState) && state != code.state {
		r.SQLState, r.Detail = code.state, "(SQLSTATE "+state+")"
	}
	return r
}

// shortened keeps a message that quotes a huge query or value within a frame.
func shortened(message string) string {
	const limit = 8 << 10
	if len(message) <= limit {
		return message
	}
	return strings.ToValidUTF8(message[:limit], "") + "…"
}
