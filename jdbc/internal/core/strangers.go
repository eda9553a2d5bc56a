package core

import (
	"net"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/jdbc/internal/account"
)

// strangers is the sockets on which nobody has logged in yet, the oldest first. When the server runs out of sockets, one
// of them makes way, so a host that never finishes a login cannot keep others out.
type strangers struct {
	mu      sync.Mutex
	sockets []*visitor
}

// visitor is a socket. Its context holds it under visitorKey.
type visitor struct {
	socket net.Conn
	hangUp func(cause error)
	gone   chan struct{} // closed once its place in the quota is free
}

type visitorKey struct{}

func (s *strangers) add(v *visitor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = append(s.sockets, v)
}

func (s *strangers) remove(v *visitor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *visitor) bool { return other == v })
}

// makeWay closes the oldest socket of the host that has the most, and reports whether that has freed a place.
func (s *strangers) makeWay() bool {
	v := s.oldestOfBusiestHost()
	if v == nil {
		return false
	}
	s.remove(v)
	v.hangUp(ErrDisconnected)
	_ = v.socket.Close()
	select {
	case <-v.gone:
		return true
	case <-time.After(time.Second):
		return false
	}
}

func (s *strangers) oldestOfBusiestHost() (oldest *visitor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts, most := map[string]int{}, 0
	for _, v := range slices.Backward(s.sockets) {
		host := account.HostOf(v.socket.RemoteAddr().String())
		counts[host]++
		if counts[host] >= most {
			oldest, most = v, counts[host]
		}
	}
	return oldest
}
