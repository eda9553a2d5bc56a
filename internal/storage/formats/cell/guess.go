package cell

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// Class is a set of the things that a text could be. The empty set is a word.
type Class uint8

// The classes.
const (
	Boolean Class = 1 << iota
	Number
	Instant
	Clock
)

const (
	narrowPrecision = 18 // a guessed decimal has this, or the most
	spareDigits     = 3  // room for larger values than the sample's
	longestScale    = 12 // a longer fraction is taken for a printed float
	hopelessWords   = 32 // with this many more words than other values, a column is plainly text
)

// Guess finds the narrowest type that holds some values exactly.
type Guess struct {
	style   Style
	values  int // other than words
	classes Class

	words          int
	word           string // the first
	wordsVary      bool
	amounts, dates int // words that are numbers with a unit, or dates that the style does not allow
	trues, falses  int // words that are t, and f

	numbers        [len(decimalMarks)]numberRange
	marks          readings
	points, commas bool // whether any number has one
	codes          bool

	kind                operators.Kind // the widest instant
	orders              readings
	ordersDiffer        bool
	undotted, shortYear bool
	nanos, beyondNanos  bool // whether some timestamp has nanoseconds, and whether some is out of their range
}

type numberRange struct {
	whole, scale    int
	floats, inexact bool // whether some number can only be a float, and whether some cannot be one
	words           bool
	evidence        evidence
}

// NewGuess starts a guess at a column in the given style.
func NewGuess(style Style) *Guess {
	return &Guess{style: style, classes: ^Class(0), marks: style.marks, orders: style.orders}
}

// Add takes a value other than NULL, and reports whether it is the column's first word.
func (g *Guess) Add(text []byte) (firstWord bool) { return g.AddAs(^Class(0), text) }

// AddAs is [Guess.Add] for a value that can only be of the given classes.
func (g *Guess) AddAs(allowed Class, bytes []byte) (firstWord bool) {
	if g.words > g.values+hopelessWords && !g.onlyLetters() {
		return false
	}
	text := strings.TrimSpace(view(bytes))
	if g.addValue(allowed, text) {
		return false
	}
	g.words++
	if g.words == 1 {
		g.word = strings.Clone(text)
	}
	if allowed&Boolean != 0 && text == "t" {
		g.trues++
	}
	if allowed&Boolean != 0 && text == "f" {
		g.falses++
	}
	g.wordsVary = g.wordsVary || text != g.word
	g.addNearMiss(text)
	return g.words == 1
}

func (g *Guess) addValue(allowed Class, text string) bool {
	var class Class
	if allowed&Number != 0 && g.addNumber(text) {
		class = Number
	}
	if allowed&Instant != 0 && (class == 0 || g.style.dateFormat != nil || g.style.timestampFormat != nil) &&
		g.addInstant(text) {
		class |= Instant
	}
	if allowed&Instant != 0 && scalar.ParseInfinity(text) != 0 {
		class |= Instant
	}
	if class == 0 {
		class = allowed & otherClass(text)
	}
	if class != 0 {
		g.values, g.classes = g.values+1, g.classes&class
	}
	return class != 0
}

func (g *Guess) addNearMiss(word string) {
	if g.amounts+g.dates+1 < g.words {
		return
	}
	if _, ok := new(Style).readInstant(word); ok {
		g.dates++
	}
	bare := strings.TrimFunc(word, func(c rune) bool {
		return unicode.Is(unicode.Sc, c) || unicode.IsSpace(c) || strings.ContainsRune("%()-", c)
	})
	if other := NewGuess(g.style); !g.style.onlyISO && other.addNumber(bare) {
		g.amounts++
	}
}

func otherClass(text string) Class {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return Boolean
	}
	if _, ok := readTime(text); ok {
		return Clock
	}
	return 0
}

// Classify returns what a text could be in a style.
func (s Style) Classify(text []byte) Class {
	g := Guess{style: s, classes: ^Class(0)}
	if !g.addValue(^Class(0), strings.TrimSpace(view(text))) {
		return 0
	}
	return g.classes
}

