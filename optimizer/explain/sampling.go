package explain

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// Sampling says what became of a query that has an error bound.
type Sampling struct {
	Sampled    bool    `json:"sampled"`          // whether the answer is an estimate
	Reason     string  `json:"reason,omitempty"` // why it is exact
	Error      float64 `json:"error"`            // the bound, as a fraction
	Confidence float64 `json:"confidence"`
	// Margin is the widest margin of the estimates, as a fraction of its estimate, and at most 1.
	Margin float64 `json:"margin"`

	// These describe the sample, also if it was read only to find that it would not do.
	Kind      string `json:"kind,omitempty"` // "uniform", "stratified", "hashed", or "stored" for a table's own blocks
	RowsRead  int64  `json:"rows_read"`
	TableRows int64  `json:"table_rows"` // of the sampled tables
	Rounds    int    `json:"rounds"`
	Plan      *Plan  `json:"plan,omitempty"` // of the last round
}

// Share returns the part of the sampled tables' rows that was read from the sample.
func (s Sampling) Share() float64 { return float64(s.RowsRead) / float64(max(s.TableRows, 1)) }

// String returns the notice that comes with the result.
func (s Sampling) String() string {
	read := fmt.Sprintf("%s of %s rows (%.3g%%)", humanize.Comma(s.RowsRead), humanize.Comma(s.TableRows), 100*s.Share())
	switch {
	case s.Sampled:
		from := "a " + s.Kind + " scramble"
		if s.Kind == "stored" {
			from = "the table's own blocks"
		}
		return fmt.Sprintf("sampled: within %.10g%% at %.10g%% confidence; read %s from %s",
			100*s.Error, 100*s.Confidence, read, from)
	case s.RowsRead > 0:
		return fmt.Sprintf("exact: %s; read all rows, after a trial of %s", s.Reason, read)
	default:
		return fmt.Sprintf("exact: %s; read all rows", s.Reason)
	}
}
