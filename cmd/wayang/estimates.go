package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/storage/printer"
	"github.com/wayang/wayang/operators"
)

// errorBound is the value of --error.
type errorBound struct{ operators.ErrorBound }

func (*errorBound) String() string { return "" }
func (*errorBound) Type() string   { return "bound" }

func (b *errorBound) Set(text string) (err error) {
	b.ErrorBound, err = operators.ParseErrorSetting(text)
	return err
}

func (b *errorBound) option() wayang.Option { return wayang.WithErrorBound(b.Error, b.Confidence) }

// announce says whether a result is an estimate. That is part of the result, so --quiet does not hide it.
func (a *app) announce(sampling wayang.Sampling) { a.say("%s%s\n", a.clearLine(), sampling) }

// setErrorBound reads:
//
//	(TO | =) 'bound'
func (s *sqlSession) setErrorBound(st *statement) error {
	if !st.accept("to") && !st.accept("=") || st.peek().Kind != sql.StringToken {
		return st.errorf("write SET error_within = '2%%', or 'off'")
	}
	var bound errorBound
	if err := bound.Set(st.peek().Text); err != nil {
		return st.errorf("%w", err)
	}
	st.next()
	if err := st.end(); err != nil {
		return err
	}
	s.context = s.context.With(bound.option())
	return nil
}

// liveTable returns the options that show a query's estimates on a terminal, each in place of the last.
func (s *screen) liveTable() []wayang.Option {
	if s.clearLine() == "" {
		return nil
	}
	preview := func(settings *job.Settings) { settings.Preview = s.showEstimates }
	// The estimates stay while a query that turns out to be exact runs, so the notice goes above them.
	notice := wayang.WithSampling(func(sampling wayang.Sampling) {
		s.mu.Lock()
		defer s.mu.Unlock()
		shown := s.estimates
		s.drawEstimates(nil)
		s.announce(sampling)
		s.drawEstimates(shown)
	})
	return []wayang.Option{preview, notice}
}

func (s *screen) showEstimates(preview job.Preview) {
	table, err := tableText(preview)
	if err != nil {
		return // the answer itself reports what cannot be printed
	}
	fd, _ := terminalOf(s.stderr)
	width, height, _ := term.GetSize(fd)
	lines := fitted(table, max(width, 40), max(height, 10)-3)
	lines = append(lines, fmt.Sprintf("so far: ±%.2g%%, from %.2g%% of the rows",
		100*preview.Sampling.Margin, 100*preview.Sampling.Share()))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drawEstimates(lines)
}

// fitted returns the lines of a text that fit a window. One that wrapped or scrolled away could not be erased.
func fitted(text string, width, height int) []string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = runewidth.Truncate(line, width-1, "…")
	}
	return lines
}

// drawEstimates replaces the lines that are showing. The caller holds the lock.
func (s *screen) drawEstimates(lines []string) {
	if len(s.estimates) > 0 {
		s.say("\r\x1b[%dA\x1b[J", len(s.estimates))
	}
	for _, line := range lines {
		s.say("%s%s\n", s.clearLine(), line)
	}
	s.estimates = lines
}

func tableText(preview job.Preview) (string, error) {
	var text strings.Builder
	sink, err := printer.New(&text, "table", operators.WriteOptions{})
	if err != nil {
		return "", err
	}
	ctx := context.Background() // it prints into memory
	table, err := sink.Open(ctx, preview.Fields)
	for i := 0; i < len(preview.Batches) && err == nil; i++ {
		err = table.Write(ctx, preview.Batches[i])
	}
	if err == nil {
		err = table.Prepare(ctx)
	}
	if err == nil {
		err = table.Commit(ctx)
	}
	return text.String(), err
}
