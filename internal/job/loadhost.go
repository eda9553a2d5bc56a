package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// loadHost implements incremental.Job.
type loadHost struct{ *Compilation }

// Query goes by neither the job's history nor its choice of platforms, which are meant for its own steps.
func (c loadHost) Query(rows operators.Projection, emit platforms.Emit) error {
	resident, err := c.residents()
	if err != nil {
		return err
	}
	options := optimizer.Options{Resident: resident}
	read := []string{platforms.Go}
	for _, n := range operators.Walk(operators.Children, rows.Node) {
		if scan, ok := n.(*operators.Scan); ok {
			read = append(read, scan.Table.Platform)
		}
		read = append(read, n.Notes().Pin)
	}
	for _, platform := range c.platforms {
		if slices.Contains(read, platform.Profile().Name) {
			options.Platforms = append(options.Platforms, platform)
		}
	}
	root := &operators.Output{Input: rows.Node, Cols: rows.Cols, Handle: platforms.SinkFunc(emit)}
	roots, err := c.inTimeZone([]operators.Node{root})
	if err != nil {
		return err
	}
	plan, err := optimizer.Optimize(c.ctx, roots, options)
	if err != nil {
		return err
	}
	return executor.New(plan, c.env.Memory, c.env.SpillDir).Run(c.ctx)
}

func (c loadHost) Tracker(platform string) platforms.Tracker {
	tracker, _ := c.platformNamed(platform).(platforms.Tracker)
	return tracker
}

func (c loadHost) IsResident(t *operators.Table) (bool, error) {
	resident, err := c.residents()
	if resident == nil || err != nil {
		return false, err
	}
	return resident(t)
}

// State ignores the entries of a table that has been dropped. The write that makes it again removes them.
func (c loadHost) State(target *operators.Target) (entries map[string]string, kept bool, err error) {
	if target.Platform == platforms.Go {
		return files.State(c.ctx, target)
	}
	if !c.merges(target) {
		return nil, false, nil
	}
	existing, err := c.targetTable(target)
	if existing == nil || err != nil {
		return nil, true, err
	}
	stateTable, err := c.targetTable(&operators.Target{
		Platform: target.Platform, Schema: existing.Schema, Name: platforms.StateTable,
	})
	if stateTable == nil || err != nil {
		return nil, true, err
	}
	entries, err = c.readState(stateTable, existing.Name)
	return entries, true, err
}

func (c loadHost) readState(stateTable *operators.Table, target string) (map[string]string, error) {
	scan := operators.NewScan(stateTable)
	var columns []operators.Column
	for _, name := range []string{"target", "name", "state"} {
		at := formats.FieldNamed(stateTable.Fields, name)
		if at < 0 || !scan.Cols[at].Type.IsPlainText() {
			return nil, fmt.Errorf("%s lacks the text column %s, so Wayang did not make it", stateTable, name)
		}
		columns = append(columns, scan.Cols[at])
	}
	ofTarget := operators.Predicate(operators.Equal, columns[0].Ref(), &operators.Literal{Of: operators.Text, Value: target})
	rows := operators.Projection{Node: operators.Where(scan, ofTarget), Cols: columns[1:]}
	entries := map[string]string{}
	return entries, c.Query(rows, func(batch *vector.Batch) error {
		for row := range batch.Len {
			entries[string(batch.Columns[0].Bytes(row))] = string(batch.Columns[1].Bytes(row))
		}
		return nil
	})
}

func (c loadHost) Stored(write *operators.Write) (*operators.Table, error) {
	if write.Target.Platform == platforms.Go {
		return files.Stored(c.ctx, write.Target, operators.FieldsOf(write.Cols))
	}
	return c.targetTable(write.Target)
}

func (c loadHost) Reads(t *operators.Table, target *operators.Target) bool {
	if absent := c.standIns[t]; absent != nil {
		return c.isOf(absent, target)
	}
	if from, known := c.origins[t]; known {
		return c.files.Within(from.path, target)
	}
	sameSchema := t.Schema == target.Schema || target.Schema == ""
	return t.Platform == target.Platform && sameSchema && strings.EqualFold(t.Name, target.Name)
}
