package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	gms "github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// What clients are told about the server. They choose what to ask by its version.
const (
	Version   = "8.0.33-Wayang"
	Charset   = "utf8mb4"
	Collation = "utf8mb4_0900_bin" // which compares by bytes and pads nothing, as Wayang does

	versionNumber = "80033"
	longestText   = 64 << 20
)

// The errors about variables.
var (
	ErrUnknownVariable = errors.New("unknown system variable")
	ErrWrongValue      = errors.New("wrong value")
)

// fixedVariables are true of this server whatever a client sets. Where a client cannot work with that, see
// [checkSupported].
var fixedVariables = map[string]any{
	"version": Version, "version_comment": "Wayang for Go", "license": "Apache-2.0", "lower_case_table_names": 2,
	"read_only": 1, "transaction_read_only": 1, "performance_schema": 0, "query_cache_size": 0,
	"character_set_client": Charset, "character_set_connection": Charset, "character_set_results": Charset,
	"character_set_server": Charset, "character_set_database": Charset,
	"collation_connection": Collation, "collation_server": Collation, "collation_database": Collation,
}

// ownDefaults are where this server starts from another value than go-mysql-server.
var ownDefaults = map[string]any{
	"sql_mode": "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO," +
		"NO_ENGINE_SUBSTITUTION",
	"transaction_isolation": "READ-COMMITTED", "group_concat_max_len": longestText, "sql_select_limit": math.MaxInt64,
	"system_time_zone": "UTC", "optimizer_switch": "", "innodb_strict_mode": 1,
}

var olderNames = map[string]string{"tx_isolation": "transaction_isolation", "tx_read_only": "transaction_read_only"}

// Session is what a connection adds to the meaning of its statements. The zero value has MySQL's defaults. A copy is
// not affected by later changes.
type Session struct {
	User, Database string
	ID             uint32
	// Defaults holds the server's own values of variables, such as its limits, and any variables that only it has.
	Defaults map[string]any

	mode      Mode
	variables map[string]any
	user      map[string]*operators.Literal
}

// Mode is the part of sql_mode that says how to read a statement.
type Mode struct {
	NoBackslashEscapes                     bool
	ansiQuotes, pipesAsConcat, realAsFloat bool
}

// Mode returns the mode in which the session's statements are written.
func (s *Session) Mode() Mode { return s.mode }

// withoutScope reads a name such as session.time_zone.
func withoutScope(written string) (name string, isGlobal bool) {
	scope, name, found := strings.Cut(written, ".")
	if !found || !hasWord(" session local global persist persist_only ", scope) {
		return written, false
	}
	return name, scope != "session" && scope != "local"
}

// variable returns a system variable's value, which is a string or a number.
func (s *Session) variable(name string, isGlobal bool) (value any, found bool) {
	name = withSynonym(olderNames, name)
	if value, found = s.variables[name]; found && !isGlobal {
		return value, true
	}
	for _, values := range []map[string]any{fixedVariables, s.Defaults, ownDefaults} {
		if value, found = values[name]; found {
			return value, true
		}
	}
	known, found := systemVariables()[name]
	return known.standard, found
}

// Text returns a system variable's value as text.
func (s *Session) Text(name string) string {
	value, _ := s.variable(name, false)
	return fmt.Sprint(value)
}

// Number returns the value of a numeric system variable.
func (s *Session) Number(name string) int64 {
	n, _ := strconv.ParseInt(s.Text(name), 10, 64) // one that is too large gives the largest
	return n
}

// TimeZone returns Wayang's name for the session's time zone. It is empty for the server's own.
func (s *Session) TimeZone() string {
	zone := s.Text("time_zone")
	if strings.EqualFold(zone, "system") {
		return ""
	}
	name, _ := kernel.ZoneName(zone) // it was checked when it was set
	return lo.CoalesceOrEmpty(name, "UTC")
}

// Timeout returns how long a query may take, or zero.
func (s *Session) Timeout() time.Duration {
	return time.Duration(min(s.Number("max_execution_time"), math.MaxUint32)) * time.Millisecond
}