func (g *Guess) addNumber(text string) bool {
	var marks readings
	var n number
	_, rest := leadingDigits(text)
	plain, ok := rest == "", false
	for way := range decimalMarks {
		if !g.style.marks.has(way) {
			continue
		}
		if marks == 0 || !plain {
			n, ok = g.style.readNumber(text, decimalMarks[way])
		}
		if !ok {
			continue
		}
		marks |= 1 << way
		g.codes = g.codes || n.code
		g.numbers[way].add(n)
		g.numbers[way].evidence.add(n, text)
	}
	if marks != 0 && !plain {
		g.marks &= marks
		g.points, g.commas = g.points || strings.Contains(text, "."), g.commas || strings.Contains(text, ",")
	}
	return marks != 0
}

func (r *numberRange) add(n number) {
	whole, scale := n.digits()
	if n.exponent == "" {
		scale = len(n.fraction)
	} else if _, err := scalar.ParseFloat(n.String(), 64); err != nil {
		r.inexact = true
	}
	r.whole, r.scale = max(r.whole, whole), max(r.scale, scale)
	r.floats, r.inexact, r.words = r.floats || n.isFloat(), r.inexact || !n.survivesFloat(), r.words || n.word != ""
	if whole == narrowPrecision+1 && !fitsBigInt(n) {
		r.whole = max(r.whole, whole+1)
	}
}

func fitsBigInt(n number) bool {
	digits, err := scalar.ParseDecimal(n.String(), operators.MaxPrecision, 0)
	_, fits := digits.Narrow()
	return err == nil && fits
}

func (r *numberRange) typ() operators.Type {
	switch digits := r.whole + r.scale; {
	case (r.floats || r.scale > longestScale || digits > operators.MaxPrecision && r.scale > 0) && !r.inexact:
		return operators.Double
	case r.words || digits > operators.MaxPrecision:
		return operators.Text
	case r.scale == 0 && digits <= narrowPrecision+1:
		return operators.BigInt
	case digits+spareDigits <= narrowPrecision:
		return operators.Decimal(narrowPrecision, r.scale)
	default:
		return operators.Decimal(operators.MaxPrecision, r.scale)
	}
}

func (g *Guess) addInstant(text string) bool {
	t, ok := g.style.readInstant(text)
	if ok {
		days, agreed := t.day(anyOrder)
		_, err := t.inNanos(days)
		g.nanos, g.beyondNanos = g.nanos || t.nanos != 0, g.beyondNanos || err != nil
		g.kind, g.orders, g.ordersDiffer = max(g.kind, t.kind), g.orders&t.orders, g.ordersDiffer || !agreed
		g.undotted, g.shortYear = g.undotted || !agreed && !t.dotted, g.shortYear || t.shortYear
	}
	return ok
}

// Empty reports whether no value has been added.
func (g *Guess) Empty() bool { return g.values+g.words == 0 }

// Class returns what most of the values are.
func (g *Guess) Class() Class {
	if g.values <= g.words {
		return 0
	}
	return g.classes
}

// Type returns the guess. It is TEXT if there were no values.
func (g *Guess) Type() operators.Type {
	switch {
	case g.isLetters():
		return operators.Boolean
	case g.words > 0, g.unproven() != 0:
		return operators.Text
	default:
		return g.typeOfValues()
	}
}

// Final reports whether the guess is TEXT whatever values follow.
func (g *Guess) Final() bool {
	if g.onlyLetters() {
		return false
	}
	onlyInfinities := g.values > 0 && g.classes&Instant != 0 && g.kind == operators.KindNull
	return g.words > 0 || g.typeOfValues().Kind == operators.KindText && !onlyInfinities
}

func (g *Guess) onlyLetters() bool { return g.values == 0 && g.trues+g.falses == g.words }

// isLetters reports whether the values are booleans as PostgreSQL writes them. One letter alone may be any code.
func (g *Guess) isLetters() bool { return g.onlyLetters() && g.trues > 0 && g.falses > 0 }

// numberRange returns the numbers as they read with the decimal mark that the guess would take.
func (g *Guess) numberRange() *numberRange {
	if g.marks&pointMark != 0 {
		return &g.numbers[0]
	}
	return &g.numbers[1]
}

// unproven returns the doubtful spellings in a column of numbers that nothing vouches for.
func (g *Guess) unproven() spelling {
	if !g.typeOfValues().IsNumeric() {
		return 0
	}
	evidence := &g.numberRange().evidence
	return evidence.seen &^ evidence.trusted() &^ g.style.trusted
}

