// Package regex finds the matches that the standard regexp package finds, several times faster on short texts.
//
// It runs that package's own compiled program with a backtracking search, which consumes a run of a character class
// or a literal at a time, and looks at the next byte before it tries a branch. Backtracking can take exponential time,
// so each search has a budget of steps in proportion to its text. Past that, the standard package answers.
package regex

import (
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// The limits of the backtracking search.
const (
	mostInstructions = 300
	longestText      = 1 << 16
	stepsPerByte     = 32
	stepsPerText     = 256
	deepest          = 2000
)

// Regexp is a compiled pattern. It is for one goroutine, and each result is valid until the next call.
type Regexp struct {
	*regexp.Regexp
	program  *program // nil if it is too large
	required literals
	search   search
	bounds   []int
	matches  [][]int
}

// Compile is [regexp.Compile].
func Compile(pattern string) (*Regexp, error) {
	standard, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	compiled, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	r := &Regexp{Regexp: standard, required: requiredIn(tree)}
	if len(compiled.Inst) <= mostInstructions {
		r.program = newProgram(compiled)
	}
	return r, nil
}

// Longest is [regexp.Regexp.Longest].
func (r *Regexp) Longest() {
	r.Regexp.Longest()
	r.search.longest = true
}

// start prepares a search that records so many bounds, and reports whether backtracking can do it.
func (r *Regexp) start(text string, bounds int) bool {
	r.search.reset(text, bounds)
	return r.program != nil && len(text) <= longestText && utf8.ValidString(text)
}

// Matches reports whether the text has a match.
func (r *Regexp) Matches(text string) bool {
	if !r.required.areIn(text) {
		return false
	}
	if r.start(text, 0) {
		found := r.search.find(r.program, 0)
		if !r.search.gaveUp() {
			return found
		}
	}
	return r.MatchString(text)
}

// First is [regexp.Regexp.FindStringSubmatchIndex].
func (r *Regexp) First(text string) []int {
	matches := r.All(text, 1)
	if len(matches) == 0 {
		return nil
	}
	return matches[0]
}

// All is [regexp.Regexp.FindAllStringSubmatchIndex].
func (r *Regexp) All(text string, most int) [][]int {
	if !r.required.areIn(text) {
		return nil
	}
	s := &r.search
	if !r.start(text, 2*(r.NumSubexp()+1)) {
		return r.FindAllStringSubmatchIndex(text, most)
	}
	r.bounds, r.matches = r.bounds[:0], r.matches[:0]
	for from, previousEnd := 0, -1; from <= len(text) && len(r.matches) != most && s.find(r.program, from); {
		if s.gaveUp() {
			return r.FindAllStringSubmatchIndex(text, most)
		}
		start, end := s.best[0], s.best[1]
		if end > start || start != previousEnd { // an empty match does not count right after another match
			r.bounds = append(r.bounds, s.best...)
			r.matches = append(r.matches, r.bounds[len(r.bounds)-len(s.best):])
		}
		if end == from {
			from = s.after(from)
		} else {
			from = end
		}
		previousEnd = end
	}
	return r.matches
}
