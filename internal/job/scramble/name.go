package scramble

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Prefix starts the name of every file, folder, table and index that belongs to a scramble.
const Prefix = "_wayang_scramble_"

// What a name stands for.
const (
	manifestItem = "m"
	partItem     = "r"
	indexItem    = "i"
)

// name identifies a manifest or a part. As a text, it fits PostgreSQL's limit of 63 bytes.
//
// Each create starts a lineage, and each append adds a step to one. Of the manifests for one table and design, only
// the last by lineage and step counts. A writer stores its part, then its manifest, and then removes what can never
// count again. So a kill leaves at worst a part that nothing refers to, and of two writers the later one wins.
type name struct {
	table, design string // digests
	lineage, step int64  // microseconds since 1970
	item          string
}

const (
	tableDigits, designDigits = 12, 6
	stepBase                  = 36
)

func (n name) String() string {
	lineage, step := strconv.FormatInt(n.lineage, stepBase), strconv.FormatInt(n.step, stepBase)
	return Prefix + strings.Join([]string{n.table, n.design, lineage, step, n.item}, "_")
}

func parseName(text string) (name, bool) {
	rest, ours := strings.CutPrefix(text, Prefix)
	words := strings.Split(rest, "_")
	if !ours || len(words) != 5 {
		return name{}, false
	}
	lineage, _ := strconv.ParseInt(words[2], stepBase, 64) // a bad number fails the comparison below
	step, _ := strconv.ParseInt(words[3], stepBase, 64)
	n := name{table: words[0], design: words[1], lineage: lineage, step: step, item: words[4]}
	return n, n.String() == text && (n.item == manifestItem || n.item == partItem)
}

func (n name) as(item string) name {
	n.item = item
	return n
}

func (n name) sameScramble(other name) bool {
	return n.table == other.table && n.design == other.design
}

func compareNames(a, b name) int {
	return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.design, b.design),
		cmp.Compare(a.lineage, b.lineage), cmp.Compare(a.step, b.step))
}

// nextStep returns the time, or if the clock is behind, a step after all that there are.
func nextStep(names []name) int64 {
	step := time.Now().UnixMicro()
	for _, n := range names {
		step = max(step, n.step+1)
	}
	return step
}

// current returns the manifests that count.
func current(names []name) []name {
	manifests := slices.DeleteFunc(slices.Clone(names), func(n name) bool { return n.item != manifestItem })
	slices.SortFunc(manifests, compareNames)
	var last []name
	for i, n := range manifests {
		if i+1 == len(manifests) || !n.sameScramble(manifests[i+1]) {
			last = append(last, n)
		}
	}
	return last
}

// supersedes reports whether a manifest makes another item useless for good. A part of the same lineage never is,
// since an append that is under way may build on it.
func (n name) supersedes(other name) bool {
	if !n.sameScramble(other) {
		return false
	}
	return other.lineage < n.lineage || other.item == manifestItem && compareNames(other, n) < 0
}

// digest returns so many hexadecimal digits that stand for some texts.
func digest(digits int, texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:])[:digits]
}
