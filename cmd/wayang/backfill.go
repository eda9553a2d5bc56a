package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/base/relative"
)

// backfill is the flags that run a pipeline for each of a range of days.
type backfill struct {
	wayang.Backfill
	param string // empty unless --backfill is given
}

func declareBackfill(command *cobra.Command) *backfill {
	b, flags := new(backfill), command.Flags()
	flags.Func("backfill", "run once for each day in `PARAM=FIRST..LAST` that is not done yet", b.set)
	flags.BoolVar(&b.Restart, "restart", false, "with --backfill, run the days that are done too")
	flags.StringVar(&b.Record, "record", "", "with --backfill, note the days that are done in `FILE` (default in .wayang)")
	return b
}

func (b *backfill) set(text string) error {
	param, days, _ := strings.Cut(text, "=")
	first, last, isRange := strings.Cut(days, "..")
	if param == "" || !isRange {
		return errors.New("expected a param and a range of days, such as day=2026-01-01..yesterday")
	}
	var firstErr, lastErr error
	b.param = param
	b.From, firstErr = parseDay(first)
	b.To, lastErr = parseDay(last)
	return errors.Join(firstErr, lastErr)
}

func parseDay(text string) (time.Time, error) {
	if day, ok := relative.Time(text, time.Now()); ok {
		return day, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%q is not a day such as 2026-01-31 or yesterday", text)
	}
	return day, nil
}

func (b *backfill) check(params map[string]string) error {
	_, alsoSet := params[b.param]
	switch {
	case b.param == "" && (b.Restart || b.Record != ""):
		return errors.New("--restart and --record need --backfill")
	case alsoSet:
		return fmt.Errorf("both --backfill and --set give %s", b.param)
	default:
		return nil
	}
}

func (a *app) runBackfill(
	ctx context.Context, wc *wayang.Context, b backfill, file string, options wayang.PipelineOptions,
) (*wayang.Report, error) {
	if b.Record == "" {
		b.Record = defaultRecord(file, b.param, options)
	}
	r, err := b.Run(ctx, func(day time.Time) *wayang.Job {
		options := options
		options.Params = lo.Assign(options.Params, map[string]string{b.param: day.Format(time.DateOnly)})
		return wc.Pipeline(file, options)
	})
	skipped := lo.CountBy(r.Days, func(day wayang.DayReport) bool { return day.Status == "skipped" })
	if skipped > 0 && err == nil {
		a.inform(fmt.Sprintf("%d of %d days were done by an earlier run; --restart runs them again", skipped, len(r.Days)))
	}
	return r, err
}

// defaultRecord returns a path that differs for backfills which do different work. It holds only a hash of the params,
// since they may be secret.
func defaultRecord(file, param string, options wayang.PipelineOptions) string {
	work := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", param, options.Params, slices.Sorted(slices.Values(options.Only))))
	return filepath.Join(filepath.Dir(file), ".wayang", fmt.Sprintf("%s.backfill-%x.json", filepath.Base(file), work[:4]))
}
