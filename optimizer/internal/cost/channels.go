package cost

import (
	"math"
	"slices"

	"github.com/wayang/wayang/platforms"
)

// Channels is the graph of every platform's channels, whose edges are the conversions between them.
//
// Rows pass between platforms only through this process, and only a reusable channel feeds several consumers. So
// the cheapest tree from a producer to all of its consumers is one path if there is one consumer, and otherwise a
// path to a reusable channel followed by a path from there to each consumer.
type Channels struct {
	channels []platforms.Channel
	edges    []edge
	priced   map[Load]*Moves
}

// The positions of the two channels in this process.
const stream, buffer = 0, 1

type edge struct {
	from, to int
	work     platforms.Work
	site     *Site
}

// NewChannels returns the graph of the sites' conversions.
func NewChannels(sites []*Site) *Channels {
	c := &Channels{priced: map[Load]*Moves{}}
	c.channels = []platforms.Channel{stream: platforms.Stream, buffer: platforms.Buffer}
	add := func(channel platforms.Channel) int {
		if !slices.Contains(c.channels, channel) {
			c.channels = append(c.channels, channel)
		}
		return slices.Index(c.channels, channel)
	}
	for _, site := range sites {
		site.channel = add(site.Channel)
		for _, conversion := range site.Conversions {
			c.edges = append(c.edges, edge{add(conversion.From), add(conversion.To), conversion.Work, site})
		}
	}
	return c
}

// Moves is the costs of moving one set of rows.
type Moves struct {
	graph   *Channels
	weights []float64   // of each edge
	from    [][]float64 // the distances from each channel, found when first needed
}

// Moves prices the graph for some rows.
func (c *Channels) Moves(l Load) *Moves {
	if known := c.priced[l]; known != nil {
		return known
	}
	m := &Moves{graph: c, weights: make([]float64, len(c.edges)), from: make([][]float64, len(c.channels))}
	for i, e := range c.edges {
		m.weights[i] = max(e.site.carry(e.work, l), 0)
	}
	c.priced[l] = m
	return m
}

// path returns the cost of the cheapest chain of conversions, or infinity if there is none.
func (m *Moves) path(from, to int) float64 {
	if from == to {
		return 0
	}
	if m.from[from] == nil {
		m.from[from] = m.distances(from)
	}
	return m.from[from][to]
}

// Fetch returns the cost of streaming the rows from a platform into this process.
func (m *Moves) Fetch(from *Site) float64 { return m.path(from.channel, stream) }

// Export returns the cost of moving the rows from a platform into a buffer of this process.
func (m *Moves) Export(from *Site) float64 { return m.path(from.channel, buffer) }

// Import returns the cost of moving the rows from a buffer of this process to a platform.
func (m *Moves) Import(to *Site) float64 { return m.path(buffer, to.channel) }

// Between returns the cost of moving the rows from one platform to a consumer on another.
func (m *Moves) Between(from, to *Site) float64 {
	if from == to {
		return 0
	}
	if slices.Contains(to.TakesFrom, from.Name) { // the rows need no load from this process
		return m.Fetch(from) + m.Hold(to)
	}
	return m.Fetch(from) + m.path(stream, to.channel)
}

// Hold returns the cost of keeping the rows on their platform for several consumers.
func (m *Moves) Hold(site *Site) float64 {
	best := math.Inf(1)
	for i, channel := range m.graph.channels {
		if channel.Reusable {
			best = min(best, m.path(site.channel, i)+m.path(i, site.channel))
		}
	}
	return best
}

// distances is the Bellman-Ford algorithm, which is the simplest that serves a graph of a dozen edges.
func (m *Moves) distances(start int) []float64 {
	distance := slices.Repeat([]float64{math.Inf(1)}, len(m.graph.channels))
	distance[start] = 0
	for improved := true; improved; {
		improved = false
		for i, e := range m.graph.edges {
			if through := distance[e.from] + m.weights[i]; through < distance[e.to] {
				distance[e.to], improved = through, true
			}
		}
	}
	return distance
}
