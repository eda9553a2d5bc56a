package job

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/pgcatalog"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms"
)

// Environment is what jobs run in. A copy shares the registry, and has settings of its own.
type Environment struct {
	*Registry
	Settings
}

// NewEnvironment returns an environment that has only the go platform.
func NewEnvironment() Environment {
	return Environment{newRegistry(), Settings{Memory: platforms.NewBudget(defaultMemory())}}
}

// Settings holds the options of the root package, which documents them. Settings are copied, so an option replaces a
// map with [WithEntries] and never changes one.
type Settings struct {
	Planning   optimizer.Options
	Memory     *platforms.Budget
	Kept       *memo.Cache
	History    string
	SpillDir   string
	Openers    map[string]platforms.Opener           // by URL scheme
	Stores     map[string]platforms.StoreOpener      // by URL scheme
	Connectors map[string]func() platforms.Connector // by URL scheme
	Lakes      map[string]lake.Format                // by name
	Warn       func(message string)
	Report     func(message string)
	Progress   func(*explain.Plan)
	Resident   []string
	Retries    *int // nil for the default
	Reasons    bool
	Peek       bool
	Paths      bool
	TimeZone   string
	Scrambles  string

	FullRefresh bool

	ErrorBound operators.ErrorBound
	Notice     func(explain.Sampling)
	Preview    func(Preview)

	Withheld func(message string)
	grants   [][]catalog.Grant // see [Settings.Restrict]
	badGrant error

	CatalogName  string
	SearchPath   []string
	SystemTables map[string]catalog.SystemTables // by schema
	Session      pgcatalog.Session
}

// WithEntries returns a copy of a map in which the keys have a value.
func WithEntries[V any](m map[string]V, value V, keys ...string) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, m)
	for _, key := range keys {
		changed[key] = value
	}
	return changed
}

var defaultMemory = sync.OnceValue(func() int64 {
	const share = 0.6
	bytes, err := memlimit.ApplyRatio(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem), share)()
	if err != nil {
		return math.MaxInt64
	}
	return int64(bytes)
})

// Connect opens the platform at a URL and registers it.
func (e *Environment) Connect(name, url string) error {
	platform, err := e.open(name, url)
	if err != nil {
		return err
	}
	if err := e.AddPlatform(platform); err != nil {
		return errors.Join(err, platform.Close())
	}
	return nil
}

func (s *Settings) open(name, url string) (platforms.Platform, error) {
	// Nothing after the scheme is quoted in a message, since a malformed URL hides its password from any parser.
	scheme, _, found := strings.Cut(url, ":")
	schemes := slices.Sorted(maps.Keys(s.Openers))
	if !found || strings.ContainsAny(scheme, " =@/") {
		return nil, fmt.Errorf("platform %s: its URL must start with a scheme, one of %q", name, schemes)
	}
	open := s.Openers[strings.ToLower(scheme)]
	if open == nil {
		return nil, fmt.Errorf("platform %s: no opener has the URL scheme %q%s", name, scheme, suggest.Hint(scheme, schemes))
	}
	return open(name, url)
}
