package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/planview"
	"github.com/wayang/wayang/platforms"
)

// terminalOf returns the descriptor of a stream that is a terminal.
func terminalOf(stream any) (int, bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// clearLine returns what erases a line of progress, if one can be showing.
func (a *app) clearLine() string {
	if _, live := terminalOf(a.stderr); live && !a.flags.quiet && os.Getenv("TERM") != "dumb" {
		return "\r\x1b[K"
	}
	return ""
}

// screen is standard output during a job. It shows progress on a terminal until rows start to print there.
type screen struct {
	*app
	start           time.Time
	mu              sync.Mutex
	showing, closed bool
	estimates       []string // the lines that are showing above the progress
}

func (a *app) newScreen() *screen { return &screen{app: a, start: time.Now()} }

func (s *screen) options() []wayang.Option {
	if s.clearLine() == "" {
		return nil
	}
	return []wayang.Option{wayang.WithProgress(s.show)}
}

func (s *screen) Write(rows []byte) (int, error) {
	if _, shared := terminalOf(s.stdout); shared {
		s.clear()
	}
	return s.stdout.Write(rows)
}

func (s *screen) show(plan *wayang.Plan) {
	parts := []string{time.Since(s.start).Round(100 * time.Millisecond).String()}
	for _, stage := range plan.Stages {
		if stage.Actual.Done || len(stage.Checks) > 0 {
			continue
		}
		part := cmp.Or(stage.Dataset, fmt.Sprintf("stage %d of %d", stage.ID, len(plan.Stages))) + " on " + stage.Platform
		if stage.Actual.Rows > 0 {
			part += ": " + humanize.Comma(stage.Actual.Rows) + " rows"
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	fd, _ := terminalOf(s.stderr)
	width, _, _ := term.GetSize(fd)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.say("%s%.*s", s.clearLine(), max(width-1, 40), strings.Join(parts, ", "))
		s.showing = true
	}
}

// clear erases the progress for good.
func (s *screen) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.showing {
		s.say("%s", s.clearLine())
	}
	s.drawEstimates(nil)
	s.showing, s.closed = false, true
}

// summarize writes the rows and time of each output, and of each stage that took rows from another engine.
func (s *screen) summarize(plan *wayang.Plan) {
	s.clear()
	var summary strings.Builder
	columns, rules := tabwriter.NewWriter(&summary, 0, 0, 2, ' ', 0), 0
	for _, stage := range plan.Stages {
		rules += len(stage.Checks)
		isRead := func(other wayang.Stage) bool { return slices.Contains(other.Inputs, stage.ID) }
		var fate string
		switch {
		case stage.Target != "":
			fate = "written to " + stage.Target
		case stage.Output:
			fate = "printed"
		case stage.Platform != platforms.Go && slices.ContainsFunc(plan.Stages, isRead):
			fate = "read from " + stage.Platform
		default:
			continue
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", cmp.Or(stage.Dataset, fmt.Sprint("stage ", stage.ID)),
			planview.Count(float64(stage.Actual.Rows), "row"), stage.Actual.Elapsed.Round(time.Millisecond), fate)
	}
	_ = columns.Flush() // into memory
	if rules > 0 {
		summary.WriteString(planview.Count(float64(rules), "rule") + " checked\n")
	}
	s.inform(fmt.Sprintf("\n%sdone in %s", &summary, time.Since(s.start).Round(time.Millisecond)))
}
