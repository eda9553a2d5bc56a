package account

import (
	"context"
	"errors"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"
)

const (
	firstDelay, longestDelay = 125 * time.Millisecond, 2 * time.Second
	// forgetAfter is how long a host must go without a failure to start afresh.
	forgetAfter = time.Minute
	// turnsOfAHost is how many of a host's logins can wait out their delay at once.
	turnsOfAHost = 64
	mostHosts    = 16 << 10
)

// The ways in which [Throttle.Attempt] refuses a login.
var (
	ErrWrong   = errors.New("wrong user or password")
	ErrTooMany = errors.New("too many logins from this address are waiting")
)

// Throttle slows the logins of a host at which logins have failed, and no other host's. It never locks an account.
//
// The delay comes before the verdict, since a guesser would not wait for a refusal. A user whose last login from the
// host succeeded is not delayed, so a pool does not suffer for its neighbours.
type Throttle struct {
	mostWaiting int
	hashing     *semaphore.Weighted // keeps a flood of logins from taking every core

	mu    sync.Mutex // guards hosts, and their fields
	hosts *simplelru.LRU[string, *host]
}

type host struct {
	turns   *semaphore.Weighted
	hashing *semaphore.Weighted // gives the host one place in the throttle's queue, so hosts take turns there

	waiting     int
	delay       time.Duration
	lastFailure time.Time
	trusted     map[string]bool // the users whose last login succeeded
}

// NewThrottle returns a throttle that lets a failing host keep at most the given number of logins waiting.
func NewThrottle(mostWaiting int) *Throttle {
	hosts, _ := simplelru.NewLRU[string, *host](mostHosts, nil) // it fails only for a size that is not positive
	cores := int64(max(runtime.GOMAXPROCS(0)/2, 1))
	return &Throttle{mostWaiting: mostWaiting, hashing: semaphore.NewWeighted(cores), hosts: hosts}
}

func (t *Throttle) hostAt(address string) *host {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := HostOf(address)
	h, known := t.hosts.Get(key)
	if !known {
		h = &host{
			turns: semaphore.NewWeighted(turnsOfAHost), hashing: semaphore.NewWeighted(1), trusted: map[string]bool{},
		}
		t.hosts.Add(key, h)
	}
	return h
}

// HostOf drops an address's port. With IPv6 it keeps only the network, since one machine has all of its addresses.
func HostOf(address string) string {
	const networkBits = 64
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return address
	}
	ip := parsed.Addr().Unmap()
	if ip.Is4() {
		return ip.String()
	}
	return netip.PrefixFrom(ip, networkBits).Masked().String()
}

// Attempt waits for as long as the client at an address must, and then asks for the verdict on its login.
func (t *Throttle) Attempt(ctx context.Context, address, user string, isRight func() bool) error {
	h := t.hostAt(address)
	if trusted, _ := t.standing(h, user); !trusted {
		if err := t.awaitTurn(ctx, h); err != nil {
			return err
		}
		defer h.turns.Release(1)
		_, delay := t.standing(h, user)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return t.record(h, user, isRight())
}

func (t *Throttle) standing(h *host, user string) (trusted bool, delay time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(h.lastFailure) > forgetAfter {
		h.delay = 0
	}
	if h.trusted[user] {
		return true, 0
	}
	return false, h.delay
}

func (t *Throttle) awaitTurn(ctx context.Context, h *host) error {
	t.mu.Lock()
	if h.delay > 0 && h.waiting >= t.mostWaiting {
		t.mu.Unlock()
		return ErrTooMany
	}
	h.waiting++
	t.mu.Unlock()

	err := h.turns.Acquire(ctx, 1)
	t.mu.Lock()
	defer t.mu.Unlock()
	h.waiting--
	return err
}

func (t *Throttle) record(h *host, user string, right bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if right {
		h.trusted[user] = true
		return nil
	}
	delete(h.trusted, user)
	h.delay, h.lastFailure = min(max(2*h.delay, firstDelay), longestDelay), time.Now()
	return ErrWrong
}

// Verify is [Account.Verify] on at most half of the cores, at which hosts take turns.
func (t *Throttle) Verify(ctx context.Context, address string, account *Account, password string) bool {
	if account.Remembers(password) {
		return true
	}
	for _, queue := range []*semaphore.Weighted{t.hostAt(address).hashing, t.hashing} {
		if queue.Acquire(ctx, 1) != nil {
			return false
		}
		defer queue.Release(1)
	}
	// A login that was ahead in the queue may have had the same password.
	return account.Remembers(password) || account.Verify(password)
}
