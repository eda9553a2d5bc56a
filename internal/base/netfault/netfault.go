// Package netfault tells the faults of a network that may pass from those that will not.
package netfault

import (
	"errors"
	"io"
	"net"
)

// Transient reports whether err says that a connection was refused, reset or timed out, or that a name could not be
// looked up for the moment. A name that does not exist and a refused TLS handshake are not transient.
func Transient(err error) bool {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && (operation.Op == "dial" || operation.Op == "read" || operation.Op == "write")
}

// Dropped is [Transient] for an error that is known to come from a connection, where an early end of the bytes counts
// too.
func Dropped(err error) bool {
	return Transient(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
