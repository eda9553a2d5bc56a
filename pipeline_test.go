package wayang_test

import (
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
)

func TestYesterdayFollowsTheTimeZone(t *testing.T) {
	wc, dir := shop(t, map[string]string{"job.yaml": `version: 1
params: {day: {type: date, default: yesterday}, since: {type: timestamptz, default: today}}
datasets: {t: [sql: "SELECT :day AS day, :since AS since"]}
tests:
  after midnight in Paris:
    now: 2026-03-01 23:30Z
    expect: {t: [{day: 2026-03-01, since: 2026-03-01 23:00Z}]}
`}, wayang.WithTimeZone("Europe/Paris"))
	results, err := wc.TestPipeline(t.Context(), filepath.Join(dir, "job.yaml"))
	if err != nil || len(results) != 1 || results[0].Err != nil {
		t.Errorf("got %v and %v", results, err)
	}
}
