package postgres

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// maxSettingBytes bounds the names and values that a client has set, all together.
const maxSettingBytes = 64 << 10

var errTooManySettings = core.Errorf(core.StateTooLarge, "a session's settings may take at most %d bytes", maxSettingBytes)

// settings holds the values of a connection's parameters as SHOW gives them, by their names in lower case. A change
// makes a copy, so a savepoint or a running job can keep a pointer.
type settings struct {
	initial map[string]string // from the start-up; RESET returns to these
	session map[string]string
	local   map[string]string // until the transaction ends
}

// newSettings returns the settings of a session whose client has asked for some names and values.
func newSettings(user, zone string, asked [][2]string) (*settings, error) {
	s := &settings{initial: map[string]string{"session_authorization": user}}
	for _, setting := range slices.Concat([][2]string{{"timezone", cmp.Or(zone, "UTC")}}, asked) {
		name := strings.ToLower(setting[0])
		value, err := s.check(name, setting[1])
		if err != nil {
			return nil, err
		}
		if !parameters[name].ofTransaction {
			s.initial[name] = value
		}
	}
	return s, nil
}

func (s *settings) lookup(name string) (value string, found bool) {
	for _, values := range [...]map[string]string{s.local, s.session} {
		if value, found := values[name]; found {
			return value, true
		}
	}
	return s.defaultOf(name)
}

func (s *settings) defaultOf(name string) (value string, found bool) {
	if value, found := s.initial[name]; found {
		return value, true
	}
	p, found := parameters[name]
	if p.ofTransaction {
		return s.lookup("default_" + name)
	}
	return p.initial, found
}

// get returns the value of one of the parameters.
func (s *settings) get(name string) string {
	value, _ := s.lookup(name)
	return value
}

// names returns those of all settings, in order.
func (s *settings) names() []string {
	names := slices.Collect(maps.Keys(parameters))
	for _, values := range [...]map[string]string{s.initial, s.session, s.local} {
		names = slices.AppendSeq(names, maps.Keys(values))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isCustom reports whether a name is one under which a client may keep any text.
func isCustom(name string) bool {
	return strings.Contains(name, ".") && !strings.HasPrefix(name, "wayang.")
}

func unknownSetting(name string) error {
	hint := suggest.Hint(name, slices.Sorted(maps.Keys(parameters)))
	return core.Errorf(stateUnknownObject, "unrecognized configuration parameter %q%s", name, hint)
}

// check returns a value as SHOW would give it, or why the server cannot honour it.
func (s *settings) check(name, value string) (string, error) {
	p, known := parameters[name]
	switch {
	case plainText(value) != value:
		return "", core.Errorf(stateBadEncoding, "the value of %s is not UTF-8 text", plainText(name))
	case !known && isCustom(name):
		return value, nil
	case !known:
		return "", unknownSetting(name)
	case p.parse == nil:
		return "", core.Errorf(stateFixedSetting, "parameter %q cannot be changed", name)
	}
	shown, err := p.parse(value, s.initial["session_authorization"])
	if err != nil {
		state := core.StateBadSetting
		if refusal, ok := errors.AsType[*core.Error](err); ok {
			state = refusal.SQLState
		}
		return "", core.Errorf(state, "invalid value for parameter %q: %s: %v", spelling(name), scalar.Quote(value), err)
	}
	return shown, nil
}

// with returns the settings after a change. A nil value is the default.
func (s *settings) with(name string, value *string, local bool) (*settings, error) {
	shown, _ := s.defaultOf(name)
	if value != nil {
		shown = *value
	}
	shown, err := s.check(name, shown)
	if err != nil {
		return nil, err
	}
	changed := &settings{initial: s.initial, session: s.session, local: map[string]string{}}
	maps.Copy(changed.local, s.local)
	name, shown = strings.Clone(name), strings.Clone(shown) // they may be parts of a long statement
	if local || parameters[name].ofTransaction {
		changed.local[name] = shown
	} else {
		changed.session = map[string]string{}
		maps.Copy(changed.session, s.session)
		changed.session[name] = shown
		delete(changed.local, name)
	}
	if changed.size() > maxSettingBytes {
		return nil, errTooManySettings
	}
	return changed, nil
}

func (s *settings) size() (bytes int) {
	const perEntry = 64
	for _, values := range [...]map[string]string{s.session, s.local} {
		for name, value := range values {
			bytes += perEntry + len(name) + len(value)
		}
	}
	return bytes
}

func (s *settings) withoutLocal() *settings {
	if len(s.local) == 0 {
		return s
	}
	return &settings{initial: s.initial, session: s.session}
}

// transactionModes returns the modes that the transaction was given.
func (s *settings) transactionModes() (modes []command.Setting) {
	for name, value := range s.local {
		if parameters[name].ofTransaction {
			modes = append(modes, command.Setting{Name: name, Values: []string{value}})
		}
	}
	return modes
}

// configure gives the connection other settings.
func (c *connection) configure(s *settings) {
	if s != c.settings {
		c.settings = s
		c.session.Configure(s.forCore())
	}
}

// set carries out SET. It changes nothing unless it can change everything.
func (c *connection) set(changes []command.Setting, local bool) error {
	changed := c.settings
	for _, change := range changes {
		value, err := joinValues(change)
		if err != nil {
			return err
		}
		changed, err = changed.with(change.Name, value, local)
		if err != nil {
			return err
		}
	}
	for _, change := range changes {
		if parameters[change.Name].isTuning && change.Values != nil {
			c.warn(stateWarning, change.Name+" tunes PostgreSQL, and has no effect on this server")
		}
	}
	c.configure(changed)
	return nil
}

// joinValues returns the one text that a list of values stands for, or nil for DEFAULT.
func joinValues(change command.Setting) (*string, error) {
	values := change.Values
	switch {
	case values == nil:
		return nil, nil
	case change.Name == "search_path":
		values = slices.Clone(values)
		for i, schema := range values {
			values[i] = quoteName(schema)
		}
	case change.Name != "datestyle" && len(values) > 1:
		return nil, core.Errorf(core.StateBadSetting, "SET %s takes only one argument", change.Name)
	}
	return new(strings.Join(values, ", ")), nil
}

// reset carries out RESET, of every setting if the name is empty.
func (c *connection) reset(name string) error {
	if name != "" {
		return c.set([]command.Setting{{Name: name}}, false)
	}
	modes := c.settings.transactionModes()
	c.configure(&settings{initial: c.settings.initial})
	return c.set(modes, true)
}

// reportSettings tells the client of changes to the settings that drivers follow.
func (c *connection) reportSettings() {
	if c.reported == c.settings {
		return
	}
	for _, name := range c.settings.names() {
		value := c.settings.get(name)
		if parameters[name].reported && (c.reported == nil || c.reported.get(name) != value) {
			c.send(&pgproto3.ParameterStatus{Name: spelling(name), Value: value})
		}
	}
	c.reported = c.settings
}

var (
	errIdle              = core.Errorf(stateIdleSession, "the connection was idle for too long")
	errIdleInTransaction = core.Errorf(stateIdleInTransaction, "the connection was idle in a transaction for too long")
)

// idleLimit returns how long the client may say nothing, and the error after that.
func (c *connection) idleLimit() (time.Duration, error) {
	name, timedOut := "idle_session_timeout", errIdle
	if c.transaction.isBlock {
		name, timedOut = "idle_in_transaction_session_timeout", errIdleInTransaction
	}
	return min(cmp.Or(c.settings.duration(name), c.config.IdleTimeout), c.config.IdleTimeout), timedOut
}
