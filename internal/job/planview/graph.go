package planview

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/wayang/wayang/optimizer/explain"
)

// graph is a plan as boxes and arrows, for any kind of drawing.
type graph struct {
	boxes  []*box // each after those that feed it
	arrows []arrow
}

type box struct {
	name    string // an identifier
	title   string
	lines   []string
	summary []string
	colour  string
	x, y    float64 // the top left corner, once laid out
}

type arrow struct {
	from, to *box
	labels   []string
	bytes    float64
	width    float64
	lane     float64 // once laid out, the height at which an arrow that skips columns passes below them
}

const (
	longestLine = 50
	mostLines   = 14
	sinkColour  = "#57606a"
)

// colours gives each platform a colour on which white text can be read. That of go never changes.
func colours(p *explain.Plan) map[string]string {
	palette := []string{"#00708a", "#b3500b", "#6f42c1", "#1a7f37", "#bf3989", "#7d6608", "#0550ae", "#a40e26"}
	given := map[string]string{"go": palette[0]}
	for _, stage := range p.Stages {
		if given[stage.Platform] == "" {
			given[stage.Platform] = palette[len(given)%len(palette)]
		}
	}
	return given
}

func graphOf(p *explain.Plan) *graph {
	g, boxOf, colourOf := &graph{}, map[int]*box{}, colours(p)
	stageOf := lo.KeyBy(p.Stages, func(s explain.Stage) int { return s.ID })
	for _, stage := range p.Stages {
		b := &box{
			name: fmt.Sprint("stage", stage.ID), title: shortened(titleOf(stage)), lines: excerpt(stage.Operators),
			colour: colourOf[stage.Platform], summary: summary(p, stage),
		}
		if len(stage.Checks) > 0 {
			b.lines = excerpt(strings.Join(stage.Checks, "\n"))
		}
		boxOf[stage.ID], g.boxes = b, append(g.boxes, b)
		for _, input := range stage.Inputs {
			if from := boxOf[input]; from != nil {
				g.connect(from, b, stageOf[input])
			}
		}
		if stage.Output {
			result := &box{name: b.name + "_result", title: "Result", colour: sinkColour}
			g.boxes = append(g.boxes, result)
			g.connect(b, result, stage)
		}
	}
	most := 1.0
	for _, a := range g.arrows {
		most = max(most, a.bytes)
	}
	for i, a := range g.arrows {
		const thinnest, thickest = 1.5, 14
		g.arrows[i].width = thinnest + (thickest-thinnest)*math.Sqrt(a.bytes/most)
	}
	return g
}

func summary(p *explain.Plan, stage explain.Stage) []string {
	lines := []string{fmt.Sprintf("estimate: %s, cost %s", Count(stage.Estimate.Rows, "row"), formatCost(p, stage.Estimate.Cost))}
	if a := stage.Actual; a != nil {
		lines = append(lines, fmt.Sprintf("actual: %s, %s", Count(float64(a.Rows), "row"), rounded(a.Elapsed)))
	}
	return lines
}

func (g *graph) connect(from, to *box, producer explain.Stage) {
	rows, bytes := producer.Estimate.Rows, producer.Estimate.Bytes
	if actual := producer.Actual; actual != nil {
		rows, bytes = float64(actual.Rows), float64(actual.Bytes)
	}
	a := arrow{from: from, to: to, labels: []string{Count(rows, "row")}, bytes: bytes}
	if bytes > 0 {
		a.labels = append(a.labels, sizeOf(bytes))
	}
	g.arrows = append(g.arrows, a)
}

// excerpt returns as much of an operator tree as a box has room for.
func excerpt(tree string) []string {
	var lines []string
	for line := range strings.Lines(tree) {
		if len(lines) == mostLines {
			return append(lines[:mostLines-1], "…")
		}
		operator, _, _ := strings.Cut(strings.TrimLeft(line, " "), "  (")
		depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
		lines = append(lines, shortened(strings.Repeat(" ", depth)+strings.TrimSuffix(operator, "\n")))
	}
	return lines
}

// shortened returns text as one short line that any drawing can hold.
func shortened(text string) string {
	runes := []rune(text)
	for i, r := range runes {
		if unicode.IsControl(r) {
			runes[i] = ' '
		}
	}
	if len(runes) > longestLine {
		return string(runes[:longestLine-1]) + "…"
	}
	return string(runes)
}

// DOT returns the plan's stages as a Graphviz graph, coloured by platform, whose edges grow with the bytes that move.
func DOT(p *explain.Plan) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	label := func(end string, lines ...string) string {
		return strings.Join(lo.Map(lines, func(line string, _ int) string { return escape(line) + end }), "")
	}
	var out strings.Builder
	out.WriteString("digraph plan {\n  rankdir=LR;\n  node [shape=box, style=filled, fontname=monospace, fontcolor=white];\n")
	g := graphOf(p)
	for _, b := range g.boxes {
		fmt.Fprintf(&out, "  %s [fillcolor=\"%s\", label=\"%s\"];\n",
			b.name, b.colour, label(`\n`, b.title)+label(`\l`, slices.Concat(b.lines, b.summary)...))
	}
	for _, a := range g.arrows {
		fmt.Fprintf(&out, "  %s -> %s [penwidth=%.1f, label=\"%s\"];\n", a.from.name, a.to.name, a.width, label(`\n`, a.labels...))
	}
	return out.String() + "}\n"
}

// The sizes of a drawing, in pixels.
const (
	boxWidth, resultWidth      = 380, 76
	headHeight, lineHeight     = 26, 16
	padding, columnGap, rowGap = 8, 120, 24
)

func (b *box) width() float64 {
	if b.summary == nil {
		return resultWidth
	}
	return boxWidth
}

func (b *box) height() float64 {
	if b.summary == nil {
		return headHeight
	}
	return float64(headHeight + (len(b.lines)+len(b.summary))*lineHeight + 3*padding)
}

// layOut puts each box in the column before its first reader's, and returns the size of the whole.
func (g *graph) layOut() (width, height float64) {
	rank := map[*box]int{} // from the right
	for _, a := range slices.Backward(g.arrows) {
		rank[a.from] = max(rank[a.from], rank[a.to]+1)
	}
	columns := lo.GroupBy(g.boxes, func(b *box) int { return rank[b] })
	heightOf := func(column []*box) float64 {
		return lo.SumBy(column, func(b *box) float64 { return b.height() + rowGap }) - rowGap
	}
	for _, column := range columns {
		height = max(height, heightOf(column))
	}
	for r := len(columns) - 1; r >= 0; r-- {
		y := (height - heightOf(columns[r])) / 2
		for _, b := range columns[r] {
			b.x, b.y, y = width, y, y+b.height()+rowGap
		}
		widest := slices.MaxFunc(columns[r], func(a, b *box) int { return cmp.Compare(a.width(), b.width()) })
		width += columnGap + widest.width()
	}
	for i, a := range g.arrows {
		if rank[a.from] > rank[a.to]+1 {
			height += 2*lineHeight + rowGap
			g.arrows[i].lane = height - padding
		}
	}
	return max(width-columnGap, 0), height
}
