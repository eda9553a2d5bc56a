package regex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

type opcode uint8

const (
	opFail opcode = iota
	opMatch
	opLiteral   // a text
	opCharacter // one of a class
	opRun       // as many of a class as there are, and then fewer and fewer
	opWholeRun  // the same, where fewer could never match
	opBranch    // next, or else other
	opCapture
	opAssert
)

// instruction is one of the standard program's, or several of them in one.
type instruction struct {
	op          opcode
	next, other *instruction
	literal     string
	class       *class
	arg         int // the bound to capture, or the conditions to assert

	// What a match from here can start with.
	firstBytes [256]bool
	atEnd      bool
}

// class is the characters that one instruction of the standard program matches.
type class struct {
	ascii  [utf8.RuneSelf]bool
	source *syntax.Inst
	wide   bool // it may have characters outside ASCII

	excluded  string // the ASCII characters that it lacks
	nearlyAll bool   // that is at most one, and it has all others
}

type program struct {
	start    *instruction
	anchored bool   // a match can only start the text
	leading  *class // of a run that starts the pattern: after a failure, no match starts within the same run
}

type compiler struct {
	source  *syntax.Prog
	code    []instruction
	classes []*class // for each instruction that matches a character
}

func newProgram(source *syntax.Prog) *program {
	c := compiler{source, make([]instruction, len(source.Inst)), make([]*class, len(source.Inst))}
	for pc := range source.Inst {
		c.classes[pc] = newClass(&source.Inst[pc])
	}
	for pc := range c.code {
		c.translate(uint32(pc))
		c.addFirst(&c.code[pc], uint32(pc), make([]bool, len(c.code)))
	}
	for pc := range c.code {
		if in := &c.code[pc]; in.op == opRun && !in.class.overlaps(&in.next.firstBytes) {
			in.op = opWholeRun
		}
	}
	p := &program{start: &c.code[source.Start], anchored: source.StartCond()&syntax.EmptyBeginText != 0}
	first := p.start
	for first.op == opCapture {
		first = first.next
	}
	if first.op == opCharacter && first.next.class == first.class {
		first = first.next
	}
	if first.op == opRun || first.op == opWholeRun {
		p.leading = first.class
	}
	return p
}

func (c *compiler) translate(pc uint32) {
	source, in := &c.source.Inst[pc], &c.code[pc]
	in.next, in.arg = &c.code[source.Out], int(source.Arg)
	switch source.Op {
	case syntax.InstFail:
		in.op = opFail
	case syntax.InstMatch:
		in.op = opMatch
	case syntax.InstNop:
		in.op = opLiteral
	case syntax.InstCapture:
		in.op = opCapture
	case syntax.InstEmptyWidth:
		in.op = opAssert
	case syntax.InstAlt, syntax.InstAltMatch:
		in.op, in.other = opBranch, &c.code[source.Arg]
		if c.classes[source.Out] != nil && c.source.Inst[source.Out].Out == pc {
			in.op, in.class, in.next = opRun, c.classes[source.Out], in.other
		}
	default:
		in.op, in.class = opCharacter, c.classes[pc]
		for ; source.Op == syntax.InstRune1 && !isNotPlain(source.Rune[0]); source = &c.source.Inst[source.Out] {
			in.op, in.literal, in.next = opLiteral, in.literal+string(source.Rune[0]), &c.code[source.Out]
		}
	}
}

// addFirst adds to an instruction what a match from pc can start with. It may add too much.
func (c *compiler) addFirst(in *instruction, pc uint32, visited []bool) {
	source := &c.source.Inst[pc]
	if visited[pc] || source.Op == syntax.InstFail {
		return
	}
	visited[pc] = true
	switch class := c.classes[pc]; {
	case class != nil:
		for b := range in.firstBytes {
			in.firstBytes[b] = in.firstBytes[b] || class.mayStartWith(byte(b))
		}
	case source.Op == syntax.InstMatch:
		for b := range in.firstBytes {
			in.firstBytes[b] = utf8.RuneStart(byte(b))
		}
		in.atEnd = true
	case source.Op == syntax.InstEmptyWidth && syntax.EmptyOp(source.Arg)&syntax.EmptyEndText != 0:
		in.atEnd = true
	case source.Op == syntax.InstAlt, source.Op == syntax.InstAltMatch:
		c.addFirst(in, source.Out, visited)
		c.addFirst(in, source.Arg, visited)
	default:
		c.addFirst(in, source.Out, visited)
	}
}

// admits reports whether a match from the instruction can start at a position. It is false within a character.
func (in *instruction) admits(text string, at int) bool {
	if at < len(text) {
		return in.firstBytes[text[at]]
	}
	return in.atEnd
}

// newClass returns nil for an instruction that matches no character.
func newClass(source *syntax.Inst) *class {
	if source.Op < syntax.InstRune {
		return nil
	}
	c, ranges := &class{source: source}, source.Rune
	for b := range c.ascii {
		c.ascii[b] = source.MatchRune(rune(b))
		if !c.ascii[b] {
			c.excluded += string(rune(b))
		}
	}
	folds := syntax.Flags(source.Arg)&syntax.FoldCase != 0
	last := len(ranges) - 1
	c.wide = folds || last >= 0 && ranges[last] >= utf8.RuneSelf
	c.nearlyAll = len(c.excluded) <= 1 && ranges[last-1] <= utf8.RuneSelf && ranges[last] == utf8.MaxRune
	return c
}

func (c *class) mayStartWith(b byte) bool {
	if b < utf8.RuneSelf {
		return c.ascii[b]
	}
	return c.wide && utf8.RuneStart(b)
}

func (c *class) overlaps(firstBytes *[256]bool) bool {
	for b, first := range firstBytes {
		if first && c.mayStartWith(byte(b)) {
			return true
		}
	}
	return false
}

// sizeAt returns the length of the character at a position if the class has it, and otherwise zero.
func (c *class) sizeAt(text string, at int) int {
	if at >= len(text) {
		return 0
	}
	character, size := utf8.DecodeRuneInString(text[at:])
	if character < utf8.RuneSelf && c.ascii[character] || character >= utf8.RuneSelf && c.source.MatchRune(character) {
		return size
	}
	return 0
}

// runEnd returns where the characters of the class that start at a position end.
func (c *class) runEnd(text string, at int) int {
	if c.nearlyAll {
		found := strings.Index(text[at:], c.excluded)
		if found < 0 || c.excluded == "" {
			return len(text)
		}
		return at + found
	}
	for {
		for at < len(text) && text[at] < utf8.RuneSelf && c.ascii[text[at]] {
			at++
		}
		if at == len(text) || text[at] < utf8.RuneSelf {
			return at
		}
		size := c.sizeAt(text, at)
		if size == 0 {
			return at
		}
		at += size
	}
}
