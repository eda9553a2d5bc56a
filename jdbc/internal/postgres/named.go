package postgres

import "github.com/wayang/wayang/jdbc/internal/core"

// maxNamedBytes bounds the memory of a connection's prepared statements, that of its portals, and that of its
// savepoints.
const maxNamedBytes = 64 << 20

// named holds a connection's statements or portals. The unnamed one has the empty name.
type named[T interface{ size() int }] struct {
	byName map[string]T
	bytes  int
}

func (n *named[T]) add(name string, value T) error {
	bytes := len(name) + value.size()
	if n.bytes+bytes > maxNamedBytes {
		const message = "the connection's prepared statements or portals take over %d MiB; close some"
		return core.Errorf(core.StateTooLarge, message, maxNamedBytes>>20)
	}
	if n.byName == nil {
		n.byName = map[string]T{}
	}
	n.byName[name] = value
	n.bytes += bytes
	return nil
}

func (n *named[T]) remove(name string) {
	if value, found := n.byName[name]; found {
		delete(n.byName, name)
		n.bytes -= len(name) + value.size()
	}
}
