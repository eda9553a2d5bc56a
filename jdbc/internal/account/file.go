package account

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// ErrNoAccount is wrapped by the error for a file of accounts that has none.
var ErrNoAccount = errors.New("it has no account")

func checkUser(user string) error {
	if user == "" || user[0] == '#' || strings.Contains(user, ":") || strings.ContainsFunc(user, unicode.IsSpace) {
		return errors.New("a user's name cannot be empty, start with #, or hold a colon or white space")
	}
	return nil
}

// Line returns a user's line in a file of accounts.
func Line(user, password string, native bool) (string, error) {
	if err := checkUser(user); err != nil {
		return "", err
	}
	hash, err := Hash(password, native)
	return user + ":" + hash, err
}

// Write adds a user's line to a file of accounts, or replaces it.
func Write(path, user, password string, native bool) error {
	line, err := Line(user, password, native)
	if err != nil {
		return err
	}
	return rewrite(path, os.O_CREATE, func(text string) (string, error) {
		_, err := parse(path, text)
		return withLine(text, user, line), err
	})
}

// Remove takes a user's line out of a file of accounts.
func Remove(path, user string) error {
	return rewrite(path, 0, func(text string) (string, error) {
		hashes, err := parse(path, text)
		if err == nil && hashes[user] == "" {
			return "", fmt.Errorf("%s: it has no account %q", path, user)
		}
		if len(hashes) == 1 { // a server takes a blank file for one that is being written
			return withLine(text, user, "# No account is left."), err
		}
		return withLine(text, user, ""), err
	})
}

// rewrite changes a file's text. A new file is private to its owner. An existing one is changed in place, so that it
// keeps its owner, its mode and the links to it.
func rewrite(path string, flags int, change func(text string) (string, error)) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	old, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	text, err := change(string(old))
	if err != nil {
		return err
	}
	// A server that reads the file before it is truncated must not find the tail of an old line.
	padding := strings.Repeat("\n", max(len(old)-len(text), 0))
	if _, err := file.WriteAt([]byte(text+padding), 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(text)))
}

// withLine returns a file's text with line in place of the user's old one, or else at the end. An empty line is left
// out.
func withLine(text, user, line string) string {
	if line != "" {
		line += "\n"
	}
	var changed strings.Builder
	for old := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(old), user+":") {
			changed.WriteString(line)
			line = ""
		} else {
			changed.WriteString(strings.TrimSuffix(old, "\n") + "\n")
		}
	}
	return changed.String() + line
}

// Parse reads lines of USER:HASH, of which there must be one. It skips lines that are blank or start with #.
func Parse(file, text string) (map[string]string, error) {
	hashes, err := parse(file, text)
	if err == nil && len(hashes) == 0 {
		return nil, fmt.Errorf("%s: %w", file, ErrNoAccount)
	}
	return hashes, err
}

func parse(file, text string) (map[string]string, error) {
	hashes := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		user, hash, ok := strings.Cut(line, ":")
		if !ok || user == "" {
			return nil, fmt.Errorf("%s:%d: an account is USER:HASH, as wayang account makes it", file, i+1)
		}
		if _, err := parseHash(hash); err != nil {
			return nil, fmt.Errorf("%s:%d: account %q: %w", file, i+1, user, err)
		}
		if hashes[user] != "" {
			return nil, fmt.Errorf("%s:%d: account %q is there twice", file, i+1, user)
		}
		hashes[user] = hash
	}
	return hashes, nil
}
