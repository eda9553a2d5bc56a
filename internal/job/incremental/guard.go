package incremental

import (
	"context"

	"github.com/wayang/wayang/operators"
)

// guardName names the load that guards a merge. It reads nothing, and moves on every run. So of two runs that computed
// their rows from the same state of the target, only one can commit. A target cannot always tell that conflict itself:
// two new versions of one key are different rows, and a table that is missing has no rows to compare.
const guardName = "(merge)"

func isMerge(root operators.Node) bool {
	write, ok := root.(*operators.Write)
	return ok && (write.Target.Mode == operators.History || write.Target.Newest != "")
}

func (l *Loads) addGuard(o *output) error {
	if !isMerge(o.root) {
		return nil
	}
	if o.write.Target.Mode != operators.History {
		stored, err := l.job.Stored(o.write)
		if stored != nil || err != nil {
			return err
		}
	}
	guard := &load{name: guardName, source: guardSource{}}
	l.loads = append(l.loads, guard)
	o.feed(guard)
	return nil
}

type guardSource struct{}

func (guardSource) describe() string { return "" }

func (guardSource) advance(_ context.Context, from []progress) (progress, []increment, error) {
	return progress{}, make([]increment, len(from)), nil
}
