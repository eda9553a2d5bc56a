package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// parameter is one of PostgreSQL's configuration parameters.
type parameter struct {
	initial string
	// parse returns a value as SHOW gives it. It refuses one that the server would not honour. A parameter without it
	// cannot be changed.
	parse         parser
	reported      bool // the client is told of each change
	ofTransaction bool // it lasts to the transaction's end, and starts as the parameter default_NAME
	isTuning      bool // it tunes PostgreSQL's own planner or executor, so SET warns that it has no effect
}

type parser func(value, user string) (string, error)

var parameters = withTunings(map[string]parameter{
	"application_name":                    {parse: anyText, reported: true},
	"client_encoding":                     {initial: "UTF8", parse: parseEncoding, reported: true},
	"client_min_messages":                 {initial: "notice", parse: oneOf(messageLevels...)},
	"idle_in_transaction_session_timeout": {initial: "0", parse: parseTimeout},
	"idle_session_timeout":                {initial: "0", parse: parseTimeout},
	"search_path":                         {initial: core.DefaultSchema, parse: parseSearchPath},
	"statement_timeout":                   {initial: "0", parse: parseTimeout},
	"timezone":                            {parse: parseZone, reported: true},
	"wayang.error_within":                 {parse: parseErrorBound},

	"default_transaction_deferrable": {initial: "off", parse: parseSwitch},
	"default_transaction_isolation":  {initial: "read committed", parse: parseIsolation},
	"default_transaction_read_only":  {initial: "on", parse: parseSwitch, reported: true},
	"transaction_deferrable":         {parse: parseSwitch, ofTransaction: true},
	"transaction_isolation":          {parse: parseIsolation, ofTransaction: true},
	"transaction_read_only":          {parse: parseSwitch, ofTransaction: true},

	// These take only the values that mean what the server does.
	"array_nulls":                 {initial: "on", parse: switchedTo("on")},
	"bytea_output":                {initial: "hex", parse: oneOf("hex")},
	"datestyle":                   {initial: "ISO, MDY", parse: parseDateStyle, reported: true},
	"extra_float_digits":          {initial: "1", parse: oneOf("1", "2", "3")},
	"intervalstyle":               {initial: "postgres", parse: oneOf("postgres"), reported: true},
	"lc_messages":                 {initial: "C", parse: oneOf("C")},
	"lc_monetary":                 {initial: "C", parse: oneOf("C")},
	"lc_numeric":                  {initial: "C", parse: oneOf("C")},
	"lc_time":                     {initial: "C", parse: oneOf("C")},
	"role":                        {initial: "none", parse: parseRole},
	"session_authorization":       {parse: parseUser, reported: true},
	"standard_conforming_strings": {initial: "on", parse: switchedTo("on"), reported: true},
	"transform_null_equals":       {initial: "off", parse: switchedTo("off")},

	// These govern what never happens here, such as a wait for a lock, so every value holds. Drivers set them.
	"check_function_bodies": {initial: "on", parse: parseSwitch},
	"escape_string_warning": {initial: "on", parse: parseSwitch},
	"geqo":                  {initial: "off", parse: parseSwitch},
	"jit":                   {initial: "off", parse: parseSwitch},
	"lock_timeout":          {initial: "0", parse: parseTimeout},
	"row_security":          {initial: "on", parse: parseSwitch},
	"synchronize_seqscans":  {initial: "off", parse: parseSwitch},
	"synchronous_commit":    {initial: "on", parse: oneOf("on", "off", "local", "remote_write", "remote_apply")},

	"default_tablespace":    {},
	"in_hot_standby":        {initial: "off", reported: true},
	"integer_datetimes":     {initial: "on", reported: true},
	"is_superuser":          {initial: "off", reported: true},
	"lc_collate":            {initial: "C"},
	"lc_ctype":              {initial: "C"},
	"max_connections":       {},
	"max_identifier_length": {initial: "63"},
	"max_index_keys":        {initial: "32"},
	"server_encoding":       {initial: "UTF8", reported: true},
	"server_version":        {initial: "15.0", reported: true},
	"server_version_num":    {initial: "150000"},
	"ssl":                   {},
})

