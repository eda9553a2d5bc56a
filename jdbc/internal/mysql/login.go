package mysql

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"time"

	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// The capabilities that matter here.
const (
	withDatabase   = 1 << 3
	protocol41     = 1 << 9
	withTLS        = 1 << 11
	withPlugin     = 1 << 19
	withAttributes = 1 << 20
	countedSecret  = 1 << 21
	endsWithOK     = 1 << 24

	longPassword, longFlags, transactions, secureLogin, multipleResults = 1, 1 << 2, 1 << 13, 1 << 15, 1 << 17

	capabilities = withDatabase | protocol41 | withPlugin | withAttributes | countedSecret | endsWithOK |
		longPassword | longFlags | transactions | secureLogin | multipleResults
)

const passwordKeyBits = 2048

const (
	nativePlugin = "mysql_native_password"
	sha2Plugin   = "caching_sha2_password"
)

// login is what a client says first.
type login struct {
	user, database, plugin string
	secret                 []byte
	flags                  uint64
}

// logIn greets the client and checks who it is. It returns the database that the client asked for.
func (c *connection) logIn(ctx context.Context) (database string, err error) {
	challenge := []byte(rand.Text()[:20])
	c.write(c.greeting(challenge))
	reply, err := c.exchange()
	if err != nil {
		return "", err
	}
	if (&cursor{rest: reply}).number(4)&withTLS != 0 && c.config.TLS != nil {
		c.conn, c.secure = tls.Server(c.conn, c.config.TLS), true
		reply, err = c.exchange()
		if err != nil {
			return "", err
		}
	}
	given, err := parseLogin(reply)
	if err != nil {
		return "", err
	}
	if c.config.TLS != nil && !c.secure && !c.config.AllowPlain {
		return "", core.Errorf(core.StateRefused, "this server requires TLS")
	}
	c.client.User, c.endsWithOK = given.user, given.flags&endsWithOK != 0
	return given.database, c.authenticate(ctx, given, challenge)
}

func (c *connection) greeting(challenge []byte) []byte {
	const protocolVersion = 10
	offered := uint32(capabilities)
	if c.config.TLS != nil {
		offered |= withTLS
	}
	message := append(append([]byte{protocolVersion}, mysql.Version...), 0)
	message = append(append(order.AppendUint32(message, c.id), challenge[:8]...), 0)
	message = append(order.AppendUint16(message, uint16(offered)), utf8Collation)
	message = order.AppendUint16(order.AppendUint16(message, c.status()), uint16(offered>>16))
	reserved := make([]byte, 10)
	message = slices.Concat(message, []byte{byte(len(challenge) + 1)}, reserved, challenge[8:])
	return append(message, "\x00"+sha2Plugin+"\x00"...)
}

// exchange sends what is buffered, and reads the client's answer.
func (c *connection) exchange() ([]byte, error) {
	if err := c.out.Flush(); err != nil {
		return nil, err
	}
	_ = c.conn.SetDeadline(time.Now().Add(c.config.StallTimeout()))
	answer, err := c.read(maxLoginPayload)
	c.sequence = answer.sequence + 1
	return answer.payload, err
}

func parseLogin(message []byte) (given login, err error) {
	const maxPacketCharsetAndFiller = 28
	fields := &cursor{rest: message}
	flags := fields.number(4)
	given.flags = flags
	if flags&protocol41 == 0 {
		return given, errMalformed
	}
	fields.bytes(maxPacketCharsetAndFiller)
	given.user = fields.terminated()
	if flags&countedSecret != 0 {
		given.secret = fields.counted()
	} else {
		given.secret = fields.bytes(fields.number(1))
	}
	if flags&withDatabase != 0 {
		given.database = fields.terminated()
	}
	given.plugin = nativePlugin
	if flags&withPlugin != 0 {
		given.plugin = fields.terminated()
	}
	return given, fields.err("login")
}

func (c *connection) authenticate(ctx context.Context, given login, challenge []byte) (err error) {
	proof := c.server.Login(c.client)
	if !proof.NeedsProof() {
		return nil
	}
	plugin := sha2Plugin
	if proof.HasNative() {
		plugin = nativePlugin
	}
	if given.plugin != plugin {
		const switchPlugin = "\xfe"
		c.write(slices.Concat([]byte(switchPlugin+plugin+"\x00"), challenge, []byte{0}))
		given.secret, err = c.exchange()
		if err != nil {
			return err
		}
	}
	if plugin == nativePlugin {
		return proof.Native(ctx, challenge, given.secret)
	}
	if len(given.secret) <= 1 {
		return proof.Refuse(ctx)
	}
	password, err := c.askPassword(ctx, proof, challenge)
	if err != nil {
		return err
	}
	return proof.Password(ctx, string(bytes.TrimSuffix(password, []byte{0})))
}

// askPassword is caching_sha2_password's full exchange. Its quick one would need an unsalted hash to be kept.
func (c *connection) askPassword(ctx context.Context, proof *core.Login, challenge []byte) ([]byte, error) {
	const moreData, wantsKey, sendPassword = 1, 2, 4
	c.write([]byte{moreData, sendPassword})
	answer, err := c.exchange()
	// Over TLS the password comes as it is. MariaDB's client sends it so on loopback too.
	if err != nil || c.secure || len(answer) != passwordKeyBits/8 && bytes.HasSuffix(answer, []byte{0}) {
		return answer, err
	}
	key, err := c.passwordKey()
	if err != nil {
		return nil, err
	}
	if bytes.Equal(answer, []byte{wantsKey}) {
		public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
		if err != nil {
			return nil, err
		}
		c.write(append([]byte{moreData}, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})...))
		answer, err = c.exchange()
		if err != nil {
			return nil, err
		}
	}
	password, err := rsa.DecryptOAEP(sha1.New(), nil, key, answer, nil)
	if err != nil {
		return nil, proof.Refuse(ctx)
	}
	for i := range password {
		password[i] ^= challenge[i%len(challenge)]
	}
	return password, nil
}
