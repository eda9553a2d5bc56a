// Package sample describes a random sample of a table: what may be read of it, and what is known for certain about the
// rows that are not read. Scrambles and a table's own blocks offer samples, and estimates are made from them.
//
// A sample divides its table in two. The whole part, which may be empty, is always read. The rest is made of units:
// single rows, the rows of one key, or the rows of one stored page. Each unit falls into a block at random, whatever
// its values and whatever becomes of other units, so that the first few blocks are a random sample of the rest.
//
//	| whole part | block 0 | block 1 | block 2 | ... | not stored, if the sample holds only a share |
//	             '---------------------------- the rest -----------------------------------------'
//
// Each unit also belongs to a replicate, at random and apart from its block. The spread of an aggregate among the
// replicates measures its variance.
//
// Every fact in a [Sample] is exact or errs on the safe side, and covers all of the rest, stored or not. An error bound
// is only as sound as those facts, so none may come from a guess or from a part of the rows.
package sample

import "github.com/wayang/wayang/operators"

// Kind says what a sample's units are.
type Kind uint8

const (
	// Uniform has a unit for each row. Rows that are equal still fall into blocks independently.
	Uniform Kind = iota
	// Stratified is Uniform whose whole part has every row of the small strata.
	Stratified
	// Hashed has a unit for each value of a key, and no whole part. A row whose key has a NULL may be its own unit.
	Hashed
	// Stored has a unit for each of the table's own row groups or pages.
	Stored
)

// String returns the kind's name in lower case.
func (k Kind) String() string { return [...]string{"uniform", "stratified", "hashed", "stored"}[k] }

// Replicates is how many replicates a sample has, unless it has too few units for that.
const Replicates = 128

// InWhole is the replicate of a row of the whole part.
const InWhole = -1

// Sample is one sample of one table, as the table is in the job that asks. Nothing changes it once it is made.
type Sample struct {
	Kind Kind
	// Version differs between any two samples that differ in their table, their rows or their facts.
	Version string
	// Key has the positions, in the table's fields, of a hashed sample's key or a stratified sample's columns.
	Key []int
	// Hashing is equal for two hashed samples only if they put equal keys in the same block and the same replicate.
	// Their blocks then have the same shares, although one sample may store fewer of them.
	Hashing string

	Rows      int64 // of the table; for a Stored sample it may be an estimate
	WholeRows int64
	Blocks    []Block
	// UnitRows is the most rows that a unit of the rest can have.
	UnitRows int64
	// Replicates is at least 16. A block's units are dealt to the replicates at random, or in turn. Dealing in turn
	// needs a multiple of Replicates units in each block, and suits a sample of few large units.
	Replicates int

	// Columns has an entry for each of the table's fields.
	Columns []Column
	// Domains show that no group is missing. A field may be in several, or in none.
	Domains []Domain

	// Read returns the rows of the blocks from one position up to another, and those of the whole part if from is 0.
	// The node has the columns of the scan, with their ids, and a new integer column for each row's replicate, from 0,
	// or [InWhole]. Running it takes time in proportion to those rows.
	Read func(scan *operators.Scan, from, to int) (rows operators.Node, replicate operators.Column, err error)
}

// Block is a part of the rest that can be read alone.
type Block struct {
	Rows int64 // for a Stored sample it may be an estimate
	// Share is a unit's chance of being in this block. Where the units are counted, it is the block's part of all the
	// units of the rest. For a hashed sample it is the block's part of the range of hashes.
	Share float64
}

// Column is what is known of one field in the rest. The zero value knows nothing.
type Column struct {
	// No value is below Min or above Max, where NaN is above all numbers. They are values of the field's type, or nil
	// if unknown. Only those of numbers, dates and timestamps are used.
	Min, Max operators.Value
	NoNulls  bool
}

// Domain lists every combination of values that some fields have in the rest, with nil for NULL.
type Domain struct {
	Fields []int
	Rows   [][]operators.Value
}

// Offer is what there is to sample one table with.
type Offer struct {
	Samples []*Sample
	// Unusable says why each other sample cannot be used, as in "its scramble is older than the table".
	Unusable []string
}

// Share returns a unit's chance of being in the first blocks.
func (s *Sample) Share(blocks int) float64 {
	var share float64
	for _, block := range s.Blocks[:blocks] {
		share += block.Share
	}
	return share
}

// RowsIn returns the number of rows in the whole part and the first blocks.
func (s *Sample) RowsIn(blocks int) int64 {
	rows := s.WholeRows
	for _, block := range s.Blocks[:blocks] {
		rows += block.Rows
	}
	return rows
}