// withTunings adds the parameters that cannot change an answer, and that pools and BI tools are often told to set.
func withTunings(table map[string]parameter) map[string]parameter {
	const switches = `bitmapscan gathermerge hashagg hashjoin indexonlyscan indexscan material memoize mergejoin nestloop
		parallel_hash partition_pruning seqscan sort`
	for name := range strings.FieldsSeq(switches) {
		table["enable_"+name] = parameter{initial: "on", parse: parseSwitch, isTuning: true}
	}
	for name, initial := range map[string]string{
		"cursor_tuple_fraction": "0.1", "effective_cache_size": "4GB", "from_collapse_limit": "8",
		"join_collapse_limit": "8", "max_parallel_workers_per_gather": "2", "plan_cache_mode": "auto",
		"random_page_cost": "4", "seq_page_cost": "1", "tcp_keepalives_count": "0", "tcp_keepalives_idle": "0",
		"tcp_keepalives_interval": "0", "work_mem": "4MB",
	} {
		table[name] = parameter{initial: initial, parse: anyText, isTuning: true}
	}
	return table
}

// spellings are the names that have capitals. Drivers compare them exactly.
var spellings = map[string]string{"datestyle": "DateStyle", "intervalstyle": "IntervalStyle", "timezone": "TimeZone"}

func spelling(name string) string { return cmp.Or(spellings[name], name) }

var messageLevels = strings.Fields("debug debug5 debug4 debug3 debug2 debug1 log info notice warning error")

// forCore returns what the settings mean for queries. Their values have been checked.
func (s *settings) forCore() core.Settings {
	path, _ := splitSearchPath(s.get("search_path"))
	return core.Settings{
		TimeZone: unlabelled(s.get("timezone")), SearchPath: path, Timeout: s.duration("statement_timeout"),
		ErrorWithin: s.get("wayang.error_within"),
	}
}

// zoneName returns the name under which scalar.LoadZone finds the session's zone.
func (s *settings) zoneName() string {
	name, _ := scalar.SessionZone(unlabelled(s.get("timezone")))
	return cmp.Or(name, "UTC")
}

func (s *settings) zone() scalar.Zone {
	zone, _ := scalar.LoadZone(s.zoneName())
	return zone
}

func (s *settings) duration(name string) time.Duration {
	duration, _ := readTimeout(s.get(name))
	return duration
}

func anyText(value, _ string) (string, error) { return value, nil }

func oneOf(choices ...string) parser {
	return func(value, _ string) (string, error) {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) })
		if i < 0 {
			return "", fmt.Errorf("the server supports only %s", strings.Join(choices, ", "))
		}
		return choices[i], nil
	}
}

func parseErrorBound(value, _ string) (string, error) {
	_, err := operators.ParseErrorSetting(value)
	return value, err
}

func parseSwitch(value, _ string) (string, error) {
	on, err := scalar.ParseBool(value)
	if on {
		return "on", nil
	}
	return "off", err
}

func switchedTo(position string) parser {
	return func(value, user string) (string, error) {
		value, err := parseSwitch(value, user)
		if err != nil {
			return "", err
		}
		return oneOf(position)(value, user)
	}
}

func parseUser(value, user string) (string, error) {
	if value != user {
		return "", errors.New("a session cannot change its user")
	}
	return value, nil
}

func parseRole(value, user string) (string, error) {
	if value == "none" {
		return value, nil
	}
	return parseUser(value, user)
}

func parseIsolation(value, _ string) (string, error) {
	return strings.ToLower(value), core.CheckIsolation(value)
}

// parseEncoding also takes SQL_ASCII, which asks for the server's bytes as they are.
func parseEncoding(value, _ string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII":
		return "SQL_ASCII", nil
	default:
		return "", errors.New("the server supports only UTF8; with psql, set PGCLIENTENCODING=UTF8")
	}
}

