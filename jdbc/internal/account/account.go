// Package account says who may log in to a server, and what they may read. It reads and writes the files of accounts
// and of grants, checks passwords against their hashes, and slows clients whose logins fail.
package account

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"sync/atomic"

	"github.com/xdg-go/scram"
)

// Set is the users who may log in. It never changes.
type Set struct{ accounts map[string]*Account }

// NewSet returns the users whose hashes are given by name. It takes over the unchanged accounts of an earlier set,
// which may be nil.
func NewSet(hashes map[string]string, earlier *Set) (*Set, error) {
	s := &Set{accounts: map[string]*Account{}}
	for user, text := range hashes {
		if earlier != nil && earlier.Has(user) && earlier.accounts[user].text == text {
			s.accounts[user] = earlier.accounts[user]
			continue
		}
		parsed, err := parseHash(text)
		if err != nil {
			return nil, fmt.Errorf("account %q: %w", user, err)
		}
		s.accounts[user] = &Account{hash: parsed, text: text, secret: rand.Text()}
	}
	return s, nil
}

// Len returns the number of accounts. A nil set has none.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return len(s.accounts)
}

// Has reports whether the user has an account.
func (s *Set) Has(user string) bool { return s.accounts[user] != nil }

// Find returns a user's account. For an unknown user it returns a decoy, which no password opens.
func (s *Set) Find(user string) *Account {
	decoy := s.decoy(user) // made for every user, so that the time does not tell
	if s.Has(user) {
		return s.accounts[user]
	}
	return decoy
}

// decoy imitates the real account whose hash gives the name the highest digest. So unknown users have the same mix of
// methods and costs as real ones, and each has a salt that lasts across reloads and restarts.
func (s *Set) decoy(user string) *Account {
	model := hash{version: currentVersion, iterations: iterations}
	highest := digest("", user)
	first := true
	for _, account := range s.accounts {
		rank := digest(account.text, user)
		if first || bytes.Compare(rank, highest) > 0 {
			model, highest, first = account.hash, rank, false
		}
	}
	decoy := &Account{hash: model}
	decoy.salt = highest[len(highest)-saltBytes:]
	decoy.key, decoy.serverKey = randomBytes(sha256.Size), randomBytes(sha256.Size)
	if model.native != nil {
		decoy.native = randomBytes(sha1.Size)
	}
	return decoy
}

func digest(key, message string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

// Account checks one user's password.
type Account struct {
	hash
	text string // of the hash

	// accepted is a quick digest of the password once it has been right, so that a pool's logins cost one slow hash.
	accepted atomic.Pointer[[]byte]
	secret   string // the key of that digest
}

// Remembers reports quickly whether [Account.Verify] has accepted the password before.
func (a *Account) Remembers(password string) bool {
	accepted := a.accepted.Load()
	return accepted != nil && hmac.Equal(*accepted, digest(a.secret, password))
}

// Verify reports whether the password is right. It is slow by design.
func (a *Account) Verify(password string) bool {
	key, _, err := a.keys(password)
	if err != nil || !hmac.Equal(key, a.key) {
		return false
	}
	a.accepted.Store(new(digest(a.secret, password)))
	return true
}

// HasSCRAM reports whether the user can log in with SCRAM-SHA-256.
func (a *Account) HasSCRAM() bool { return a.version > 1 }

// SCRAM starts the server's side of a SCRAM-SHA-256 exchange. The name in the client's first message is ignored, as
// PostgreSQL ignores it.
func (a *Account) SCRAM() (*scram.ServerConversation, error) {
	if !a.HasSCRAM() {
		return nil, errNoSCRAM
	}
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) {
		return scram.StoredCredentials{KeyFactors: a.keyFactors(), StoredKey: a.key, ServerKey: a.serverKey}, nil
	})
	if err != nil {
		return nil, err
	}
	return server.NewConversation(), nil
}

// HasNative reports whether the user can log in with mysql_native_password.
func (a *Account) HasNative() bool { return a.native != nil }

// VerifyNative reports whether a reply to a mysql_native_password challenge proves the password.
func (a *Account) VerifyNative(challenge, reply []byte) bool {
	if !a.HasNative() || len(reply) != sha1.Size {
		return false
	}
	once := sha1.Sum(append(challenge[:len(challenge):len(challenge)], a.native...))
	subtle.XORBytes(once[:], once[:], reply)
	twice := sha1.Sum(once[:])
	return hmac.Equal(twice[:], a.native)
}
