package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wayang/wayang"
)

var (
	plottedQuery  = query{key: "g", aggregates: sumAndCount, from: "t"}
	plottedBounds = []float64{0.05, 0.02, 0.01, 0.005}
)

// A measurement is one bound's time, and its largest true error.
type measurement struct {
	bound, worst float64
	elapsed      time.Duration
}

// timed returns a table's rows, and the median time of several runs.
func timed(ctx context.Context, rows *wayang.Table) (answer, time.Duration, error) {
	var result *wayang.Result
	times := make([]time.Duration, 7)
	for i := range times {
		start := time.Now()
		var err error
		result, err = rows.Collect(ctx)
		if err != nil {
			return nil, 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return answerOf(result.Rows), times[len(times)/2], nil
}

func drawPlot(ctx context.Context, dir string, rows int, path string) error {
	sales := table{name: "t", rows: rows, columns: "floor(5 * v)::integer AS g, (-50 * ln(1 - u))::decimal(9, 2) AS x"}
	if err := sales.write(ctx, dir); err != nil {
		return err
	}
	wc := wayang.New()
	wc.AddFolder(dir)
	if _, err := wc.CreateScramble(ctx, sales.name, wayang.ScrambleOptions{}); err != nil {
		return err
	}
	exact, exactTime, err := timed(ctx, wc.SQL(plottedQuery.sql()))
	if err != nil {
		return err
	}
	fmt.Println("exact:", exactTime)
	var measured []measurement
	for _, bound := range plottedBounds {
		got, elapsed, err := timed(ctx, wc.SQL(plottedQuery.sql()).ErrorWithin(bound, confidence))
		if err != nil {
			return err
		}
		worst, _ := got.against(exact)
		fmt.Printf("within %g%%: %s, off by at most %.2g%%\n", 100*bound, elapsed, 100*worst)
		measured = append(measured, measurement{bound, worst, elapsed})
	}
	return os.WriteFile(path, []byte(svgOf(measured, exactTime, rows)), 0o644)
}

// The plot's frame. Both axes are logarithmic.
const (
	left, right, top, bottom = 60, 620, 40, 280
	leastTime, mostTime      = time.Millisecond, time.Second
	leastError, mostError    = 0.001, 0.08
)

func xOf(t time.Duration) float64 {
	return left + (right-left)*math.Log(float64(t)/float64(leastTime))/math.Log(float64(mostTime/leastTime))
}

func yOf(fraction float64) float64 {
	return bottom - (bottom-top)*math.Log(max(fraction, leastError)/leastError)/math.Log(mostError/leastError)
}

type drawing struct{ strings.Builder }

func (d *drawing) line(x1, y1, x2, y2 float64, colour string) {
	fmt.Fprintf(d, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s"/>`+"\n", x1, y1, x2, y2, colour)
}

func (d *drawing) text(x, y float64, anchor, colour, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, text)
}

// series draws one value of each measurement, and names it beside the first.
func (d *drawing) series(all []measurement, name, colour string, value func(measurement) float64) {
	for i, m := range all {
		x, y := xOf(m.elapsed), yOf(value(m))
		fmt.Fprintf(d, `<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`+"\n", x, y, colour)
		if i == 0 {
			d.text(x+10, y, "start", colour, name)
		} else {
			d.line(xOf(all[i-1].elapsed), yOf(value(all[i-1])), x, y, colour)
		}
	}
}

func svgOf(measured []measurement, exact time.Duration, rows int) string {
	const ink, grid, blue, orange = "#333", "#ddd", "#1f66b3", "#c2570c"
	d := new(drawing)
	d.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" width="650" height="325" font-family="sans-serif" font-size="12">` +
		"\n" + `<rect width="650" height="325" fill="white"/>` + "\n")
	d.text(left, top-18, "start", ink, "Sum, count and average in 5 groups of "+humanize.Comma(int64(rows))+" rows")
	for t := leastTime; t <= mostTime; t *= 10 {
		d.line(xOf(t), top, xOf(t), bottom, grid)
		d.text(xOf(t), bottom+16, "middle", ink, t.String())
	}
	for _, fraction := range slices.Concat(plottedBounds, []float64{0.002, leastError}) {
		d.line(left, yOf(fraction), right, yOf(fraction), grid)
		d.text(left-6, yOf(fraction)+4, "end", ink, fmt.Sprintf("%g%%", 100*fraction))
	}
	d.text((left+right)/2, bottom+36, "middle", ink, "Time to the answer")
	d.line(xOf(exact), top, xOf(exact), bottom, ink)
	d.text(xOf(exact)-6, top+12, "end", ink, "exact: "+exact.Round(time.Millisecond).String())
	d.series(measured, "the bound asked for", blue, func(m measurement) float64 { return m.bound })
	d.series(measured, "the largest true error", orange, func(m measurement) float64 { return m.worst })
	d.WriteString("</svg>\n")
	return d.String()
}
