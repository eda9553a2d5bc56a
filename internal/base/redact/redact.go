// Package redact keeps passwords out of text that people will read.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mask stands in for a secret.
const Mask = "***"

// The pattern errs on the side of hiding too much: a password that holds @, / or a space makes a URL malformed, and
// so is exactly the one that an error quotes.
var secretPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		inURL       = `:/+[^:/\s]*:(.*)@`
		asLogin     = `[^:/\s]:([^:/\s]+)@` // in a URL whose scheme is missing or mistyped
		inQuery     = `(?:password|passwd|pwd|secret|token|signature|sig|credential|access[_-]?key)=([^&\n]*)`
		asYAMLValue = `(?:password|secret)["']?:[ \t]+(.*)`
	)
	return regexp.MustCompile(`(?i)` + inURL + `|` + asLogin + `|` + inQuery + `|` + asYAMLValue)
})

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Secrets returns where text holds a password, in ascending order. A lone ${reference} is no secret.
func Secrets(text string) []Span {
	var spans []Span
	for _, match := range secretPattern().FindAllStringSubmatchIndex(text, -1) {
		for i := 2; i < len(match); i += 2 {
			if start, end := match[i], match[i+1]; start < end && !isReference(text[start:end]) {
				spans = append(spans, Span{start, end})
			}
		}
	}
	return spans
}

func isReference(text string) bool {
	return strings.HasPrefix(text, "${") && strings.Index(text, "}") == len(text)-1
}

// Text returns text with [Mask] in place of each password.
func Text(text string) string {
	var masked strings.Builder
	at := 0
	for _, secret := range Secrets(text) {
		masked.WriteString(text[at:secret.Start] + Mask)
		at = secret.End
	}
	return masked.String() + text[at:]
}
