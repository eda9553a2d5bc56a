package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
)

// Session is what SQL can ask about the connection that runs it. Any field may be left out.
type Session struct {
	// User is the value of current_user. The default is "wayang".
	User string
	// ProcessID is the value of pg_backend_pid().
	ProcessID int32
	// Settings returns the settings that current_setting and pg_settings show.
	Settings func() []Setting
	// Set carries out set_config, and returns the value as it is then shown. It may be called concurrently, and more than
	// once for one call in a query. Without it, set_config is refused.
	Set func(name, value string, local bool) (string, error)
	// Connections returns the connections that pg_stat_activity shows, and that SQL can stop.
	Connections func() []Connection
}

// Setting is a named value of a [Session].
type Setting struct{ Name, Value string }

const (
	serverVersion = "15.0"
	encodingName  = "UTF8"
)

// The conditions of the system's functions, beside those of package scalar.
var (
	errUnknownObject   = &scalar.Condition{SQLState: "42704"}
	errUnknownSchema   = &scalar.Condition{SQLState: "3F000"}
	errUnknownFunction = &scalar.Condition{SQLState: "42883"}
	errFixedSetting    = &scalar.Condition{SQLState: "55P02"}
)

func (s *System) user() string { return cmp.Or(s.config.Session.User, catalog.DefaultName) }

// settings returns the session's settings, and the defaults of those that it lacks.
func (s *System) settings() []Setting {
	var own []Setting
	if s.config.Session.Settings != nil {
		own = s.config.Session.Settings()
	}
	defaults := []Setting{
		{"server_version", serverVersion}, {"server_version_num", "150000"},
		{"server_encoding", encodingName}, {"client_encoding", encodingName},
		{"search_path", cmp.Or(strings.Join(s.config.SearchPath, ", "), catalog.DefaultSchema)},
		{"TimeZone", cmp.Or(s.config.TimeZone, "UTC")},
		{"default_table_access_method", "heap"}, {"default_tablespace", ""},
	}
	return lo.UniqBy(slices.Concat(own, defaults), func(setting Setting) string { return strings.ToLower(setting.Name) })
}

func sessionFunctions() map[string]function {
	text, name, boolean := operators.Text, operators.Name, operators.Boolean
	return map[string]function{
		"version":          returning(text).always("PostgreSQL " + serverVersion + " (Wayang)"),
		"current_user":     returning(name).from(currentUser),
		"current_database": returning(name).from(currentDatabase),
		"current_schema":   returning(name).from(currentSchema),
		"current_schemas":  returning(operators.List(name), boolean).from(currentSchemas),
		"current_setting":  returning(text, text, boolean).optional(1).fallibly(currentSetting),
		"set_config":       returning(text, text, text, boolean).withEffect().fallibly(setConfig),
		"pg_backend_pid":   returning(operators.Integer).from(processID),

		"pg_advisory_unlock_all":  returning(text).always(""), // pools call it; no session can take such a lock
		"pg_is_in_recovery":       returning(boolean).always(false),
		"pg_my_temp_schema":       returning(operators.OID).always(int64(0)),
		"pg_is_other_temp_schema": returning(boolean, operators.OID).always(false),
		"pg_client_encoding":      returning(name).always(encodingName),
		"getdatabaseencoding":     returning(name).always(encodingName),
		"pg_encoding_to_char":     returning(name, operators.Integer).from(encodingToChar),
		"pg_char_to_encoding":     returning(operators.Integer, text).from(charToEncoding),
	}
}

func currentUser(s *System, _ arguments) operators.Value { return s.user() }

func currentDatabase(s *System, _ arguments) operators.Value { return s.config.Database }

func currentSchema(s *System, _ arguments) operators.Value { return s.searchedSchemas()[0] }

func currentSchemas(s *System, args arguments) operators.Value {
	names := s.searchedSchemas()
	if args[0] == true && !slices.Contains(names, catalog.PostgresSchema) {
		names = slices.Insert(names, 0, catalog.PostgresSchema)
	}
	return lo.ToAnySlice(names)
}

func currentSetting(s *System, args arguments) (operators.Value, error) {
	var names []string
	for _, setting := range s.settings() {
		if strings.EqualFold(setting.Name, args.text(0)) {
			return setting.Value, nil
		}
		names = append(names, setting.Name)
	}
	if len(args) > 1 && args[1] == true {
		return nil, nil
	}
	return nil, errUnknownObject.Errorf("unknown setting %q%s", args.text(0), suggest.Hint(args.text(0), names))
}

func setConfig(s *System, args arguments) (operators.Value, error) {
	if s.config.Session.Set == nil {
		return nil, errFixedSetting.Errorf("only a session of PostgreSQL's protocol has settings to change")
	}
	return s.config.Session.Set(args.text(0), args.text(1), args[2] == true)
}

func processID(s *System, _ arguments) operators.Value { return int64(s.config.Session.ProcessID) }

func encodingToChar(_ *System, args arguments) operators.Value {
	if args[0] != utf8Encoding {
		return ""
	}
	return encodingName
}

func charToEncoding(_ *System, args arguments) operators.Value {
	const unknown int64 = -1
	if !strings.EqualFold(strings.ReplaceAll(args.text(0), "-", ""), encodingName) {
		return unknown
	}
	return utf8Encoding
}
