//go:build unix

package soak

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/sqlite"
)

// orderVariable makes the test binary a writer, and holds its order.
const orderVariable = "WAYANG_SOAK_ORDER"

type order struct {
	Target    target
	Operation operation
}

// The lines that a writer prints, in this order.
const (
	ready      = "ready"
	preparing  = "preparing"
	committing = "committing"
	done       = "done"
)

func TestMain(m *testing.M) {
	var err error
	switch order, urls := os.Getenv(orderVariable), os.Getenv(nightlyVariable); {
	case order != "":
		err = obey(order)
	case urls != "":
		err = runNightly(urls)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprint(os.Stderr, err)
		os.Exit(1)
	}
}

func (t target) open() (*wayang.Context, error) {
	wc := laketest.NewContext().With(wayang.WithOpener(sqlite.Open, "sqlite"), wayang.WithOpener(postgres.Open, "postgres"))
	if t.Database != "" {
		return wc, wc.Connect("db", t.Database)
	}
	wc.AddFiles("t", t.Path)
	return wc, nil
}

// obey runs an order's job, once its standard input ends.
func obey(text string) error {
	var o order
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return err
	}
	wc, err := o.Target.open()
	if err != nil {
		return err
	}
	defer wc.Close()
	fmt.Println(ready)
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	announce := wc.SQL("SELECT 1 WHERE false").To(announcer{})
	if err := wayang.Together(announce, o.Target.job(wc, o.Operation)).Run(context.Background()); err != nil {
		return err
	}
	fmt.Println(done)
	return nil
}

// announcer is a sink that tells when the job's outputs are prepared and committed.
type announcer struct{ platforms.Writer }

func (announcer) Open(ctx context.Context, fields []operators.Field) (platforms.Writer, error) {
	discard, err := wayang.Discard.Open(ctx, fields)
	return announcer{discard}, err
}

func (announcer) Prepare(context.Context) error {
	_, err := fmt.Println(preparing)
	return err
}

func (announcer) Commit(context.Context) error {
	_, err := fmt.Println(committing)
	return err
}

// writer is a writer's process.
type writer struct {
	*exec.Cmd
	gate   io.Closer // closing it lets the job run
	lines  *bufio.Scanner
	errors bytes.Buffer
}

// startWriter returns once the writer is ready to run its job.
func startWriter(t *testing.T, to target, op operation) *writer {
	text, err := json.Marshal(order{to, op})
	must(t, err)
	w := &writer{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
	w.Env, w.Stderr = append(os.Environ(), orderVariable+"="+string(text)), &w.errors
	w.gate, err = w.StdinPipe()
	must(t, err)
	output, err := w.StdoutPipe()
	must(t, err)
	w.lines = bufio.NewScanner(output)
	must(t, w.Start())
	if !w.await(ready) {
		t.Fatal(w.Wait(), w.errors.String())
	}
	return w
}

// await reports whether the writer prints a line before it ends.
func (w *writer) await(line string) bool {
	for w.lines.Scan() {
		if w.lines.Text() == line {
			return true
		}
	}
	return false
}

// end waits for the process. It reports whether the job succeeded, and whether it failed; a killed one did neither.
func (w *writer) end() (succeeded, failed bool) {
	succeeded = w.await(done)
	_ = w.Wait() // the exit code tells
	return succeeded, w.ProcessState.ExitCode() > 0
}
