package files

import (
	"strings"

	"github.com/wayang/wayang/operators"
)

// Overlap returns two targets of which the first is the second or holds it, however their paths are spelled, or else
// nil. It ignores targets that are not files.
func Overlap(targets []*operators.Target) (outer, inner *operators.Target) {
	var earlier []*operators.Target
	paths := map[*operators.Target]string{}
	for _, target := range targets {
		out, ok := target.Handle.(*sink)
		if !ok || out.table != nil {
			continue
		}
		paths[target] = out.location.Identity(out.location.Path) + "/"
		for _, other := range earlier {
			if strings.HasPrefix(paths[target], paths[other]) {
				return other, target
			} else if strings.HasPrefix(paths[other], paths[target]) {
				return target, other
			}
		}
		earlier = append(earlier, target)
	}
	return nil, nil
}