func (s *Session) names() []string {
	all := slices.Concat(lo.Keys(systemVariables()), lo.Keys(ownDefaults), lo.Keys(s.Defaults))
	slices.Sort(all)
	return slices.Compact(all)
}

// Variables returns each system variable's name and value as SHOW VARIABLES lists them, in order.
func (s *Session) Variables(isGlobal bool) [][2]string {
	return lo.Map(s.names(), func(name string, _ int) [2]string {
		value, _ := s.variable(name, isGlobal)
		text := fmt.Sprint(value)
		if _, isSwitch := systemVariables()[name].of.(types.SystemBoolType); isSwitch {
			text = map[string]string{"0": "OFF", "1": "ON"}[text]
		}
		return [2]string{name, text}
	})
}

func (s *Session) unknown(name string) error {
	return fmt.Errorf("%w %q%s", ErrUnknownVariable, name, suggest.Hint(name, s.names()))
}

// read returns the value of @@name.
func (s *Session) read(written string) (*operators.Literal, error) {
	name, isGlobal := withoutScope(written)
	value, found := s.variable(name, isGlobal)
	if !found {
		return operators.NullOf(operators.Text), s.unknown(name)
	}
	switch value := value.(type) {
	case string:
		return textLiteral(value), nil
	case float64:
		return &operators.Literal{Of: operators.Double, Value: value}, nil
	default:
		return operators.NewNumber(fmt.Sprint(value))
	}
}

func (s *Session) userVariable(name string) *operators.Literal {
	return lo.ValueOr(s.user, name, operators.NullOf(operators.Null))
}

// valueOf returns the value of a function such as database(), or nil for any other.
func (s *Session) valueOf(function string) *operators.Literal {
	switch function {
	case "database", "schema":
		return textLiteral(s.Database)
	case "user", "current_user", "session_user", "system_user":
		return textLiteral(s.User)
	case "version":
		return textLiteral(Version)
	case "connection_id":
		return operators.Int(int64(s.ID))
	case "last_insert_id":
		return operators.Int(0)
	default:
		return nil
	}
}

func (s *Session) options() options {
	systemZone, _ := kernel.ZoneName(s.Text("system_time_zone"))
	return options{
		divisionPlaces: s.Number("div_precision_increment"), weekMode: s.Number("default_week_format"),
		groupConcatBytes: s.Number("group_concat_max_len"), systemZone: systemZone,
	}
}

// Assign sets a variable. If the assignment has a query, its Value must be that query's.
func (s *Session) Assign(a Assignment) error {
	if a.isUser {
		return s.assignUser(a.name, a.Value)
	}
	name := withSynonym(olderNames, a.name)
	value, found := s.variable(name, true)
	if !found {
		return s.unknown(name)
	}
	text := fmt.Sprint(value)
	if a.Value != nil {
		text = operators.FormatValue(a.Value.Of, a.Value.Value)
	}
	if _, isFixed := fixedVariables[name]; isFixed {
		return checkSupported(name, text)
	}
	value, err := converted(name, text)
	if err != nil {
		return err
	}
	s.variables = lo.Assign(s.variables, map[string]any{name: value})
	modes := strings.Split(s.Text("sql_mode"), ",")
	s.mode = Mode{
		NoBackslashEscapes: slices.Contains(modes, gms.NoBackslashEscapes),
		ansiQuotes:         slices.Contains(modes, gms.ANSIQuotes),
		pipesAsConcat:      slices.Contains(modes, gms.PipesAsConcat),
		realAsFloat:        slices.Contains(modes, gms.RealAsFloat),
	}
	return nil
}

// assignUser keeps a number or a binary string as it is, and anything else as text.
func (s *Session) assignUser(name string, value *operators.Literal) error {
	const mostVariables, mostBytes = 1024, 16 << 20
	switch t := value.Of; {
	case value.Value == nil:
		value = operators.NullOf(operators.Null)
	case t.Kind == operators.KindText, t.Kind == operators.KindDate, t.Kind == operators.KindTime,
		t.Kind == operators.KindInterval:
		value = textLiteral(operators.FormatValue(t, value.Value))
	case t.HasNanos():
		return fmt.Errorf("%w: a variable cannot hold nanoseconds", ErrWrongValue)
	case t.IsTimestamp():
		value = textLiteral(string(AppendDatetime(nil, value.Value.(int64))))
	}
	all := lo.Assign(s.user, map[string]*operators.Literal{name: value})
	size := 0
	for name, value := range all {
		text, _ := value.Value.(string)
		size += len(name) + len(text)
	}
	if len(all) > mostVariables || size > mostBytes {
		return fmt.Errorf("%w: a connection may have %d variables, of 16 MiB in all", ErrWrongValue, mostVariables)
	}
	s.user = all
	return nil
}

