package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// tutorialBlock matches a block of code, and the file's name if the sentence before it ends in one.
	tutorialBlock = regexp.MustCompile("(?s)(?:`([^`\\s]+)`:\n\n)?```(\\w+)\n(.*?)```")
	shellWord     = regexp.MustCompile(`"[^"]*"|\S+`)
)

// TestTutorial saves the tutorial's files, runs its console blocks, and compares what they print. An ellipsis in the
// output that is shown stands for any text.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../pipelines/nightly")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	job, err := os.ReadFile("nightly.yaml")
	if err != nil || !strings.Contains(string(page), string(job)) {
		t.Errorf("the tutorial does not show nightly.yaml as it is (%v)", err)
	}
	// These are left by anyone who has run the job in place.
	if err := errors.Join(os.RemoveAll("out"), os.RemoveAll("shop.db"), os.RemoveAll("mart.db")); err != nil {
		t.Fatal(err)
	}
	commands := 0
	for _, block := range tutorialBlock.FindAllStringSubmatch(string(page), -1) {
		name, language, text := block[1], block[2], block[3]
		if language == "console" {
			for _, session := range strings.Split("\n"+text, "\n$ ")[1:] {
				checkSession(t, session)
				commands++
			}
		} else if name != "" {
			err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o750), os.WriteFile(name, []byte(text), 0o600))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if want := strings.Count(string(page), "\n$ "); commands != want || want == 0 {
		t.Errorf("%d of %d commands were run", commands, want)
	}
}

// checkSession runs a command, which may go on after a backslash, and checks the output that follows it.
func checkSession(t *testing.T, session string) {
	t.Helper()
	command, shown, _ := strings.Cut(strings.ReplaceAll(session, "\\\n", " "), "\n")
	var args []string
	for _, word := range shellWord.FindAllString(command, -1)[1:] {
		args = append(args, strings.Trim(word, `"`))
	}
	var terminal strings.Builder
	status := execute(t.Context(), args, strings.NewReader(""), &terminal, &terminal)
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*")
	if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(terminal.String())) {
		t.Errorf("$ %s\nprints\n%s\nbut the tutorial shows\n%s", command, &terminal, shown)
	}
	if fails := strings.Contains(shown, "assertion failed"); fails != (status == failed) {
		t.Errorf("$ %s\nends with status %d", command, status)
	}
}
