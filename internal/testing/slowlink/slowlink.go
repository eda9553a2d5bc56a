// Package slowlink is a TCP proxy on loopback that acts as a distant network, for tests and benchmarks.
package slowlink

import (
	"context"
	"errors"
	"net"
	"net/url"
	"sync"
	"time"

	"github.com/wayang/wayang/platforms"
)

// Regional is the link between two data centres: 20 ms there and back, at 100 Mbit/s.
var Regional = platforms.Link{RoundTrip: 20 * time.Millisecond, BytesPerSecond: 100e6 / 8}

const (
	packetBytes     = 16 << 10
	packetsInFlight = 64
)

// Start returns a URL that reaches the same server over the link, until ctx ends. All connections share its bandwidth.
func Start(ctx context.Context, serverURL string, link platforms.Link) (string, error) {
	address, err := url.Parse(serverURL)
	if err != nil || address.Port() == "" { // the error would show the password
		return "", errors.New("a slow link needs a URL with a host and a port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go serve(listener, address.Host, link)
	address.Host = listener.Addr().String()
	return address.String(), nil
}

func serve(listener net.Listener, target string, link platforms.Link) {
	up, down := &direction{link: link}, &direction{link: link}
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", target)
		if err != nil {
			_ = client.Close()
			continue
		}
		go up.carry(client, server)
		go down.carry(server, client)
	}
}

// direction is one way of a link.
type direction struct {
	link platforms.Link
	mu   sync.Mutex
	free time.Time // when all that it has taken will have been sent
}

type packet struct {
	data    []byte
	arrives time.Time
}

// arrival returns when some bytes that are sent now reach the other end.
func (d *direction) arrival(bytes int) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := time.Now(); d.free.Before(now) {
		d.free = now
	}
	d.free = d.free.Add(time.Duration(float64(bytes) / d.link.BytesPerSecond * float64(time.Second)))
	return d.free.Add(d.link.RoundTrip / 2)
}

func (d *direction) carry(from, to net.Conn) {
	packets := make(chan packet, packetsInFlight)
	go deliver(packets, to)
	defer close(packets)
	for {
		data := make([]byte, packetBytes)
		n, err := from.Read(data)
		if err != nil {
			return
		}
		packets <- packet{data[:n], d.arrival(n)}
	}
}

func deliver(packets <-chan packet, to net.Conn) {
	defer to.Close()
	for p := range packets {
		time.Sleep(time.Until(p.arrives))
		_, _ = to.Write(p.data) // if that end has closed, the other direction ends the connection
	}
}
