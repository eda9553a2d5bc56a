package core

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/account"
)

var errRemoved = Errorf(StateBadLogin, "the account has been removed")

// access is who may log in, what they may read, and the server's certificate. Each may come from files, which are
// looked at before every use and read once a second.
type access struct {
	accounts    atomic.Pointer[account.Set] // nil if anyone may log in
	grants      atomic.Pointer[grants]      // nil if every account reads everything
	certificate atomic.Pointer[tls.Certificate]

	userFiles, certificateFiles []*watched
	polling                     sync.Once
	enrolled                    sync.Map // its keys are the open sessions
}

// grants is one state of the grants.
type grants struct {
	names    account.Grants
	contexts sync.Map // by user, made at first use
}

// loadAccess reads the accounts, the grants and the certificate for the first time.
func (s *Server) loadAccess() error {
	config := &s.config
	if err := checkAccess(config); err != nil {
		return err
	}
	if len(config.Accounts) > 0 {
		accounts, err := account.NewSet(config.Accounts, nil)
		if err != nil {
			return err
		}
		s.accounts.Store(accounts)
	}
	if config.Grants != nil {
		s.grants.Store(&grants{names: config.Grants})
	}
	if config.CertFile != "" {
		config.TLS = s.withCertificateFiles(config.TLS)
	}
	return errors.Join(
		s.watch(&s.userFiles, "accounts", s.applyAccounts, config.AccountsFile),
		s.watch(&s.userFiles, "grants", s.applyGrants, config.GrantsFile),
		s.watch(&s.certificateFiles, "certificate", s.applyCertificate, config.CertFile, config.KeyFile))
}

func checkAccess(c *Config) error {
	hasAccounts, hasGrants := len(c.Accounts) > 0 || c.AccountsFile != "", c.Grants != nil || c.GrantsFile != ""
	switch {
	case len(c.Accounts) > 0 && c.AccountsFile != "", c.Grants != nil && c.GrantsFile != "":
		return errors.New("a server takes its accounts, and its grants, from a map or from a file, and not from both")
	case hasGrants && !hasAccounts:
		return errors.New("grants need accounts (--accounts), since without those a client may claim any name")
	default:
		return account.Grants(c.Grants).Check()
	}
}

func (s *Server) watch(list *[]*watched, what string, apply func([]string) error, paths ...string) error {
	if paths[0] == "" {
		return nil
	}
	for _, path := range paths {
		// A pipe, such as a shell's <(command), can be read only once.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			list = new([]*watched)
		}
	}
	files := &watched{what: what, paths: paths, apply: apply, log: s.config.Logger}
	*list = append(*list, files)
	_, err := files.load()
	return err
}

func (s *Server) applyAccounts(texts []string) error {
	hashes, err := account.Parse(s.config.AccountsFile, texts[0])
	// The last account can be removed from a running server. But a blank file is one that is being written.
	isEmptied := errors.Is(err, account.ErrNoAccount) && s.accounts.Load() != nil && strings.TrimSpace(texts[0]) != ""
	if err != nil && !isEmptied {
		return err
	}
	accounts, err := account.NewSet(hashes, s.accounts.Load())
	if err != nil {
		return err
	}
	s.accounts.Store(accounts)
	for session := range s.enrolled.Range {
		s.endIfRemoved(session.(*Session))
	}
	return nil
}

func (s *Server) applyGrants(texts []string) error {
	names, err := account.ParseGrants(s.config.GrantsFile, texts[0])
	if err != nil {
		return err
	}
	earlier := s.grants.Swap(&grants{names: names})
	added := names.All()
	if earlier != nil {
		added, _ = lo.Difference(added, earlier.names.All())
	}
	go s.warnOfIdleGrants(added)
	return nil
}

// warnOfIdleGrants tells of likely slips. They are no errors, since a table may come later.
func (s *Server) warnOfIdleGrants(names []string) {
	for _, name := range names {
		tables, err := s.wayang.With(wayang.WithGrants(name)).Tables(s.serving)
		if err == nil && len(tables) == 0 {
			s.config.Logger.Warn("a grant covers no table; a whole schema is granted as schema.*", "grant", name)
		}
	}
}

func (s *Server) applyCertificate(texts []string) error {
	certificate, err := tls.X509KeyPair([]byte(texts[0]), []byte(texts[1]))
	if err != nil {
		return fmt.Errorf("%s and %s: %w", s.config.CertFile, s.config.KeyFile, err)
	}
	s.certificate.Store(&certificate)
	return nil
}

func (s *Server) withCertificateFiles(given *tls.Config) *tls.Config {
	config := new(tls.Config)
	if given != nil {
		config = given.Clone()
	}
	config.Certificates = nil
	config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		refresh(s.certificateFiles, false)
		return s.certificate.Load(), nil
	}
	return config
}

func refresh(list []*watched, thorough bool) {
	for _, files := range list {
		files.refresh(thorough)
	}
}

// poll finds the changes that no client comes to find, until a shutdown has drained.
func (s *Server) poll() {
	for ticks := time.Tick(time.Second); len(s.userFiles)+len(s.certificateFiles) > 0; {
		select {
		case <-ticks:
			refresh(s.userFiles, true)
			refresh(s.certificateFiles, true)
		case <-s.serving.Done():
			return
		}
	}
}

// enrol lets the removal of a session's account end the session, and its socket.
func (s *Server) enrol(session *Session) {
	if v, ok := session.ctx.Value(visitorKey{}).(*visitor); ok {
		s.strangers.remove(v)
	}
	s.enrolled.Store(session, nil)
	context.AfterFunc(session.ctx, func() { s.enrolled.Delete(session) })
	s.endIfRemoved(session) // which may have happened since the login
}

func (s *Server) isRemoved(user string) bool {
	accounts := s.accounts.Load()
	return accounts != nil && !accounts.Has(user)
}

func (s *Server) endIfRemoved(session *Session) {
	if !s.isRemoved(session.user) {
		return
	}
	session.log.Warn("connection ended", "error", errRemoved)
	session.close(errRemoved)
	if v, ok := session.ctx.Value(visitorKey{}).(*visitor); ok {
		v.hangUp(errRemoved)
	}
}

// granted returns the context that has what the session's user may read at this moment. A session reaches the tables
// in no other way.
func (s *Session) granted() *wayang.Context {
	server := s.server
	refresh(server.userFiles, false)
	if server.isRemoved(s.user) {
		return server.wayang.With(wayang.WithGrants())
	}
	current := server.grants.Load()
	if current == nil {
		return server.wayang
	}
	wc, made := current.contexts.Load(s.user)
	if !made {
		log := func(message string) { server.config.Logger.Warn("withheld", "user", s.user, "detail", message) }
		wc = server.wayang.With(wayang.WithGrants(current.names.Of(s.user)...), wayang.WithWithheld(log))
		current.contexts.Store(s.user, wc)
	}
	return wc.(*wayang.Context)
}
