package eval

import (
	"context"
	"errors"
	"regexp/syntax"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/regex"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A regexps compiles a row's pattern, its second argument, under some flags. Matching is slow, so it also fails once
// the work is cancelled.
type regexps func(r row, flags string) (*regex.Regexp, error)

// withRegexps plans a function that takes the given flags: c and i for whether case counts, g for every match.
func withRegexps(knownFlags string, plan func(compile regexps) kernel) kernel {
	return planned(func(*operators.Call) kernel { return plan(withFlags(knownFlags, regexpCompiler)) })
}

// withFlags returns what compiles a row's pattern under the flags of that row.
func withFlags[T any](
	knownFlags string, compiler func(options string) func(string) (*T, error),
) func(r row, flags string) (*T, error) {
	exact, folding := remembered(compiler("")), remembered(compiler("(?i)"))
	return func(r row, flags string) (*T, error) {
		err := r.frame.scope.ctx.Err()
		if err != nil {
			return nil, err
		}
		if unknown := strings.Trim(flags, knownFlags); unknown != "" {
			return nil, scalar.ErrInvalidArgument.Errorf("invalid regular expression option %q; the options are %s",
				prefix(unknown, 1), strings.Join(strings.Split(knownFlags, ""), ", "))
		}
		if strings.LastIndexByte(flags, 'i') > strings.LastIndexByte(flags, 'c') {
			return folding(r.text(1))
		}
		return exact(r.text(1))
	}
}

func regexpCompiler(options string) func(string) (*regex.Regexp, error) {
	return func(pattern string) (*regex.Regexp, error) {
		compiled, err := regex.Compile(options + pattern)
		if fault, ok := errors.AsType[*syntax.Error](err); ok {
			return nil, scalar.ErrInvalidPattern.Errorf("invalid regular expression %s: %s",
				scalar.Quote(pattern), fault.Code)
		}
		return compiled, err
	}
}

func regexpLike(compile regexps) kernel {
	return nary(func(r row) (bool, error) {
		pattern, err := compile(r, r.text(2))
		if err != nil {
			return false, err
		}
		text, ctx := r.text(0), r.frame.scope.ctx
		if len(text)*len(pattern.String()) <= longMatch {
			return pattern.Matches(text), nil
		}
		return pattern.MatchReader(cancellableText{ctx, strings.NewReader(text)}), ctx.Err()
	})
}

// cancellableText ends early once the work is cancelled, which is the only way to stop a match.
type cancellableText struct {
	ctx  context.Context
	text *strings.Reader
}

func (c cancellableText) ReadRune() (rune, int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return c.text.ReadRune()
}

func regexpCount(compile regexps) kernel {
	return nary(func(r row) (int64, error) {
		pattern, err := compile(r, r.text(2))
		if err != nil {
			return 0, err
		}
		return countMatches(pattern, r.text(0)), nil
	})
}

// countMatches keeps no list of the matches in a long text, since that can take a hundred times the text's memory.
func countMatches(pattern *regex.Regexp, text string) int64 {
	const short = 1 << 10
	if len(text) <= short {
		return int64(len(pattern.All(text, -1)))
	}
	var count int64
	pattern.ReplaceAllStringFunc(text, func(string) string {
		count++
		return ""
	})
	return count
}

// findMatches lists the first matches in a row's text, or all if most is negative. It fails if there is no room for
// the list.
func findMatches(r row, pattern *regex.Regexp, most int) ([][]int, error) {
	const listBytes, groupBytes = 48, 16
	text := r.text(0)
	bytesEach := int64(listBytes + groupBytes*(pattern.NumSubexp()+1))
	if most < 0 && int64(len(text))*bytesEach > freeBytes {
		size := countMatches(pattern, text) * bytesEach
		if size > freeBytes {
			err := r.frame.scope.checkScratch(size)
			if err != nil {
				return nil, err
			}
		}
	}
	return pattern.All(text, most), nil
}

func regexpExtract(compile regexps) kernel {
	return nary(func(r row) (string, error) {
		text, group := r.text(0), r.int(2)
		pattern, err := compile(r, "")
		if err != nil {
			return "", err
		}
		if group < 0 || group > int64(pattern.NumSubexp()) {
			return "", scalar.ErrInvalidArgument.Errorf("%s has no group %d", scalar.Quote(r.text(1)), group)
		}
		match := pattern.First(text)
		if match == nil || match[2*group] < 0 {
			return "", errNull
		}
		return text[match[2*group]:match[2*group+1]], nil
	})
}

func regexpReplace(compile regexps) kernel {
	return writes(func(dst []byte, r row) ([]byte, error) {
		text, flags, most := r.text(0), r.text(3), 1
		pattern, err := compile(r, flags)
		if err != nil {
			return nil, err
		}
		if strings.Contains(flags, "g") {
			most = -1
		}
		matches, err := findMatches(r, pattern, most)
		if err != nil {
			return nil, err
		}
		done, limit := 0, len(dst)+maxTextBytes
		for _, match := range matches {
			dst = appendReplacement(append(dst, text[done:match[0]]...), limit, r.text(2), text, match)
			done = match[1]
		}
		return append(dst, text[done:]...), nil
	})
}

// appendReplacement reads \1 to \9 as groups, \& as the match and \\ as a backslash. It gives up past the limit.
func appendReplacement(dst []byte, limit int, template, text string, match []int) []byte {
	for i := 0; i < len(template) && len(dst) <= limit; i++ {
		meaning := -1
		if template[i] == '\\' && i+1 < len(template) {
			meaning = strings.IndexByte(`&123456789\`, template[i+1])
		}
		i += bit(meaning >= 0)
		if meaning < 0 || template[i] == '\\' {
			dst = append(dst, template[i])
		} else if 2*meaning < len(match) && match[2*meaning] >= 0 {
			dst = append(dst, text[match[2*meaning]:match[2*meaning+1]]...)
		}
	}
	return dst
}

func regexpSplit(compile regexps) kernel {
	return appends(func(out *vector.Vector, r row) error {
		text, done := r.text(0), 0
		pattern, err := compile(r, "")
		if err != nil {
			return err
		}
		matches, err := findMatches(r, pattern, -1)
		if err != nil {
			return err
		}
		for _, match := range matches {
			if match[0] < len(text) && match[1] > done { // an empty match at either end splits nothing
				out.Children[0].AppendText(text[done:match[0]])
				done = match[1]
			}
		}
		out.Children[0].AppendText(text[done:])
		out.EndValue()
		return nil
	})
}
