package mysql

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/core"
)

func framed(sequence byte, payload string) string {
	return string(order.AppendUint32(nil, uint32(len(payload))|uint32(sequence)<<24)) + payload
}

// FuzzConnection sends any bytes as a client's half of a conversation, which must end without a panic.
func FuzzConnection(f *testing.F) {
	login := framed(1, string(order.AppendUint32(nil, protocol41|withDatabase|withPlugin))+string(make([]byte, 28))+
		"ann\x00\x00fs\x00"+sha2Plugin+"\x00")
	const first, once = "\x01\x00\x00\x00", "\x00\x01\x00\x00\x00"
	prepared := login + framed(0, "\x16SELECT ?, ? FROM teas")
	f.Add(login + framed(0, "\x03SET @a = 1 + 1") + framed(0, "\x03SHOW TABLES") + framed(0, "\x02fs") + framed(0, "\x1f"))
	f.Add(prepared + framed(0, "\x17"+first+once+"\x00\x01\x0b\x00\x0c\x00\x08\x01\x02\x00\x00\x00\x01\x02\x03\x04\xda\x07\x0a\x11"))
	f.Add(prepared + framed(0, "\x18"+first+"\x00\x00piece") + framed(0, "\x17"+first+once+"\x02\x01\xfc\x00\xf6\x00"))
	f.Add(prepared + framed(0, "\x1a"+first) + framed(0, "\x19"+first) + framed(0, "\x0e"))

	wc := wayang.New()
	wc.AddView("teas", "SELECT 1 AS id")
	handle := Handler(lo.Must(core.New(wc, core.Config{})))
	f.Fuzz(func(t *testing.T, sent string) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		near, far := net.Pipe()
		defer near.Close()
		context.AfterFunc(ctx, func() { far.Close() })
		go func() { _, _ = io.Copy(io.Discard, near) }() // until the pipe is closed
		go func() {
			_, _ = io.WriteString(near, sent+framed(0, "\x0e")+framed(0, "\x01")) // the server may hang up first
			near.Close()
		}()
		if err := handle(ctx, far); strings.Contains(fmt.Sprint(err), "panic") {
			t.Error(err)
		}
	})
}
