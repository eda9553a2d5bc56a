package postgres

import (
	"strings"
	"sync"

	"github.com/wayang/wayang"
)

// sessionView is what one query sees of its connection's settings. Its job may use it from any goroutine.
type sessionView struct {
	mu       sync.Mutex
	settings *settings
	changes  map[string]change // by set_config, for the connection to take over
}

type change struct {
	value   string
	isLocal bool
}

// option lets SQL's functions, such as current_setting, see a connection through the view.
func (v *sessionView) option(c *connection) wayang.Option {
	return wayang.WithSession(wayang.Session{
		User: c.client.User, ProcessID: int32(c.id), Settings: v.list, Set: v.set, Connections: c.usersConnections,
	})
}

func (v *sessionView) list() (list []wayang.Setting) {
	for _, name := range v.settings.names() {
		list = append(list, wayang.Setting{Name: spelling(name), Value: v.settings.get(name)})
	}
	return list
}

// set notes a change, which the rest of the query does not see.
func (v *sessionView) set(name, value string, isLocal bool) (string, error) {
	const mostChanges = 1000
	name = strings.ToLower(name)
	shown, err := v.settings.check(name, value)
	if err != nil {
		return "", err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.changes) == mostChanges || len(name)+len(value) > maxSettingBytes {
		return "", errTooManySettings
	}
	if v.changes == nil {
		v.changes = map[string]change{}
	}
	v.changes[name] = change{value, isLocal}
	return shown, nil
}

// applyChanges gives the connection what a query's calls of set_config have asked for. The view may be nil.
func (c *connection) applyChanges(v *sessionView) error {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for name, change := range v.changes {
		changed, err := c.settings.with(name, &change.value, change.isLocal)
		if err != nil {
			return err
		}
		c.configure(changed)
	}
	clear(v.changes)
	return nil
}
