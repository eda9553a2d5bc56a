package syntax

import (
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/internal/base/scalar"
)

// settingPhrases are the settings that SQL names with several words.
var settingPhrases = indexPhrases(map[string]string{
	"time zone":                   "timezone",
	"session authorization":       "session_authorization",
	"transaction isolation level": "transaction_isolation",
})

// transactionModePhrases holds each mode's setting and value.
var transactionModePhrases = indexPhrases(map[string][2]string{
	"isolation level serializable":     {"transaction_isolation", "serializable"},
	"isolation level repeatable read":  {"transaction_isolation", "repeatable read"},
	"isolation level read committed":   {"transaction_isolation", "read committed"},
	"isolation level read uncommitted": {"transaction_isolation", "read uncommitted"},
	"read only":                        {"transaction_read_only", "on"},
	"read write":                       {"transaction_read_only", "off"},
	"deferrable":                       {"transaction_deferrable", "on"},
	"not deferrable":                   {"transaction_deferrable", "off"},
})

// transactionModes reads the following as settings, whose names get a prefix:
//
//	{mode [,]}
func (p *parser) transactionModes(prefix string) (modes []command.Setting) {
	for {
		mode, found := transactionModePhrases.accept(p)
		if !found {
			return modes
		}
		modes = append(modes, command.Setting{Name: prefix + mode[0], Values: []string{mode[1]}})
		p.accept(",")
	}
}

// setCommand reads what follows SET:
//
//	[SESSION | LOCAL] (setting | [SESSION CHARACTERISTICS AS] TRANSACTION transactionModes)
func (p *parser) setCommand() command.Command {
	set := command.Set{Local: p.accept("local")}
	if !p.at("session", "authorization") && !p.at("session", "characteristics") {
		p.accept("session")
	}
	switch {
	case p.accept("session", "characteristics", "as", "transaction"):
		set.Settings = p.transactionModes("default_")
	case p.at("transaction", "snapshot"):
		p.unsupported(p.place(), "SET TRANSACTION SNAPSHOT")
	case p.accept("transaction"):
		set.Settings, set.Local = p.transactionModes(""), true
	default:
		set.Settings = []command.Setting{p.setting()}
	}
	if len(set.Settings) == 0 {
		p.unexpected()
	}
	return set
}

// settingsWithoutTo are set without TO or =. Each word names the setting beside it.
var settingsWithoutTo = map[string]string{
	"timezone": "timezone", "session_authorization": "session_authorization", "role": "role",
	"names": "client_encoding", "schema": "search_path",
}

// setting reads:
//
//	name (TO | =) (DEFAULT | value,…) | TIME ZONE (LOCAL | INTERVAL … | value) | (NAMES | SCHEMA | ROLE) value
func (p *parser) setting() command.Setting {
	setting := command.Setting{Name: p.settingName()}
	if !p.accept("to") && !p.accept("=") {
		setting.Name = settingsWithoutTo[setting.Name]
	}
	switch {
	case setting.Name == "":
		p.unexpected()
	case p.accept("default"), setting.Name == "timezone" && p.accept("local"):
	case setting.Name == "timezone" && p.accept("interval"):
		setting.Values = []string{p.zoneOffset()}
	default:
		setting.Values = commaList(p, p.settingValue)
	}
	return setting
}

// zoneOffset reads the following, and returns its hours:
//
//	string [HOUR [TO MINUTE]]
func (p *parser) zoneOffset() string {
	at, text := p.place(), p.settingValue()
	var fields scalar.IntervalFields
	if p.accept("hour", "to", "minute") {
		fields = scalar.IntervalFields{First: "hour", Last: "minute"}
	} else if p.accept("hour") {
		fields = scalar.IntervalFields{First: "hour", Last: "hour"}
	}
	offset, err := fields.Parse(text)
	if err != nil || offset.Months != 0 || offset.Days != 0 {
		p.errorf(at, "%w: a time zone's interval has only hours and minutes", ErrSyntax)
	}
	return strconv.FormatFloat(float64(offset.Micros)/scalar.MicrosPerHour, 'f', -1, 64)
}

// settingName reads a name that may have several parts, in lower case.
func (p *parser) settingName() string {
	name, isPhrase := settingPhrases.accept(p)
	if isPhrase {
		return name
	}
	var parts []string
	for _, part := range p.qualifiedName().Name {
		parts = append(parts, strings.ToLower(part.Name))
	}
	return strings.Join(parts, ".")
}

// settingOrAll returns "" for ALL.
func (p *parser) settingOrAll() string {
	if p.accept("all") {
		return ""
	}
	return p.settingName()
}

// settingValue reads:
//
//	string | label | number
func (p *parser) settingValue() string {
	switch {
	case p.peek().Kind == StringToken:
		return p.take().Text
	case p.atSignedNumber():
		return p.signedNumber()
	default:
		return p.foldedName()
	}
}
