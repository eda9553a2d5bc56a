package kafka

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wayang/wayang"
)

// replacing is what a job that reads a group must say to replace a file.
var replacing = wayang.WriteOptions{Mode: wayang.Replace}

func TestGroupMovesOnlyPastWhatAJobDelivered(t *testing.T) {
	t.Parallel()
	p := newTopic(t, 2)
	p.produce(numbers(1, 4, 2)...)
	p.wc.AddFiles("t", p.grouped())
	all, file := p.wc.SQL(`SELECT n FROM t`), filepath.Join(t.TempDir(), "out.csv")

	_, err := all.ToFile(file, replacing).Explain(t.Context())
	must(t, err)
	must(t, p.wc.With(wayang.WithPeek()).SQL(`SELECT n FROM t`).To(wayang.Discard).Run(t.Context()))
	for _, query := range []string{
		`EXPLAIN ANALYZE SELECT n FROM t`, `SELECT n FROM t LIMIT 1`, `SELECT n FROM t ORDER BY n LIMIT 3`,
		`SELECT DISTINCT n FROM t LIMIT 1`, `SELECT n, (SELECT max(n) FROM t) FROM t LIMIT 1`,
	} {
		_, err := p.wc.SQL(query).Collect(t.Context())
		must(t, err)
		p.wantPosition("map[]")
	}
	for _, err := range all.Rows(t.Context()) {
		must(t, err)
		break
	}
	wantError(t, p.wc.SQL(`SELECT 1 / (n - 4) AS x FROM t`).ToFile(file, replacing).Run(t.Context()), "division by zero")
	first := p.wc.SQL(`SELECT n FROM t LIMIT 1`)
	must(t, wayang.Together(first.ToFile(file, replacing), all.To(wayang.Discard)).Run(t.Context()))
	p.wantPosition("map[]")

	must(t, wayang.Together(all.ToFile(file, replacing), first.To(wayang.Discard)).Run(t.Context()))
	p.wantPosition("map[0:2 1:2]")
	p.wantRows(p.grouped(), `SELECT n FROM t`, "[]")
	p.produce(numbers(5, 5, 2)...)
	p.wantRows(p.grouped(), `SELECT n, count(*) FROM t GROUP BY n ORDER BY 2 LIMIT 3`, "[[5 1]]")
	p.wantPosition("map[0:2 1:3]")
}

func TestAnalyzeSendsNoRecordAndMovesNoGroup(t *testing.T) {
	t.Parallel()
	in, out := newTopic(t, 1), newTopic(t, 1)
	in.produce(numbers(1, 3, 1)...)
	plan, err := in.wc.Read(in.grouped()).Select("n").ToFile(out.name()).Analyze(t.Context())
	must(t, err)
	if rows, sent := plan.Stages[0].Actual.Rows, out.total(out.admin.ListEndOffsets); rows != 3 || sent != 0 {
		t.Errorf("the trial counted %d rows, and left %d records in the log", rows, sent)
	}
	in.wantPosition("map[]")
}

func TestOnlyAGroupMustSayThatItReplacesAFile(t *testing.T) {
	t.Parallel()
	p, file := newTopic(t, 1), filepath.Join(t.TempDir(), "out.csv")
	p.produce(numbers(1, 3, 1)...)
	wantError(t, p.wc.Read(p.grouped()).ToFile(file).Run(t.Context()), "mode: replace")
	must(t, p.wc.Read(p.name()).ToFile(file).Run(t.Context()))
	p.wantRows(p.grouped(), `SELECT count(*) FROM t`, "[[3]]")
}

func TestAGroupReadsAllOfAnAddedPartition(t *testing.T) {
	t.Parallel()
	for _, start := range []string{"latest", "2"} {
		p := newTopic(t, 1)
		p.produce(numbers(1, 2, 1)...)
		url := p.grouped() + "&start=" + start
		p.wantRows(url, `SELECT n FROM t`, "[]")

		_, err := p.admin.UpdatePartitions(t.Context(), 2, p.topic)
		must(t, err)
		p.eventually("the partition has a leader", func() bool {
			ends, err := p.admin.ListEndOffsets(t.Context(), p.topic)
			return err == nil && ends.Error() == nil && len(ends[p.topic]) == 2
		})
		must(t, p.producer().ProduceSync(t.Context(), numbers(3, 6, 2)...).FirstErr())
		p.wantRows(url, `SELECT n FROM t ORDER BY n`, "[[3] [4] [5] [6]]")
		p.wantPosition("map[0:4 1:2]")
	}
}

