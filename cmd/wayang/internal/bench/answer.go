package bench

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// Answer is the rows of a job, as text. Their order is not compared, since engines break ties differently.
type Answer struct {
	Rows    [][]string
	Rounded bool // whether its fractions were rounded to two places
	// Bound, if above zero, is how far from the right ones its estimates may be, as a fraction.
	Bound float64
}

// ParseCSV reads rows under a header.
func ParseCSV(r io.Reader) (Answer, error) {
	reader := csv.NewReader(r)
	reader.FieldsPerRecord = -1 // a pipeline may print several tables
	rows, err := reader.ReadAll()
	return newAnswer(lo.Drop(rows, 1)), err
}

// readPublished reads a row from each line, with a bar between the values.
func readPublished(path string) (Answer, error) {
	text, err := os.ReadFile(path)
	var rows [][]string
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(line, "|"))
	}
	answer := newAnswer(rows)
	answer.Rounded = true
	return answer, err
}

// newAnswer drops what engines print differently: the padding of CHAR, and a row that is one NULL.
func newAnswer(rows [][]string) Answer {
	for _, row := range rows {
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
	}
	return Answer{Rows: slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 1 && row[0] == "" })}
}

// Check returns an error that shows the first difference from the wanted answer.
func (a Answer) Check(want Answer) error {
	if len(a.Rows) != len(want.Rows) {
		return fmt.Errorf("%d rows against %d", len(a.Rows), len(want.Rows))
	}
	if a.Bound > 0 {
		return a.checkWithinBound(want)
	}
	order := func(x, y []string) int { return slices.CompareFunc(x, y, want.compare) }
	got, wanted := slices.SortedFunc(slices.Values(a.Rows), order), slices.SortedFunc(slices.Values(want.Rows), order)
	for i := range got {
		if order(got[i], wanted[i]) != 0 {
			return fmt.Errorf("the row %q against %q", got[i], wanted[i])
		}
	}
	return nil
}

// compare orders two values, numbers first. Numbers are equal if they differ by no more than rounding explains.
func (a Answer) compare(x, y string) int {
	const floatError, publishedStep, publishedError = 1e-9, 0.01, 1e-7
	if x == y {
		return 0
	}
	m, xIsNumber := number(x)
	n, yIsNumber := number(y)
	tolerance := floatError * max(math.Abs(m), math.Abs(n))
	switch {
	case xIsNumber != yIsNumber:
		if xIsNumber {
			return -1
		}
		return 1
	case !xIsNumber || isInteger(x) && isInteger(y):
		return cmp.Or(cmp.Compare(m, n), strings.Compare(x, y))
	case a.Rounded:
		tolerance = max(publishedStep, publishedError*max(math.Abs(m), math.Abs(n)))
	case sameScale(x, y):
		tolerance = 0
	}
	if math.Abs(m-n) <= tolerance {
		return 0
	}
	return cmp.Compare(m, n)
}

func number(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

func isInteger(number string) bool { return !strings.ContainsAny(number, ".eE") }

// sameScale reports whether two numbers look like decimals of one type, being too short for a float's error to show.
func sameScale(x, y string) bool {
	const longest = 15
	_, xFraction, _ := strings.Cut(x, ".")
	_, yFraction, _ := strings.Cut(y, ".")
	return len(xFraction) == len(yFraction) && max(len(x), len(y)) <= longest
}

// Digest returns a short text by which a later run can tell whether it has the same rows, to nine digits.
func (a Answer) Digest() string {
	var sum uint64
	for _, row := range a.Rows {
		hash := fnv.New64a()
		for _, text := range row {
			if value, ok := number(text); ok && !isInteger(text) {
				// Rounding twice keeps a float's error from deciding a tie, as in 1234567.895.
				text = strconv.FormatFloat(significant(significant(value, 12), 9), 'f', -1, 64)
			}
			_, _ = hash.Write([]byte(text + "\x00")) // a hash never fails
		}
		sum += hash.Sum64()
	}
	return fmt.Sprintf("%d:%016x", len(a.Rows), sum)
}

func significant(value float64, digits int) float64 {
	rounded, _ := number(strconv.FormatFloat(value, 'g', digits, 64))
	return rounded
}
