package account

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/job/catalog"
)

// everyone stands for every account, in place of a user's name.
const everyone = "*"

// grantsVersion is that of a file of grants, whether or not the file has a line that says so.
const grantsVersion = 1

// Grants holds what each user may read, as wayang.WithGrants takes it.
type Grants map[string][]string

// Of returns what a user may read, with what everyone may.
func (g Grants) Of(user string) []string {
	return slices.Concat(g[user], g[everyone])
}

// All returns each name that anyone is granted, once.
func (g Grants) All() []string {
	all := slices.Concat(slices.Collect(maps.Values(g))...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Check returns the error of a grant that cannot be read.
func (g Grants) Check() error {
	for user, names := range g {
		if _, err := parseAll(names); err != nil {
			return fmt.Errorf("the grants of %q: %w", user, err)
		}
	}
	return nil
}

func parseAll(names []string) (grants []catalog.Grant, err error) {
	grants = make([]catalog.Grant, len(names))
	for i, name := range names {
		grants[i], err = catalog.ParseGrant(name)
		if err != nil {
			return nil, err
		}
	}
	return grants, nil
}

// grantLine is a line of USER: NAME, NAME # comment. Any other kind of line has no user.
type grantLine struct {
	user, comment string
	names         []string
}

func (l grantLine) String() string {
	return strings.TrimSpace(l.user + ": " + strings.Join(l.names, ", ") + " " + l.comment)
}

func parseGrantLine(text string) (line grantLine, err error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if text == "" || text[0] == '#' {
		return line, nil
	}
	words := strings.Fields(text)
	if len(words) > 1 && words[0] == "version" && !strings.HasPrefix(words[1], ":") {
		if words[1] != strconv.Itoa(grantsVersion) {
			return line, fmt.Errorf("this release of Wayang reads only version %d of a file of grants", grantsVersion)
		}
		return line, nil
	}
	user, list, found := strings.Cut(text, ":")
	line.user = strings.TrimSpace(user)
	// A hash is not quoted back, in case this is the file of accounts.
	if _, err := parseHash(list); !found || checkUser(line.user) != nil || err == nil {
		return line, errors.New("a line of grants is USER: NAME, NAME")
	}
	line.names, line.comment = splitNames(list)
	_, err = parseAll(line.names)
	return line, err
}

// splitNames cuts a list at its commas and at the start of its comment, except within double quotes.
func splitNames(list string) (names []string, comment string) {
	start, quoted := 0, false
	for i, r := range list + "#" {
		if r == '"' {
			quoted = !quoted
		}
		if i < len(list) && (quoted || r != ',' && r != '#') {
			continue
		}
		if name := strings.TrimSpace(list[start:i]); name != "" {
			names = append(names, name)
		}
		if r == '#' {
			return names, list[i:]
		}
		start = i + 1
	}
	return names, ""
}

// ParseGrants reads a file of grants. A user may have several lines.
func ParseGrants(file, text string) (Grants, error) {
	grants := Grants{}
	for i, text := range strings.Split(text, "\n") {
		line, err := parseGrantLine(text)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		if line.user != "" {
			grants[line.user] = append(grants[line.user], line.names...)
		}
	}
	return grants, nil
}

// Grant adds a line with those of the names that a user lacks to a file of grants, which it makes if need be.
func Grant(path, user string, names []string) error {
	wanted, err := parseAll(names)
	if err = errors.Join(checkUser(user), err); err != nil {
		return err
	}
	for _, name := range names {
		if read, _ := splitNames(name); !slices.Equal(read, []string{name}) || strings.Contains(name, "\n") {
			return fmt.Errorf("%q would not be read back from a file of grants as one name", name)
		}
	}
	return rewrite(path, os.O_CREATE, func(text string) (string, error) {
		grants, err := ParseGrants(path, text)
		if err != nil {
			return "", err
		}
		line := grantLine{user: user}
		held, err := parseAll(grants[user])
		for i, grant := range wanted {
			if !slices.ContainsFunc(held, grant.Equal) {
				line.names, held = append(line.names, names[i]), append(held, grant)
			}
		}
		if text == "" {
			text = fmt.Sprintf("version %d\n", grantsVersion)
		}
		if len(line.names) == 0 {
			return text, err
		}
		return strings.TrimSuffix(text, "\n") + "\n" + line.String() + "\n", err
	})
}

// Revoke takes names from a user's lines in a file of grants. If the user lacks one, it changes nothing.
func Revoke(path, user string, names []string) error {
	return rewrite(path, 0, func(text string) (string, error) {
		grants, err := ParseGrants(path, text)
		if err != nil {
			return "", err
		}
		revoked, err := parseAll(names)
		if err != nil {
			return "", err
		}
		held, err := parseAll(grants[user])
		for i, grant := range revoked {
			if !slices.ContainsFunc(held, grant.Equal) {
				return "", fmt.Errorf("%s: no line of %q has the grant %s; those lines have %q", path, user, names[i], grants[user])
			}
		}
		return withoutGrants(text, user, revoked), err
	})
}

// withoutGrants takes a text that [ParseGrants] has accepted.
func withoutGrants(text, user string, revoked []catalog.Grant) string {
	var kept strings.Builder
	for text := range strings.Lines(text) {
		line, _ := parseGrantLine(text)
		count := len(line.names)
		line.names = slices.DeleteFunc(line.names, func(name string) bool {
			grant, _ := catalog.ParseGrant(name)
			return line.user == user && slices.ContainsFunc(revoked, grant.Equal)
		})
		if len(line.names) == count {
			kept.WriteString(text)
		} else if len(line.names) > 0 {
			kept.WriteString(line.String() + "\n")
		}
	}
	return kept.String()
}
