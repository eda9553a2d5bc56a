package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// search is the state of the backtracking in one text, which is valid UTF-8. Once it has given up, it unwinds as if
// it had found a match.
type search struct {
	longest bool

	text         string
	steps        int   // that are left
	bounds, best []int // of the groups: on the current path, and in the match; empty if nobody asks
	found        bool
}

func (s *search) reset(text string, bounds int) {
	s.text, s.steps = text, stepsPerText+stepsPerByte*len(text)
	s.bounds, s.best = slices.Grow(s.bounds[:0], bounds)[:bounds], s.best[:0]
}

func (s *search) gaveUp() bool { return s.steps < 0 }

// after returns the position of the next character, or one past the end.
func (s *search) after(at int) int {
	_, size := utf8.DecodeRuneInString(s.text[at:])
	return at + max(size, 1)
}

// find looks for the leftmost match from a position on.
func (s *search) find(p *program, from int) bool {
	s.found = false
	for i := range s.bounds {
		s.bounds[i] = -1
	}
	for at, text := from, s.text; at == 0 || at <= len(text) && !p.anchored; at++ {
		if !p.start.admits(text, at) {
			continue
		}
		if len(s.bounds) > 0 {
			s.bounds[0] = at
		}
		if s.run(p.start, at, 0) || s.found || s.gaveUp() {
			return true
		}
		if p.leading != nil {
			at = p.leading.runEnd(text, at)
		}
	}
	return false
}

// run follows the program from an instruction and a position, and reports whether the search is over.
func (s *search) run(in *instruction, at, depth int) bool {
	if depth > deepest {
		s.steps = -1
	}
	for text := s.text; s.steps >= 0; {
		s.steps--
		next := in.next
		switch in.op {
		case opFail:
			return false
		case opMatch:
			return s.record(at)
		case opLiteral:
			if !strings.HasPrefix(text[at:], in.literal) {
				return false
			}
			at += len(in.literal)
		case opCharacter:
			size := in.class.sizeAt(text, at)
			if size == 0 {
				return false
			}
			at += size
		case opWholeRun:
			end := in.class.runEnd(text, at)
			s.steps, at = s.steps-(end-at), end
		case opRun:
			return s.runAndGiveBack(in, at, depth)
		case opBranch:
			if !in.other.admits(text, at) {
				break
			}
			if next.admits(text, at) && s.run(next, at, depth+1) {
				return true
			}
			next = in.other
		case opCapture:
			if in.arg < len(s.bounds) {
				return s.capture(in, at, depth)
			}
		case opAssert:
			if !s.holds(syntax.EmptyOp(in.arg), at) {
				return false
			}
		}
		in = next
	}
	return true
}

func (s *search) runAndGiveBack(in *instruction, from, depth int) bool {
	text, next := s.text, in.next
	end := in.class.runEnd(text, from)
	s.steps -= end - from
	for at := end; at >= from; at-- {
		if next.admits(text, at) && s.run(next, at, depth+1) {
			return true
		}
	}
	return false
}

func (s *search) capture(in *instruction, at, depth int) bool {
	before := s.bounds[in.arg]
	s.bounds[in.arg] = at
	over := s.run(in.next, at, depth+1)
	s.bounds[in.arg] = before
	return over
}

func (s *search) holds(conditions syntax.EmptyOp, at int) bool {
	before, after := rune(-1), rune(-1) // a byte will do for a character, since only ASCII ones count
	if at > 0 {
		before = rune(s.text[at-1])
	}
	if at < len(s.text) {
		after = rune(s.text[at])
	}
	return conditions&^syntax.EmptyOpContext(before, after) == 0
}

// record keeps a match that ends at a position, unless there is a longer one.
func (s *search) record(end int) bool {
	if len(s.bounds) == 0 {
		return true
	}
	if !s.found || end > s.best[1] {
		s.best = append(s.best[:0], s.bounds...)
		s.best[1] = end
	}
	s.found = true
	return !s.longest || end == len(s.text)
}
