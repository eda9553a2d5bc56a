package eval

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/regex"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// The functions here choose among matches as PostgreSQL does: a dot matches a newline, and the longest match wins
// unless the quantifiers are lazy.
var matchKernels = map[operators.Func]kernel{
	"regexp_match":             withMatcher("ci", 2, firstMatchGroups),
	"regexp_matches":           withMatcher("cgi", 2, everyMatchGroups),
	"regexp_instr":             withMatcher("ci", 5, matchPosition),
	operators.CountMatchesFrom: withMatcher("ci", 3, countMatchesFrom),
	operators.MatchFrom:        withMatcher("ci", 4, matchText),
	operators.ReplaceMatchFrom: withMatcher("cgi", 5, replaceMatchFrom),
}

// A matcher is a compiled pattern.
type matcher struct {
	*regex.Regexp
	looksBack    bool // it has ^ or \b, so it cannot search a text's end alone
	greedy, lazy bool // it has such a quantifier
}

func (m *matcher) inspect(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpBeginLine, syntax.OpBeginText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		m.looksBack = true
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		isLazy := tree.Flags&syntax.NonGreedy != 0
		isFixed := tree.Op == syntax.OpRepeat && tree.Min == tree.Max
		m.lazy = m.lazy || isLazy
		m.greedy = m.greedy || !isLazy && !isFixed
	}
	for _, part := range tree.Sub {
		m.inspect(part)
	}
}

func matcherCompiler(options string) func(string) (*matcher, error) {
	return func(pattern string) (*matcher, error) {
		compiled, err := regexpCompiler("(?s)" + options)(pattern)
		if err != nil {
			return nil, err
		}
		tree, err := syntax.Parse(compiled.String(), syntax.Perl)
		if err != nil {
			return nil, err
		}
		m := &matcher{Regexp: compiled}
		m.inspect(tree)
		if m.greedy && m.lazy {
			return nil, scalar.ErrInvalidPattern.Errorf(
				"%s has both greedy and lazy quantifiers, which only regexp_extract supports", scalar.Quote(pattern))
		}
		if !m.lazy {
			m.Longest()
		}
		return m, nil
	}
}

// A matchSearch calls visit with each match in a row's text from a position on, until visit returns false.
type matchSearch func(r row, start int64, visit func(match []int) bool) error

// withMatcher plans a function that has its flags at the given position.
func withMatcher(knownFlags string, flagsAt int, plan func(matchSearch) kernel) kernel {
	return planned(func(*operators.Call) kernel {
		compile := withFlags(knownFlags, matcherCompiler)
		return plan(func(r row, start int64, visit func([]int) bool) error {
			m, err := compile(r, r.text(flagsAt))
			if err != nil {
				return err
			}
			return m.search(r, start, visit)
		})
	})
}

func (m *matcher) search(r row, start int64, visit func(match []int) bool) error {
	text := r.text(0)
	switch {
	case start < 1:
		return invalidParameter("start", start)
	case start > 1 && m.looksBack:
		return scalar.ErrInvalidPattern.Errorf(`a pattern with ^ or \b is supported only with the start 1`)
	case start > 1 && start-1 > charLength(text):
		return nil
	case m.looksBack:
		matches, err := findMatches(r, m.Regexp, -1)
		for _, match := range matches {
			if !visit(match) {
				break
			}
		}
		return err
	}
	for from := len(prefix(text, start-1)); from <= len(text); {
		match := m.First(text[from:])
		for i, offset := range match {
			if offset >= 0 {
				match[i] += from
			}
		}
		if match == nil || !visit(match) {
			break
		}
		from = match[1]
		if match[0] == match[1] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
		}
	}
	return r.frame.scope.ctx.Err()
}

func invalidParameter(name string, value int64) error {
	return scalar.ErrInvalidArgument.Errorf("invalid value for parameter %q: %d", name, value)
}

// appendGroups adds a list of a match's groups, or of the whole match if the pattern has no group.
func appendGroups(lists *vector.Vector, text string, match []int) {
	if len(match) > 2 {
		match = match[2:]
	}
	for i := 0; i < len(match); i += 2 {
		if match[i] < 0 {
			lists.Children[0].AppendNull()
		} else {
			lists.Children[0].AppendText(text[match[i]:match[i+1]])
		}
	}
	lists.EndValue()
}

func firstMatchGroups(search matchSearch) kernel {
	return appends(func(out *vector.Vector, r row) error {
		before := out.Len
		err := search(r, 1, func(match []int) bool {
			appendGroups(out, r.text(0), match)
			return false
		})
		if out.Len == before {
			out.AppendNull()
		}
		return err
	})
}

func everyMatchGroups(search matchSearch) kernel {
	return appends(func(out *vector.Vector, r row) error {
		var errFull error
		err := search(r, 1, func(match []int) bool {
			appendGroups(out.Children[0], r.text(0), match)
			errFull = r.frame.scope.check(sizeOf(out.Children[0]))
			return errFull == nil && strings.Contains(r.text(2), "g")
		})
		out.EndValue()
		if err != nil {
			return err
		}
		return errFull
	})
}

// group returns the bounds of a group in the nth match from the position that is the third argument, or nil.
func (search matchSearch) group(r row, n, group int64) (bounds []int, err error) {
	if n < 1 {
		return nil, invalidParameter("n", n)
	}
	if group < 0 {
		return nil, invalidParameter("subexpr", group)
	}
	err = search(r, r.int(2), func(match []int) bool {
		n--
		if len(match) == 2 && group == 1 { // in PostgreSQL, a pattern without groups is its own first group
			group = 0
		}
		if n == 0 && group < int64(len(match)/2) && match[2*group] >= 0 {
			bounds = match[2*group:][:2]
		}
		return n > 0
	})
	return bounds, err
}

func matchPosition(search matchSearch) kernel {
	return nary(func(r row) (int64, error) {
		end := r.int(4)
		if end != 0 && end != 1 {
			return 0, invalidParameter("endoption", end)
		}
		bounds, err := search.group(r, r.int(3), r.int(6))
		if bounds == nil {
			return 0, err
		}
		return charLength(r.text(0)[:bounds[end]]) + 1, err
	})
}

func matchText(search matchSearch) kernel {
	return nary(func(r row) (string, error) {
		bounds, err := search.group(r, r.int(3), r.int(5))
		switch {
		case err != nil:
			return "", err
		case bounds == nil:
			return "", errNull
		default:
			return r.text(0)[bounds[0]:bounds[1]], nil
		}
	})
}

func countMatchesFrom(search matchSearch) kernel {
	return nary(func(r row) (count int64, err error) {
		err = search(r, r.int(2), func([]int) bool {
			count++
			return true
		})
		return count, err
	})
}

func replaceMatchFrom(search matchSearch) kernel {
	return writes(func(dst []byte, r row) ([]byte, error) {
		text, wanted := r.text(0), r.int(4)
		if wanted < 0 {
			return nil, invalidParameter("n", wanted)
		}
		done, seen, limit := 0, int64(0), len(dst)+maxTextBytes
		err := search(r, r.int(3), func(match []int) bool {
			seen++
			if wanted == 0 || seen == wanted {
				dst = appendReplacement(append(dst, text[done:match[0]]...), limit, r.text(2), text, match)
				done = match[1]
			}
			return seen != wanted
		})
		return append(dst, text[done:]...), err
	})
}
