package planview

import (
	"fmt"
	"strings"

	"github.com/wayang/wayang/optimizer/explain"
)

// writeSampling says what became of each error bound, and how a sample that gave an answer was read.
func writeSampling(out *strings.Builder, all []explain.Sampling) {
	for _, sampling := range all {
		fmt.Fprintf(out, "The answer is %s\n", sampling)
		if sampling.Sampled && sampling.Plan != nil {
			fmt.Fprintf(out, "\nThe sample was read in %s, the last of which ran:\n", Count(float64(sampling.Rounds), "round"))
			writeIndented(out, "  ", Text(sampling.Plan))
		}
		out.WriteString("\n")
	}
}
