package core

import (
	"io"
	"net"
)

// TLSHandshake is the first byte of a client that starts with TLS. No first message in the clear is so long that its
// length begins with that byte.
const TLSHandshake = 0x16

// Peeked is a socket whose first bytes are in a buffer, because a listener has looked for [TLSHandshake].
type Peeked struct {
	net.Conn
	Buffered io.Reader
}

func (p Peeked) Read(into []byte) (int, error) { return p.Buffered.Read(into) }
