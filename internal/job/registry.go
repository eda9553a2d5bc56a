package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/job/approximate"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local"
)

// Registry holds the platforms, tables and functions that a program has registered. It is safe for concurrent use.
type Registry struct {
	mu        sync.RWMutex
	platforms []platforms.Platform // the go platform first
	folders   []string
	tables    map[string]definition            // of the default schema
	functions map[string]*operators.GoFunction // replaced, never changed
	scrambles scramble.Cache
	estimates approximate.Memory
}

func newRegistry() *Registry {
	return &Registry{platforms: []platforms.Platform{local.New()}, tables: map[string]definition{}}
}

// AddPlatform registers a platform under the name in its profile.
func (r *Registry) AddPlatform(platform platforms.Platform) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := checkPlatformName(platform.Profile().Name, r.platforms); err != nil {
		return err
	}
	r.platforms = append(r.platforms, platform)
	return nil
}

func checkPlatformName(name string, registered []platforms.Platform) error {
	hasName := func(p platforms.Platform) bool { return strings.EqualFold(p.Profile().Name, name) }
	switch {
	case name == "":
		return errors.New("a platform needs a name")
	case strings.EqualFold(name, catalog.DefaultSchema):
		return fmt.Errorf("a platform cannot be named %q, which is the default schema", name)
	case slices.ContainsFunc(registered, hasName):
		return fmt.Errorf("there is already a platform named %q", name)
	default:
		return nil
	}
}

// AddFunction lets SQL call a Go function by its name.
func (r *Registry) AddFunction(function *operators.GoFunction) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.functions = WithEntries(r.functions, function, function.Name)
}

// Close closes and removes every platform but go.
func (r *Registry) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, platform := range r.platforms[1:] {
		err = errors.Join(err, platform.Close())
	}
	r.platforms = slices.Clip(r.platforms[:1])
	return err
}
