//go:build unix

package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/postgres"
)

var nights = flag.Int("nights", 9, "runs of the nightly job, of which a third are killed")

// nightlyVariable makes the test binary run the nightly job in its working directory. It holds the URLs of the shop and
// the mart.
const nightlyVariable = "WAYANG_SOAK_NIGHTLY"

const shoppers = 4

// The shop starts with so many rows of one time that the first runs tell new rows by their transactions, and the later
// ones by their hashes.
const shopSQL = `
CREATE TABLE orders (
  id bigserial PRIMARY KEY, day date NOT NULL DEFAULT DATE '2026-03-01' + (random() * 3)::int,
  status text NOT NULL DEFAULT 'placed', currency text NOT NULL DEFAULT (ARRAY['EUR', 'USD', 'GBP'])[1 + (random() * 2)::int],
  amount numeric(12, 2) NOT NULL DEFAULT random() * 100, updated_at timestamptz NOT NULL DEFAULT now());
CREATE INDEX ON orders (updated_at);
INSERT INTO orders (updated_at) SELECT %s FROM generate_series(1, 2100)`

// shopTime is a transaction's start on a clock that runs so fast that a long transaction outlasts the job's look-back.
const shopTime = "to_timestamp(%[1]d - 1e9 + (extract(epoch FROM now()) - %[1]d) * 36000)"

func newNightlyContext() *wayang.Context {
	return wayang.New(wayang.WithOpener(postgres.Open, "postgres"), wayang.WithTableFormat(iceberg.Format))
}

func runNightly(urls string) error {
	shop, mart, _ := strings.Cut(urls, " ")
	wc := newNightlyContext()
	defer wc.Close()
	options := wayang.PipelineOptions{Params: map[string]string{"shop": shop, "mart": mart}}
	return wc.Pipeline("nightly.yaml", options).Run(context.Background())
}

// nightly is the job of pipelines/nightly, in a folder of its own.
type nightly struct {
	*testing.T
	dir        string
	shop, mart pgtest.Schema
	random     *rand.Rand
	clock      string        // the SQL for the time of a change
	lasts      atomic.Int64  // how long the latest whole run took
	commitTime time.Duration // roughly, from the mart's commit to the job's end

	killed, killedBetweenCommits, raced int
}

func TestTheNightlyJobEndsEqualToItsSources(t *testing.T) {
	n := &nightly{
		T: t, dir: t.TempDir(), shop: pgtest.NewSchema(t), mart: pgtest.NewSchema(t), random: rand.New(rand.NewPCG(*seed, 1)),
		clock: fmt.Sprintf(shopTime, time.Now().Unix()), commitTime: 20 * time.Millisecond,
	}
	must(t, os.CopyFS(n.dir, os.DirFS("../../../pipelines/nightly")))
	must(t, os.RemoveAll(filepath.Join(n.dir, "out")))
	n.shop.Exec(t, fmt.Sprintf(shopSQL, n.clock))
	n.lasts.Store(int64(200 * time.Millisecond))

	open, closeShop := context.WithCancel(t.Context())
	defer closeShop()
	var shopping errgroup.Group
	for shopper := range shoppers {
		shopping.Go(func() error { return n.shopUntil(open, shopper) })
	}
	night := 0
	for ; night < *nights || n.killed*3 < *nights; night++ {
		n.log(night)
		switch {
		case n.killed*3 < night+1:
			n.runAndKill()
		case night%10 == 4:
			n.race()
		default:
			n.run()
		}
	}
	closeShop()
	must(t, shopping.Wait())
	n.run()
	n.compare()
	t.Logf("%d runs, of which %d were killed (%d after the mart's commit) and %d raced another",
		night, n.killed, n.killedBetweenCommits, n.raced)
}

