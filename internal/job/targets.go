package job

import (
	"fmt"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// checkTargets refuses a job that writes one target twice, since one write would undo or block the other. Appends
// to a database do neither, and take turns.
func checkTargets(roots []operators.Node) error {
	var targets []*operators.Target
	written := map[string]*operators.Target{}
	for _, root := range roots {
		if write, ok := root.(*operators.Write); ok {
			earlier := written[write.Target.String()]
			if earlier != nil && (!appendsToDatabase(earlier) || !appendsToDatabase(write.Target)) {
				return fmt.Errorf("the job writes %s twice; make it the union of both", write.Target)
			}
			if earlier != nil {
				write.Target.Turn = earlier.Turn + 1
			}
			written[write.Target.String()], targets = write.Target, append(targets, write.Target)
		}
	}
	if outer, inner := files.Overlap(targets); outer != nil {
		return fmt.Errorf("the job writes both %s and %s, which is the same or lies inside it", outer, inner)
	}
	return nil
}

// appendsToDatabase reports whether a write only inserts rows, in the one transaction that a job has on a database.
func appendsToDatabase(target *operators.Target) bool {
	return target.Platform != platforms.Go && target.Mode == operators.Append && len(target.State) == 0
}

// checkReplacements refuses to replace an output with only the new rows of a source, unless the write says so. Each
// run would erase the rows of the one before, which the source does not give again.
func (c *Compilation) checkReplacements(roots []operators.Node) error {
	var writes []operators.Node
	for _, root := range roots {
		write, ok := root.(*operators.Write)
		if ok && c.replacedByDefault[write.Target] {
			writes = append(writes, write)
		}
	}
	// A walk lists each write right after the nodes that it is the first to reach.
	var source string
	for _, n := range operators.Walk(operators.Children, writes...) {
		if scan, ok := n.(*operators.Scan); ok && givesOnlyNewRows(scan.Table) {
			source = scan.Table.Name
		}
		if step := c.increments.Of(n); step != nil {
			source = "the load " + step.Name
		}
		if write, ok := n.(*operators.Write); ok && source != "" {
			return fmt.Errorf("%s: %s gives only the rows that are new since the last run, so replacing %s would "+
				"erase that run's rows; write a folder with mode: append or upsert, or say mode: replace",
				write.Place, source, write.Target)
		}
	}
	return nil
}

func givesOnlyNewRows(table *operators.Table) bool {
	if source, ok := table.Handle.(platforms.Incremental); ok {
		return source.OnlyNewRows()
	}
	_, remembers := table.Handle.(platforms.Queue)
	return remembers
}