func (g *Guess) typeOfInstants() operators.Type {
	t := operators.Type{Kind: g.kind}
	switch {
	case g.nanos && g.beyondNanos: // no timestamp type holds them all
		return operators.Text
	case g.nanos:
		return t.InNanos()
	default:
		return t
	}
}

func (g *Guess) typeOfValues() operators.Type {
	switch {
	case g.values == 0:
		return operators.Text
	case g.classes&Instant != 0 && g.orders != 0 && g.kind != operators.KindNull: // infinity alone is no date
		return g.typeOfInstants()
	case g.classes&Number != 0 && g.marks != 0 && !g.codes:
		return g.numberRange().typ()
	case g.classes&Boolean != 0:
		return operators.Boolean
	case g.classes&Clock != 0:
		return operators.Time
	default:
		return operators.Text
	}
}

// Ambiguous reports whether the values so far have two meanings as type t, which further values may settle.
func (g *Guess) Ambiguous(t operators.Type) bool {
	return t.IsNumeric() && g.marks.several() && (g.commas || g.points && !g.style.preferPoint) ||
		t.IsTime() && g.orders.several() && g.ordersDiffer && g.undotted
}

// FirstWord returns the value that makes a column TEXT although it is mostly of another type, and that type.
func (g *Guess) FirstWord() (word string, others operators.Type, odd bool) {
	const rare = 4
	others = g.typeOfValues()
	return g.word, others, g.words > 0 && others.Kind != operators.KindText && g.amounts < g.words &&
		(!g.wordsVary || g.values >= rare*g.words)
}

// Doubt returns what a user should know about the guess, or "".
func (g *Guess) Doubt() string {
	switch {
	case g.words > 0 && g.amounts == g.words:
		return fmt.Sprintf("is read as TEXT, since its numbers have a unit or sign as in %s; to compute with them, "+
			"remove that and cast; the option types settles the column", scalar.Quote(g.word))
	case g.words > 0 && g.dates == g.words:
		return fmt.Sprintf("is read as TEXT, since its dates are spelled as in %s; they need a date_format to match",
			scalar.Quote(g.word))
	case g.values == 0 || g.words > 0:
		return ""
	case g.unproven() != 0:
		return g.numberRange().evidence.explain(g.unproven())
	case g.classes&Instant != 0 && g.orders == 0:
		return "is read as TEXT, since some of its dates have the day first and some the month"
	case g.classes&Number != 0 && g.marks == 0:
		return "is read as TEXT, since some of its numbers have a decimal point and some a decimal comma"
	case g.classes&Instant != 0 && g.shortYear:
		format := "MM/DD/YY"
		if g.orders.has(dayFirst) {
			format = "DD/MM/YY"
		}
		return "has years of two digits, which are read as 1969 to 2068; to say that this is right, " +
			"give an option such as date_format: " + format
	default:
		return ""
	}
}

// Settle narrows the guesses at a table's columns, which are read as the given types: where a column's own values
// leave its decimal mark or the order of its dates open, the other columns decide, if they agree.
func Settle(guesses []*Guess, types []operators.Type) {
	marks, orders := anyMark, anyOrder
	var proven spelling
	for i, g := range guesses {
		if types[i].IsNumeric() && g.marks != 0 {
			marks &= g.marks
			proven |= g.numberRange().evidence.trusted() & decimalComma
		}
		if types[i].IsTime() && g.orders != 0 {
			orders &= g.orders
		}
	}
	for _, g := range guesses {
		g.style.trusted |= proven
		g.settleMarks(marks)
		if g.orders&orders != 0 {
			g.orders &= orders
		}
		if g.ordersDiffer && !g.undotted && g.orders.has(dayFirst) {
			g.orders = 1 << dayFirst
		}
	}
}

func (g *Guess) settleMarks(others readings) {
	switch {
	case !g.marks.several():
	case others == commaMark && g.style.preferPoint && !g.commas:
		// Among commas or tabs, 1,5 in another column is too little to make 1.234 a thousand.
		g.style.preferPoint = false
	case others == pointMark || others == commaMark:
		g.marks = others
	case g.points && g.style.preferPoint:
		g.marks = pointMark
	}
}

// Style returns the spellings that the values leave possible.
func (g *Guess) Style() Style {
	style := g.style
	style.trusted |= g.numberRange().evidence.trusted()
	style.letters = g.isLetters()
	if g.marks != 0 {
		style.marks = g.marks
	}
	if g.orders != 0 {
		style.orders = g.orders
	}
	return style
}
