package iceberg

import "strconv"

// tally counts what a snapshot adds and removes, by the keys of its summary.
type tally map[string]int64

// measure is something that a summary counts, with the key for what was removed of it.
type measure struct{ name, removed string }

var (
	dataFiles       = measure{"data-files", "deleted-data-files"}
	records         = measure{"records", "deleted-records"}
	filesSize       = measure{"files-size", "removed-files-size"}
	deleteFiles     = measure{"delete-files", "removed-delete-files"}
	positionDeletes = measure{"position-deletes", "removed-position-deletes"}
	equalityDeletes = measure{"equality-deletes", "removed-equality-deletes"}
)

// count takes an entry that is added or deleted.
func (t tally) count(e *entry) {
	files, rows, size := deleteFiles, positionDeletes, e.File.Size
	switch {
	case e.File.Content == dataContent:
		files, rows = dataFiles, records
	case e.File.Content == equalityContent:
		rows = equalityDeletes
	case e.File.ContentSize != nil:
		size = *e.File.ContentSize
	}
	for m, n := range map[measure]int64{files: 1, rows: e.File.Rows, filesSize: size} {
		if e.Status == added {
			t["added-"+m.name] += n
		} else {
			t[m.removed] += n
		}
	}
}

// summary has the totals that can be carried on from the parent, which may be nil.
func (t tally) summary(operation string, parent *snapshot) map[string]string {
	summary := map[string]string{"operation": operation, "engine-name": "wayang"}
	for key, n := range t {
		summary[key] = strconv.FormatInt(n, 10)
	}
	for _, m := range []measure{dataFiles, records, filesSize, deleteFiles, positionDeletes, equalityDeletes} {
		total, known := int64(0), true
		if parent != nil {
			total, known = parent.total("total-" + m.name)
		}
		total += t["added-"+m.name] - t[m.removed]
		if known && total >= 0 {
			summary["total-"+m.name] = strconv.FormatInt(total, 10)
		}
	}
	return summary
}
