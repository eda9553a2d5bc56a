package core

import (
	"context"
	"errors"

	"github.com/xdg-go/scram"

	"github.com/wayang/wayang/jdbc/internal/account"
)

// Login is one client's attempt to prove who it is. An unknown user gets the same questions, delays and error as a
// known one with a wrong password. Each verdict may first wait, if logins from the client's host have failed.
type Login struct {
	server   *Server
	client   Client
	account  *account.Account // nil if anyone may log in
	exchange *scram.ServerConversation
}

// Login starts the login of a client who has named a user.
func (s *Server) Login(client Client) *Login {
	login := &Login{server: s, client: client}
	refresh(s.userFiles, false)
	if accounts := s.accounts.Load(); accounts != nil {
		login.account = accounts.Find(client.User)
	}
	return login
}

// NeedsProof reports whether the server has accounts. If it has none, [Login.Password] takes any password, and the
// other methods must not be called.
func (l *Login) NeedsProof() bool { return l.account != nil }

// Password checks a password.
func (l *Login) Password(ctx context.Context, password string) error {
	if !l.NeedsProof() {
		return nil
	}
	return l.decide(ctx, func() bool { return l.server.throttle.Verify(ctx, l.client.Address, l.account, password) })
}

// HasSCRAM reports whether the user can log in with SCRAM-SHA-256. An account of version 1 cannot.
func (l *Login) HasSCRAM() bool { return l.account.HasSCRAM() }

// SCRAMFirst answers the client's first message of SCRAM-SHA-256. There is no channel binding.
func (l *Login) SCRAMFirst(ctx context.Context, message []byte) ([]byte, error) {
	exchange, err := l.account.SCRAM()
	if err != nil {
		return nil, l.Refuse(ctx)
	}
	reply, err := exchange.Step(string(message))
	if err != nil {
		return nil, l.Refuse(ctx)
	}
	l.exchange = exchange
	return []byte(reply), nil
}

// SCRAMFinal checks the proof that follows [Login.SCRAMFirst], and returns the server's own.
func (l *Login) SCRAMFinal(ctx context.Context, message []byte) ([]byte, error) {
	reply, err := l.exchange.Step(string(message))
	proved := err == nil && l.exchange.Valid()
	if err := l.decide(ctx, func() bool { return proved }); err != nil {
		return nil, err
	}
	return []byte(reply), nil
}

// HasNative reports whether the user can log in with mysql_native_password.
func (l *Login) HasNative() bool { return l.account.HasNative() }

// Native checks the reply to a mysql_native_password challenge.
func (l *Login) Native(ctx context.Context, challenge, reply []byte) error {
	return l.decide(ctx, func() bool { return l.account.VerifyNative(challenge, reply) })
}

// Refuse fails a login whose proof cannot be read.
func (l *Login) Refuse(ctx context.Context) error { return l.decide(ctx, func() bool { return false }) }

func (l *Login) decide(ctx context.Context, isRight func() bool) error {
	s, client := l.server, l.client
	err := s.throttle.Attempt(ctx, client.Address, client.User, isRight)
	if err == nil {
		return nil
	}
	s.counters.failedLogins.Add(1)
	s.config.Logger.Warn("login refused",
		"protocol", client.Protocol, "client", client.Address, "user", client.User, "error", err)
	switch {
	case errors.Is(err, account.ErrWrong):
		return Errorf(StateBadLogin, "%v", err)
	case errors.Is(err, account.ErrTooMany):
		return Errorf(StateTooMany, "%v", err)
	default:
		return s.public(ctx, err)
	}
}
