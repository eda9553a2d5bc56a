package postgres

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang/jdbc/internal/core"
)

const (
	databaseName = "wayang"
	alpnName     = "postgresql"
	scramName    = "SCRAM-SHA-256"
	// extensionPrefix starts the names of the start-up parameters that ask for extensions of the protocol.
	extensionPrefix = "_pq_."
)

// negotiate agrees on encryption, and returns the client's start-up parameters. It returns none after a request to
// cancel, which has no answer.
func (c *connection) negotiate() (map[string]string, error) {
	first, err := c.peek(1)
	if err != nil {
		return nil, err
	}
	if first[0] == core.TLSHandshake {
		if err := c.startTLS(true); err != nil {
			return nil, err
		}
	}
	const mostMessages = 3 // a request for each kind of encryption, and the start-up
	for range mostMessages {
		message, isNewer, err := c.receiveStartup()
		if err != nil {
			return nil, err
		}
		switch m := message.(type) {
		case *pgproto3.StartupMessage:
			c.declineExtensions(m.Parameters, isNewer)
			return m.Parameters, nil
		case *pgproto3.CancelRequest:
			c.cancelOther(m)
			return nil, nil
		case *pgproto3.SSLRequest:
			err = c.answerTLSRequest()
		default: // a request for GSSAPI's encryption
			err = c.write([]byte{'N'})
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, core.Errorf(stateProtocol, "the client asked for encryption too often")
}

// receiveStartup reads a message that has no type. It reads any later minor version of the protocol as 3.0.
func (c *connection) receiveStartup() (message pgproto3.FrontendMessage, isNewer bool, err error) {
	const lengthAndVersion, majorVersion = 8, 3
	header, err := c.peek(lengthAndVersion)
	if err != nil {
		return nil, false, err
	}
	length, version := network.Uint32(header), header[4:]
	if network.Uint16(version) == majorVersion {
		isNewer = network.Uint32(version) != pgproto3.ProtocolVersion30
		network.PutUint32(version, pgproto3.ProtocolVersion30)
	}
	bytes := max(min(length, maxLoginMessage), lengthAndVersion)
	message, err = c.decode(int(bytes), c.decoder.ReceiveStartupMessage)
	return message, isNewer, err
}

func (c *connection) declineExtensions(parameters map[string]string, isNewer bool) {
	var extensions []string
	for name := range parameters {
		if strings.HasPrefix(name, extensionPrefix) {
			extensions = append(extensions, name)
			delete(parameters, name)
		}
	}
	if isNewer || len(extensions) > 0 {
		c.send(&pgproto3.NegotiateProtocolVersion{
			NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions,
		})
	}
}

func (c *connection) isSecure() bool {
	_, secure := c.conn.(*tls.Conn)
	return secure
}

func (c *connection) answerTLSRequest() error {
	if c.config.TLS == nil || c.isSecure() {
		return c.write([]byte{'N'})
	}
	// Anyone on the way could have added bytes that were sent before the handshake.
	if c.in.Buffered() > 0 {
		return core.Errorf(stateProtocol, "unencrypted data follows the request for TLS")
	}
	if err := c.write([]byte{'S'}); err != nil {
		return err
	}
	return c.startTLS(false)
}

// startTLS encrypts the connection. A client that starts directly must name this protocol in its handshake, so that a
// connection meant for another service cannot be sent here.
func (c *connection) startTLS(isDirect bool) error {
	if c.config.TLS == nil {
		return core.Errorf(stateProtocol, "this server has no TLS")
	}
	config := c.config.TLS.Clone()
	config.NextProtos = []string{alpnName}
	conn := tls.Server(core.Peeked{Conn: c.conn, Buffered: c.in}, config)
	c.use(conn)
	_ = conn.SetDeadline(time.Now().Add(c.config.StallTimeout()))
	if err := conn.HandshakeContext(c.ctx); err != nil {
		return err
	}
	if isDirect && conn.ConnectionState().NegotiatedProtocol != alpnName {
		return core.Errorf(stateProtocol, "a direct TLS connection must ask for the protocol %q", alpnName)
	}
	return nil
}

// cancelOther stops the statement that another connection is running.
func (c *connection) cancelOther(request *pgproto3.CancelRequest) {
	found, _ := c.loggedIn.Load(request.ProcessID)
	other, ok := found.(*connection)
	if !ok || subtle.ConstantTimeCompare(other.secret, request.SecretKey) != 1 {
		return
	}
	other.cancelStatement()
}

// logIn checks who the client is.
func (c *connection) logIn(startup map[string]string) error {
	c.client.User = startup["user"]
	if c.client.User == "" {
		return core.Errorf(stateBadAuthorization, "the client gave no user name")
	}
	if c.config.TLS != nil && !c.isSecure() && !c.config.AllowPlain {
		return core.Errorf(stateBadAuthorization, "this server requires TLS")
	}
	var err error
	switch login := c.server.Login(c.client); {
	case !login.NeedsProof():
	case login.HasSCRAM():
		err = c.proveBySCRAM(login)
	default:
		err = c.proveByPassword(login)
	}
	if failure, ok := errors.AsType[*core.Error](err); ok && failure.SQLState == core.StateBadLogin {
		return core.Errorf(stateBadPassword, "%v", err)
	}
	return err
}

// ask sends a step of the login, and returns the client's answer.
func ask[Answer pgproto3.FrontendMessage](c *connection, question pgproto3.BackendMessage, kind uint32) (Answer, error) {
	var none Answer
	c.send(question)
	if err := cmp.Or(c.flush(), c.decoder.SetAuthType(kind)); err != nil {
		return none, err
	}
	message, err := c.receive(maxLoginMessage)
	if err != nil {
		return none, err
	}
	if _, gaveUp := message.(*pgproto3.Terminate); gaveUp {
		return none, io.EOF
	}
	answer, ok := message.(Answer)
	if !ok {
		return none, core.Errorf(stateProtocol, "the client has not logged in")
	}
	return answer, nil
}

func (c *connection) proveByPassword(login *core.Login) error {
	question := &pgproto3.AuthenticationCleartextPassword{}
	answer, err := ask[*pgproto3.PasswordMessage](c, question, pgproto3.AuthTypeCleartextPassword)
	if err != nil {
		return err
	}
	return login.Password(c.ctx, answer.Password)
}

func (c *connection) proveBySCRAM(login *core.Login) error {
	offer := &pgproto3.AuthenticationSASL{AuthMechanisms: []string{scramName}}
	first, err := ask[*pgproto3.SASLInitialResponse](c, offer, pgproto3.AuthTypeSASL)
	if err != nil {
		return err
	}
	if first.AuthMechanism != scramName {
		return login.Refuse(c.ctx)
	}
	reply, err := login.SCRAMFirst(c.ctx, first.Data)
	if err != nil {
		return err
	}
	challenge := &pgproto3.AuthenticationSASLContinue{Data: reply}
	proof, err := ask[*pgproto3.SASLResponse](c, challenge, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return err
	}
	reply, err = login.SCRAMFinal(c.ctx, proof.Data)
	if err != nil {
		return err
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: reply})
	return nil
}

// start gives a session the settings that its client asks for, and tells the client that it is ready.
func (c *connection) start(startup map[string]string) error {
	c.send(&pgproto3.AuthenticationOk{})
	if database := cmp.Or(startup["database"], databaseName); database != databaseName {
		return core.Errorf(stateUnknownDatabase, "database %q does not exist; the one database is %q", database, databaseName)
	}
	asked, err := settingsIn(startup["options"])
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(startup)) {
		if name != "user" && name != "database" && name != "options" {
			asked = append(asked, [2]string{name, startup[name]})
		}
	}
	s, err := newSettings(c.client.User, c.server.TimeZone(), asked)
	if err != nil {
		return err
	}
	s.initial["max_connections"], s.initial["ssl"] = strconv.Itoa(c.config.MaxConnections), "off"
	if c.config.TLS != nil {
		s.initial["ssl"] = "on"
	}
	c.configure(s)
	c.transaction.before = s
	c.reportSettings()

	const secretBytes = 4
	c.secret = make([]byte, secretBytes)
	rand.Read(c.secret)
	c.send(&pgproto3.BackendKeyData{ProcessID: c.id, SecretKey: c.secret})
	c.loggedIn.Store(c.id, c)
	_ = c.ready() // a failure ends the loop of messages
	return nil
}

// settingsIn returns the names and values in the start-up parameter options, such as -c a=1 --b=2.
func settingsIn(options string) (asked [][2]string, err error) {
	for words := splitOptions(options); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, core.Errorf(core.StateSyntax, "cannot read the option %q; write -c name=value", word)
		}
		asked = append(asked, [2]string{strings.ReplaceAll(name[2:], "-", "_"), value})
	}
	return asked, nil
}

// splitOptions splits a text at its spaces. A backslash makes the next character a part of a word.
func splitOptions(options string) (words []string) {
	var word []byte
	for i := 0; i <= len(options); i++ {
		if i == len(options) || options[i] <= ' ' {
			if len(word) > 0 {
				words = append(words, string(word))
			}
			word = word[:0]
			continue
		}
		if options[i] == '\\' && i+1 < len(options) {
			i++
		}
		word = append(word, options[i])
	}
	return words
}
