package order

import (
	"math/bits"

	"github.com/wayang/wayang/platforms/local/internal/store"
)

const (
	insertionRows = 24 // so few rows are sorted by insertion
	mostBits      = 11 // that one pass sorts by
)

// radix is the working memory of a stable sort of digits that fit in the cache, each with its row.
type radix struct {
	digits []uint64
	rows   []int32
	ends   []int32 // of the buckets of each pass that is under way
}

// survey returns the bits in which some digits differ from a given one, and whether they are in order.
func survey(digits []uint64, from uint64) (varying uint64, sorted bool) {
	var descents, previous uint64
	for _, digit := range digits {
		_, borrow := bits.Sub64(digit, previous, 0)
		varying, descents, previous = varying|(digit^from), descents|borrow, digit
	}
	return varying, descents == 0
}

// bucketBits is the bits of a digit that choose its bucket.
type bucketBits struct {
	shift uint
	mask  uint64
}

// highest returns up to so many bits, from the highest of those that vary.
func highest(varying uint64, most int) bucketBits {
	width := min(most, bits.Len64(varying)-bits.TrailingZeros64(varying))
	return bucketBits{uint(bits.Len64(varying) - width), 1<<width - 1}
}

func (b bucketBits) tally(counts []int32, digits []uint64) {
	for _, digit := range digits {
		counts[digit>>(b.shift&63)&b.mask]++
	}
}

// scatter moves each digit and its row to the next place of its bucket.
func (b bucketBits) scatter(next []int32, toDigits []uint64, toRows []int32, digits []uint64, rows []int32) {
	rows = rows[:len(digits)]
	for i, digit := range digits {
		place := &next[digit>>(b.shift&63)&b.mask]
		toDigits[*place], toRows[*place] = digit, rows[i]
		*place++
	}
}

// sort distributes the digits into about as many buckets, and leaves the small buckets to one insertion sort.
func (x *radix) sort(digits []uint64, rows []int32) {
	if len(digits) <= insertionRows {
		insertionSort(digits, rows)
		return
	}
	varying, sorted := survey(digits, digits[0])
	if sorted {
		return
	}
	by := highest(varying, min(bits.Len(uint(len(digits))), mostBits))
	base := len(x.ends)
	x.ends = store.Extended(x.ends, base+int(by.mask)+1)
	ends := x.ends[base:]
	by.tally(ends, digits)
	var start, largest int32
	for bucket, count := range ends {
		ends[bucket], start, largest = start, start+count, max(largest, count)
	}
	x.digits, x.rows = store.Sized(x.digits, len(digits)), store.Sized(x.rows, len(digits))
	by.scatter(ends, x.digits, x.rows, digits, rows)
	copy(digits, x.digits)
	copy(rows, x.rows)
	if varying&(1<<by.shift-1) != 0 {
		x.sortBuckets(digits, rows, ends, largest)
	}
	x.ends = x.ends[:base]
}

func (x *radix) sortBuckets(digits []uint64, rows, ends []int32, largest int32) {
	var done, start int32
	for bucket := 0; largest > insertionRows && bucket < len(ends); bucket++ {
		end := ends[bucket]
		if end-start > insertionRows {
			insertionSort(digits[done:start], rows[done:start])
			x.sort(digits[start:end], rows[start:end])
			done = end
		}
		start = end
	}
	insertionSort(digits[done:], rows[done:])
}

func insertionSort(digits []uint64, rows []int32) {
	rows = rows[:len(digits)]
	for i := 1; i < len(digits); i++ {
		digit := digits[i]
		if digits[i-1] <= digit {
			continue
		}
		row, j := rows[i], i
		for ; j > 0 && digits[j-1] > digit; j-- {
			digits[j], rows[j] = digits[j-1], rows[j-1]
		}
		digits[j], rows[j] = digit, row
	}
}
