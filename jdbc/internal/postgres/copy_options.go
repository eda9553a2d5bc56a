package postgres

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// copyOptions are those of a COPY, with their defaults filled in.
type copyOptions struct {
	format                   string
	header                   bool
	null                     string
	delimiter, quote, escape byte
	quotesAll                bool
	quoted                   []string // the columns that are always quoted
}

// formatsWith holds the formats that take each option.
var formatsWith = map[string]string{
	"format": "text csv binary", "encoding": "text csv binary", "delimiter": "text csv", "null": "text csv",
	"header": "text csv", "quote": "csv", "escape": "csv", "force_quote": "csv",
}

func readCopyOptions(given []command.Setting) (copyOptions, error) {
	o := copyOptions{format: "text", delimiter: '\t', null: `\N`}
	for _, option := range given {
		if option.Name == "format" {
			o.format = strings.Join(option.Values, ",")
		}
	}
	switch o.format {
	case "text", "binary":
	case "csv":
		o.delimiter, o.null, o.quote = ',', "", '"'
	default:
		return o, core.Errorf(core.StateBadSetting, "COPY's format is text, csv or binary, not %q", o.format)
	}
	seen := map[string]bool{}
	for _, option := range given {
		if seen[option.Name] {
			return o, core.Errorf(core.StateSyntax, "COPY has the option %s twice", option.Name)
		}
		seen[option.Name] = true
		if err := o.set(option); err != nil {
			return o, err
		}
	}
	o.escape = cmp.Or(o.escape, o.quote)
	return o, o.check()
}

func (o *copyOptions) set(option command.Setting) (err error) {
	formats, known := formatsWith[option.Name]
	if !known {
		hint := suggest.Hint(option.Name, slices.Sorted(maps.Keys(formatsWith)))
		return core.Errorf(core.StateSyntax, "COPY has no option %q%s", option.Name, hint)
	}
	if !slices.Contains(strings.Fields(formats), o.format) {
		return core.Errorf(core.StateUnsupported, "COPY's option %s does not go with the format %q", option.Name, o.format)
	}
	value := strings.Join(option.Values, ",")
	switch option.Name {
	case "header":
		o.header, err = scalar.ParseBool(cmp.Or(value, "on"))
	case "encoding":
		_, err = parseEncoding(value, "")
	case "null":
		o.null = value
	case "force_quote":
		o.quotesAll, o.quoted = option.Values == nil, option.Values
	case "delimiter", "quote", "escape":
		if len(value) != 1 {
			return core.Errorf(core.StateUnsupported, "COPY's %s must be a single one-byte character", option.Name)
		}
		*map[string]*byte{"delimiter": &o.delimiter, "quote": &o.quote, "escape": &o.escape}[option.Name] = value[0]
	}
	if err != nil {
		return core.Errorf(core.StateBadSetting, "COPY's option %s: %v", option.Name, err)
	}
	return nil
}

// check refuses options under which the rows could not be read back.
func (o *copyOptions) check() error {
	const inEscapes = `\.abcdefghijklmnopqrstuvwxyz0123456789`
	var problem string
	switch delimiter := string(o.delimiter); {
	case strings.ContainsAny(delimiter+o.null, "\r\n"):
		problem = "its delimiter and its NULL cannot hold a line break"
	case o.format == "text" && strings.Contains(inEscapes, delimiter):
		problem = "its delimiter cannot be " + scalar.Quote(delimiter)
	case o.delimiter == o.quote:
		problem = "its delimiter and its quote must differ"
	case strings.ContainsAny(o.null, delimiter+string(o.quote)):
		return core.Errorf(core.StateUnsupported, "COPY cannot run: its NULL cannot hold its delimiter or its quote")
	default:
		return nil
	}
	return core.Errorf(core.StateBadSetting, "COPY cannot run: %s", problem)
}