func parseDateStyle(value, _ string) (string, error) {
	const style = "ISO, MDY"
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		if !slices.Contains([]string{"iso", "mdy", "us", "noneuro", "noneuropean", "default"}, strings.TrimSpace(word)) {
			return "", errors.New("the server supports only " + style)
		}
	}
	return style, nil
}

// parseZone shows a number of hours as PostgreSQL does: <+02>-02, a label and then the offset with POSIX's sign.
func parseZone(value, _ string) (string, error) {
	name, err := scalar.SessionZone(unlabelled(value))
	if err != nil {
		return "", err
	}
	if _, err := strconv.ParseFloat(value, 64); err != nil {
		if strings.EqualFold(value, "utc") || strings.EqualFold(value, "gmt") {
			return strings.ToUpper(value), nil
		}
		return value, nil //nolint:nilerr // the value is a name
	}
	zone, err := scalar.LoadZone(cmp.Or(name, "UTC"))
	label, posixSign := string(scalar.AppendOffset(nil, zone.OffsetAt(0), false)), "-"
	if label[0] == '-' {
		posixSign = "+"
	}
	return "<" + label + ">" + posixSign + label[1:], err
}

// unlabelled replaces the label of a zone such as <+02>-02, which has no bearing on its clocks.
func unlabelled(shown string) string {
	if _, offset, isLabelled := strings.Cut(shown, ">"); isLabelled {
		return "UTC" + offset
	}
	return shown
}

// timeUnits are in descending order.
var timeUnits = []struct {
	name   string
	length time.Duration
}{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond},
	{"us", time.Microsecond}, {"", time.Millisecond},
}

// readTimeout reads a number and its unit, to the nearest millisecond.
func readTimeout(value string) (time.Duration, error) {
	value = strings.TrimSpace(value)
	digits := strings.TrimRightFunc(value, func(r rune) bool { return r >= 'a' && r <= 'z' })
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	for _, unit := range timeUnits {
		milliseconds := math.RoundToEven(number * float64(unit.length) / float64(time.Millisecond))
		if err == nil && unit.name == value[len(digits):] && milliseconds >= 0 && milliseconds <= math.MaxInt32 {
			return time.Duration(milliseconds) * time.Millisecond, nil
		}
	}
	return 0, errors.New("a time-out is 0 to 2147483647 milliseconds, or has one of the units us, ms, s, min, h and d")
}

// parseTimeout shows a time in the largest unit that holds it exactly.
func parseTimeout(value, _ string) (string, error) {
	duration, err := readTimeout(value)
	for _, unit := range timeUnits {
		if duration > 0 && duration%unit.length == 0 {
			return strconv.FormatInt(int64(duration/unit.length), 10) + unit.name, nil
		}
	}
	return "0", err
}

func parseSearchPath(value, _ string) (string, error) {
	_, err := splitSearchPath(value)
	return value, err
}

// splitSearchPath reads names with commas between. A name without quotes may hold any other character.
func splitSearchPath(value string) ([]string, error) {
	path, start, quoted := []string{}, 0, false
	for i, c := range value + "," {
		quoted = quoted != (c == '"')
		if c != ',' || quoted {
			continue
		}
		name := strings.TrimSpace(value[start:i])
		start = i + 1
		switch {
		case name == "" || name == `""`:
		case name[0] != '"':
			path = append(path, strings.ToLower(name))
		default:
			parts, err := sql.ParseName(compiler.Source{Text: name})
			if err != nil || len(parts) > 1 {
				return nil, errSearchPath
			}
			path = append(path, parts[0].Name)
		}
	}
	if quoted {
		return nil, errSearchPath
	}
	return path, nil
}

var errSearchPath = errors.New("a search path is names with commas between")

// quoteName quotes a name, unless it is a word in lower case.
func quoteName(name string) string {
	if name != "" && name[0] > '9' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