// converted checks the text of a variable's value, and returns the value.
func converted(name, text string) (any, error) {
	if name == "sql_mode" {
		return checkedModes(text)
	}
	if err := checkSupported(name, text); err != nil {
		return nil, err
	}
	t := systemVariables()[name].of
	if t == nil { // it is this server's own
		return text, nil
	}
	var given any = text
	if n, err := strconv.ParseInt(text, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		given = n
	}
	value, _, err := t.Convert(context.Background(), given)
	if err != nil {
		value, _, err = t.Convert(context.Background(), text)
	}
	if err != nil {
		return nil, fmt.Errorf("%w for %s: %q", ErrWrongValue, name, text)
	}
	return value, nil
}

func isUTF8(charset string) bool { return hasWord(" utf8 utf8mb3 utf8mb4 ", charset) }

// checkSupported refuses a value that would change results in a way that this server does not follow. The variables
// that only tune MySQL are kept and have no effect.
func checkSupported(name, text string) error {
	isSupported, value := true, strings.ToLower(text)
	switch name {
	case "character_set_client", "character_set_connection", "character_set_results":
		isSupported = isUTF8(value) || hasWord(" null default binary ", value)
	case "lc_time_names":
		isSupported = value == "en_us" || value == ""
	case "timestamp":
		isSupported = false
	case "sql_select_limit":
		isSupported = value != "0" && !strings.HasPrefix(value, "-")
	case "time_zone":
		if _, isZone := kernel.ZoneName(text); !isZone && value != "system" {
			return fmt.Errorf("%w: %q is neither a time zone's name nor an offset such as +01:00", ErrWrongValue, text)
		}
	}
	if !isSupported {
		return fmt.Errorf("the value %q for %s is %w", text, name, syntax.ErrUnsupported)
	}
	return nil
}

// sqlModes are the modes that this server follows, or that concern only writing, in MySQL's order.
var sqlModes = strings.Fields(`REAL_AS_FLOAT PIPES_AS_CONCAT ANSI_QUOTES IGNORE_SPACE ONLY_FULL_GROUP_BY
	NO_UNSIGNED_SUBTRACTION NO_DIR_IN_CREATE ANSI NO_AUTO_VALUE_ON_ZERO NO_BACKSLASH_ESCAPES STRICT_TRANS_TABLES
	STRICT_ALL_TABLES NO_ZERO_IN_DATE NO_ZERO_DATE ERROR_FOR_DIVISION_BY_ZERO TRADITIONAL NO_ENGINE_SUBSTITUTION`)

var combinedModes = map[string]string{
	"ANSI": "REAL_AS_FLOAT PIPES_AS_CONCAT ANSI_QUOTES IGNORE_SPACE ONLY_FULL_GROUP_BY",
	"TRADITIONAL": "STRICT_TRANS_TABLES STRICT_ALL_TABLES NO_ZERO_IN_DATE NO_ZERO_DATE ERROR_FOR_DIVISION_BY_ZERO " +
		"NO_ENGINE_SUBSTITUTION",
}

func checkedModes(text string) (string, error) {
	var chosen []string
	for _, mode := range lo.Compact(strings.Split(strings.ToUpper(strings.TrimSpace(text)), ",")) {
		if !slices.Contains(sqlModes, mode) {
			return "", fmt.Errorf("the sql_mode %q is %w", mode, syntax.ErrUnsupported)
		}
		chosen = append(append(chosen, mode), strings.Fields(combinedModes[mode])...)
	}
	inOrder := lo.Filter(sqlModes, func(mode string, _ int) bool { return slices.Contains(chosen, mode) })
	return strings.Join(inOrder, ","), nil
}