func TestAFailedFirstRunKeepsItsLatestStart(t *testing.T) {
	t.Parallel()
	for failing, failure := range map[string]string{
		`SELECT n FROM t UNION ALL SELECT 1 / (i - 1) FROM generate_series(1, 2) i`: "division by zero",
		`SELECT n FROM t, missing`: "unknown table",
	} {
		p := newTopic(t, 2)
		p.produce(numbers(1, 2, 2)...)
		url := p.grouped() + "&start=latest"
		p.wc.AddFiles("t", url)

		// Trials leave the group without offsets, whether or not they fail.
		for _, query := range []string{`SELECT n FROM t`, failing} {
			_, _ = p.wc.SQL(query).To(wayang.Discard).Explain(t.Context())
			_, _ = p.wc.SQL("EXPLAIN ANALYZE " + query).Collect(t.Context())
			_, _ = p.wc.With(wayang.WithPeek()).SQL(query).Collect(t.Context())
			p.wantPosition("map[]")
		}

		_, err := p.query(url, failing)
		wantError(t, err, failure)
		p.produce(numbers(3, 4, 2)...)
		p.wantRows(url, `SELECT n FROM t ORDER BY n`, "[[3] [4]]")
	}
}

func TestAFirstRunOnAnEmptyTopicKeepsItsLatestStart(t *testing.T) {
	t.Parallel()
	p := newTopic(t, 1)
	url := p.grouped() + "&start=latest"
	_, err := p.query(url, `SELECT n FROM t`)
	wantError(t, err, "the columns are unknown")
	p.produce(numbers(1, 2, 1)...)
	p.wantRows(url, `SELECT n FROM t`, "[[1] [2]]")
}

func TestGroupInUse(t *testing.T) {
	t.Parallel()
	p := newTopic(t, 1)
	p.produce(numbers(1, 1, 1)...)
	consumer := p.producer(kgo.ConsumerGroup(p.topic), kgo.ConsumeTopics(p.topic), kgo.DisableAutoCommit())
	must(t, consumer.PollFetches(t.Context()).Err())
	_, err := p.query(p.grouped(), `SELECT n FROM t`)
	wantError(t, err, "has running consumers")
}

const childVariable = "WAYANG_KAFKA_CHILD_PIPELINE"

// runChild runs a pipeline that cannot end while nobody reads what it prints.
func runChild(pipeline string) {
	err := newContext().Pipeline(pipeline, wayang.PipelineOptions{Output: os.Stdout, Format: "csv"}).Run(context.Background())
	fmt.Fprintln(os.Stderr, "the child ended:", err)
	os.Exit(1)
}

func TestRerunAfterAKillLosesNothing(t *testing.T) {
	t.Parallel()
	const rows = 3000
	in, out, dir := newTopic(t, 3), newTopic(t, 2), t.TempDir()
	for from := 1; from < rows; from += rows / 10 {
		in.produce(numbers(from, from+rows/10-1, 3)...)
	}
	pipeline := filepath.Join(dir, "copy.yaml")
	must(t, os.WriteFile(pipeline, fmt.Appendf(nil, `version: 1
datasets:
  copy:
    - read: %s
    - select: [n]
    - write: %s
    - write: {path: copy.csv, mode: replace}
  noise:
    - sql: SELECT n, '%s' AS padding FROM copy
    - print: {}
`, in.grouped(), out.url("key=n&transactional_id="+out.topic), strings.Repeat("x", 500)), 0o600))

	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+pipeline), os.Stderr
	printed, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	// Reading a little at a time lets the job go on until some of its records are with the broker.
	out.eventually("the child has written", func() bool {
		if out.total(out.admin.ListEndOffsets) > 0 {
			return true
		}
		_, err := io.CopyN(io.Discard, printed, 1000)
		must(t, err)
		return false
	})
	must(t, child.Process.Kill())
	wantError(t, child.Wait(), "killed")

	in.wantPosition("map[]")
	out.wantRows(out.url("value=text"), `SELECT count(*) FROM t`, "[[0]]")
	if _, err := os.Stat(filepath.Join(dir, "copy.csv")); err == nil {
		t.Error("the killed job's file shows")
	}
	must(t, newContext().Pipeline(pipeline).Run(t.Context()))
	out.settle()
	for _, url := range []string{out.name(), filepath.Join(dir, "copy.csv")} {
		out.wantRows(url, `SELECT count(*), count(DISTINCT n), min(n), max(n) FROM t`, "[[3000 3000 1 3000]]")
	}
	in.wantPosition("map[0:1000 1:1000 2:1000]")
}

// Moving the group back has the effect of a kill between the outputs' commits and that of the offsets.
func TestAnAppendGetsNoRecordTwice(t *testing.T) {
	t.Parallel()
	p, dir := newTopic(t, 2), t.TempDir()
	rows, appending := p.wc.Read(p.grouped()).Select("n"), wayang.WriteOptions{Mode: wayang.Append}
	ahead, behind := rows.ToFile(dir+"/ahead", appending), rows.ToFile(dir+"/behind", appending)
	p.produce(numbers(1, 3, 2)...)
	must(t, ahead.Run(t.Context()))
	p.options["group"] = p.topic
	must(t, p.commit(t.Context(), []span{{Partition: 0}, {Partition: 1}}))
	p.produce(numbers(4, 5, 2)...)
	for range 2 {
		must(t, wayang.Together(ahead, behind).Run(t.Context()))
	}
	for _, folder := range []string{"/ahead", "/behind"} {
		p.wantRows(dir+folder, `SELECT n FROM t ORDER BY n`, "[[1] [2] [3] [4] [5]]")
	}
	p.wantPosition("map[0:2 1:3]")
}
