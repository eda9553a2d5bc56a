package syntax

import (
	"maps"
	"slices"
	"strings"
)

// The classes of keyword. A word in none of them is a keyword only where a production looks for it, and is a name
// everywhere else. That includes the words that PostgreSQL reserves for other statements, such as USER and CHECK,
// which the columns of files often have as names.
var (
	// reserved words name nothing unless they are quoted, or follow a dot or the AS of a select list.
	reserved = setOf(`and as asc case collate cross desc distinct else end except false fetch for from full group having
		ilike in inner intersect into is join lateral left like limit natural not null offset on or order outer right
		select then true union using when where window with`)

	// reservedFunctions are the reserved words that can name a function.
	reservedFunctions = setOf("left right")

	// reservedLabels are the reserved words that can name a result column without AS.
	reservedLabels = setOf("cross end false full inner join lateral left natural null outer right true")

	// valueKeywords are the words that stand for a value.
	valueKeywords = setOf("null true false current_date current_time current_timestamp localtime localtimestamp")

	// otherStatements are the first words of statements that are not queries.
	otherStatements = setOf(`abort alter analyze attach begin call checkpoint close cluster comment commit copy create
		deallocate declare delete desc describe discard do drop end execute grant import insert listen load lock merge
		notify pragma prepare refresh reindex release rename replace reset revoke rollback savepoint set show start
		truncate update upsert use vacuum`)
)

// Reserved returns the reserved words, in order.
func Reserved() []string { return slices.Sorted(maps.Keys(reserved)) }

// clauseStarts are phrases that can follow an alias, and start with a word that could be one.
var clauseStarts = phrasesOf(`semi join, anti join, asof join, asof inner, asof left, qualify, tablesample, error within,
	pivot (, unpivot (, unpivot include nulls, unpivot exclude nulls`)

// refusedPhrases start well-known syntax that Wayang lacks. An error names them, and no alias starts with them.
var refusedPhrases = phrasesOf(`for update, for share, for no key update, for key share, with rollup,
	asof right, asof full, positional join, straight_join, cross apply, outer apply,
	is json, at local`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// A phrase is a run of words and symbols, and what it means.
type phrase[T any] struct {
	keys    []string
	meaning T
}

// phrases holds phrases under their first words, the longest first.
type phrases[T any] map[string][]phrase[T]

// indexPhrases takes a table whose keys are spellings with commas between.
func indexPhrases[T any](table map[string]T) phrases[T] {
	index := phrases[T]{}
	for spellings, meaning := range table {
		for spelling := range strings.SplitSeq(spellings, ",") {
			keys := strings.Fields(spelling)
			index[keys[0]] = append(index[keys[0]], phrase[T]{keys, meaning})
		}
	}
	for _, list := range index {
		slices.SortFunc(list, func(a, b phrase[T]) int { return len(b.keys) - len(a.keys) })
	}
	return index
}

func phrasesOf(spellings string) phrases[struct{}] {
	return indexPhrases(map[string]struct{}{spellings: {}})
}

// match returns the longest phrase that comes next, or nil. It reads nothing.
func (index phrases[T]) match(p *parser) *phrase[T] {
	candidates := index[p.peek().key]
	for i := range candidates {
		if p.at(candidates[i].keys...) {
			return &candidates[i]
		}
	}
	return nil
}

// accept reads the longest phrase that comes next, if there is one.
func (index phrases[T]) accept(p *parser) (meaning T, found bool) {
	next := index.match(p)
	if next == nil {
		return meaning, false
	}
	p.accept(next.keys...)
	return next.meaning, true
}