// shopUntil changes orders in transactions, some of which last for several runs. Each shopper has orders of its own.
func (n *nightly) shopUntil(open context.Context, shopper int) error {
	ctx := n.Context()
	conn, err := pgx.Connect(ctx, n.shop.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	random := rand.New(rand.NewPCG(*seed, uint64(2+shopper)))
	some := fmt.Sprintf(", updated_at = %s WHERE id %% %d = %d AND random() < 0.005", n.clock, shoppers, shopper)
	changes := []string{
		"INSERT INTO orders (updated_at) SELECT " + n.clock + " FROM generate_series(1, 3)",
		"SAVEPOINT s; INSERT INTO orders (updated_at) VALUES (" + n.clock + "); RELEASE s",
		"UPDATE orders SET status = 'paid', amount = amount + 1, day = DATE '2026-03-01' + (random() * 3)::int" + some,
		"UPDATE orders SET status = 'cancelled'" + some,
	}
	for open.Err() == nil {
		ends := []string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"}
		for _, sql := range []string{"BEGIN", pick(random, changes), pick(random, changes), pick(random, ends)} {
			if _, err := conn.Exec(ctx, sql); err != nil {
				return err
			}
			select {
			case <-open.Done():
			case <-time.After(time.Duration(random.Float64() * float64(n.lasts.Load()) * (0.2 + float64(shopper)))):
			}
		}
	}
	return nil
}

func pick(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

// log adds visits to a file of logs, which is new on some nights and grows on the others.
func (n *nightly) log(night int) {
	path := filepath.Join(n.dir, "logs", fmt.Sprint(night/4, ".jsonl"))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	must(n.T, err)
	const visit = `{"at": "2026-03-02T00:00:00Z", "page": %s, "visitor": %d}` + "\n"
	_, err = fmt.Fprintf(file, visit+visit+visit, `"/tea"`, night, `"/tea"`, night, "null", night)
	must(n.T, errors.Join(err, file.Close()))
}

// start returns a run's process, and a channel that gives its failure.
func (n *nightly) start() (*os.Process, <-chan error) {
	executable, err := os.Executable()
	must(n.T, err)
	var printed strings.Builder
	job := exec.CommandContext(n.Context(), executable)
	job.Dir, job.Stderr = n.dir, &printed
	job.Env = append(os.Environ(), nightlyVariable+"="+n.shop.URL+" "+n.mart.URL)
	must(n.T, job.Start())
	ended := make(chan error, 1)
	go func() {
		err := job.Wait()
		if job.ProcessState.ExitCode() > 0 {
			err = errors.New(printed.String())
		}
		ended <- err
	}()
	return job.Process, ended
}

func (n *nightly) run() {
	start := time.Now()
	_, ended := n.start()
	must(n.T, <-ended)
	n.lasts.Store(int64(time.Since(start)))
}

func (n *nightly) race() {
	_, first := n.start()
	_, second := n.start()
	for _, err := range []error{<-first, <-second} {
		if err != nil && !strings.Contains(err.Error(), "again") {
			n.Fatal(err)
		}
	}
	n.raced++
}

// runAndKill kills a run at any time, or else between the commits that follow the mart's.
func (n *nightly) runAndKill() {
	before := n.martState()
	job, ended := n.start()
	delay := time.Duration(n.lasts.Load())
	betweenCommits := n.killed%3 > 0
	if betweenCommits {
		for len(ended) == 0 && n.martState() == before {
			time.Sleep(time.Millisecond)
		}
		delay = n.commitTime
	}
	time.Sleep(time.Duration(n.random.Float64() * float64(delay)))
	_ = job.Kill() // it may have ended
	err := <-ended
	if _, killed := errors.AsType[*exec.ExitError](err); !killed {
		must(n.T, err)
		n.commitTime /= 2
		return
	}
	n.killed++
	n.commitTime += n.commitTime / 8
	if n.martState() != before {
		n.killedBetweenCommits++
	}
}

// martState changes with each commit to the mart.
func (n *nightly) martState() (state string) {
	const sql = "SELECT string_agg(xmin::text, ' ' ORDER BY target) FROM _wayang_state"
	_ = n.mart.Admin.QueryRow(n.Context(), sql).Scan(&state) // the table is missing at first
	return state
}

func (n *nightly) compare() {
	wc := newNightlyContext()
	defer wc.Close()
	must(n.T, errors.Join(wc.Connect("shop", n.shop.URL), wc.Connect("mart", n.mart.URL)))
	wc.AddFolder(filepath.Join(n.dir, "out", "lake"))
	wc.AddFiles("logs", filepath.Join(n.dir, "logs"))
	wc.AddFiles("rates", filepath.Join(n.dir, "finance.xlsx"), wayang.ReadOptions{Sheet: "Rates"})
	const orders, visits = "SELECT id, day, status, currency, amount, updated_at FROM ", "SELECT at, page, visitor FROM "
	for written, source := range map[string]string{
		orders + "fs.orders": orders + "shop.orders",
		"SELECT * FROM mart.sales": `SELECT id, day, status, round(amount * eur::decimal(12, 6), 2)
			FROM shop.orders JOIN rates USING (currency) WHERE status <> 'cancelled'`,
		"SELECT currency, valid_to IS NULL FROM mart.rate_history": "SELECT currency, true FROM rates",
		visits + "visits":     visits + "logs WHERE page IS NOT NULL",
		visits + "bad_visits": visits + "logs WHERE page IS NULL",
	} {
		query := fmt.Sprintf(`SELECT 'extra', * FROM (%[1]s EXCEPT ALL %[2]s) AS e
			UNION ALL SELECT 'missing', * FROM (%[2]s EXCEPT ALL %[1]s) AS m LIMIT 10`, written, source)
		result, err := wc.SQL(query).Collect(n.Context())
		must(n.T, err)
		if len(result.Rows) > 0 {
			n.Errorf("%s differs from its source: %v", written, result.Rows)
		}
	}
}
