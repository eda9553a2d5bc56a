// Package cost turns estimates into the work that operators and moves take on a platform, and prices it.
package cost

import (
	"math"
	"runtime"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/platforms"
)

// Site is a platform with its prices.
type Site struct {
	platforms.Profile
	model     platforms.CostModel
	estimator *estimate.Estimator
	origins   map[operators.Node]origins
	channel   int // the position of Channel among the [Channels]
}

// NewSite returns the site of a platform.
func NewSite(profile platforms.Profile, model platforms.CostModel, estimator *estimate.Estimator) *Site {
	return &Site{Profile: profile, model: model, estimator: estimator, origins: map[operators.Node]origins{}}
}

// Load is the size of some rows.
type Load struct {
	Rows    float64
	Columns float64
	Width   float64 // the bytes of a row
	Scanned float64 // the rows of the table, if these are only filtered and projected from one
}

// LoadOf returns the size of what a node produces.
func LoadOf(estimator *estimate.Estimator, n operators.Node) Load {
	relation := estimator.Of(n)
	columns, width := relation.Size()
	return Load{Rows: relation.Rows.Mid, Columns: columns, Width: width}
}

// Scanned returns the [Load.Scanned] of what a node produces.
func Scanned(estimator *estimate.Estimator, n operators.Node) float64 {
	if scan := platforms.SoleScan(n); scan != nil {
		return estimator.Rows(scan)
	}
	return 0
}

// values counts a long value as several.
func (l Load) values() float64 {
	const bytesPerValue = 16
	return l.Rows * max(l.Columns, l.Width/bytesPerValue)
}

func (s *Site) price(work platforms.Work, rows, values float64) float64 {
	return s.model.Cost(&s.Profile, platforms.Usage{Work: work, Rows: rows, Values: values})
}

// carry prices work that handles whole rows.
func (s *Site) carry(work platforms.Work, l Load) float64 {
	usage := platforms.Usage{Work: work, Rows: l.Rows, Values: l.values(), Bytes: l.Rows * l.Width}
	if work == platforms.FetchWork && l.Scanned > 0 && s.Link.BytesPerSecond == 0 {
		// The readers share their cores with the decoding, so two are only 1.5 times as fast as one.
		speedUp := math.Pow(float64(s.Splitting.Readers(l.Scanned, l.Rows)), 0.6)
		usage.Rows, usage.Values = usage.Rows/speedUp, usage.Values/speedUp
	}
	return s.model.Cost(&s.Profile, usage)
}

func (s *Site) load(n operators.Node) Load { return LoadOf(s.estimator, n) }

// Startup returns the cost of using the platform at all.
func (s *Site) Startup() float64 { return s.price(platforms.Startup, 0, 0) }

// Node returns the cost of running one operator, without its inputs. It is negative where an index spares more of
// the scan below than the operator takes.
func (s *Site) Node(n operators.Node) float64 {
	output := s.load(n)
	var input Load
	for _, in := range n.Inputs() {
		input.Rows += s.estimator.Rows(in)
	}
	if hint := n.Notes().Cost; hint > 0 {
		if _, calls := n.(*operators.Apply); calls && s.Cores > 0 {
			hint *= float64(runtime.GOMAXPROCS(0)) / float64(s.Cores)
		}
		usage := platforms.Usage{Work: platforms.ProjectWork, Rows: input.Rows, Time: hint * input.Rows}
		return s.model.Cost(&s.Profile, usage)
	}
	evaluated := func() float64 { return input.Rows * Operations(operators.Evaluated(n)...) }
	switch n := n.(type) {
	case *operators.Scan:
		return s.carry(platforms.ScanWork, output)
	case *operators.Filter:
		return s.filter(n)
	case *operators.Join:
		return s.join(n, always)
	case *operators.AsOfJoin:
		return s.Join(s.load(n.Left), s.load(n.Right), output, Ranged)
	case *operators.Aggregate:
		grouping := s.aggregate(input.Rows, output) + s.price(platforms.ProjectWork, 0, evaluated())
		return grouping + s.ordering(n.Calls, n.Input)
	case *operators.GroupingSets:
		return s.groupingSets(n, output) + s.price(platforms.ProjectWork, 0, evaluated())
	case operators.Composite:
		return s.Nodes(Pieces(n))
	case *operators.Sort:
		return s.sort(output)
	case *operators.Window:
		return s.sort(output) + s.price(platforms.WindowWork, input.Rows, input.Rows*float64(len(n.Calls)))
	case *operators.Write:
		return s.carry(platforms.WriteWork, s.load(n.Input))
	case *operators.Apply:
		return s.apply(n, input.Rows, output)
	case *operators.Algorithm:
		return s.algorithm(n)
	case *operators.Loop:
		return s.loop(n)
	case *operators.Values:
		return s.carry(platforms.LoadWork, output)
	case *operators.Limit, *operators.Union, *operators.Placeholder:
		return 0
	default:
		return s.price(platforms.ProjectWork, max(input.Rows, output.Rows), evaluated())
	}
}

// Operations counts the operations in expressions.
func Operations(exprs ...operators.Expr) float64 {
	var count float64
	for _, e := range exprs {
		if operands := e.Operands(); len(operands) > 0 {
			count += 1 + Operations(operands...)
		}
	}
	return count
}

func (s *Site) aggregate(rows float64, groups Load) float64 {
	// About what a processor's cache holds, and what a database gives a hash table before it spills.
	const fastBytes, bytesPerEntry = 4 << 20, 64
	cost := s.price(platforms.GroupWork, rows, rows*groups.Columns) + s.carry(platforms.BuildWork, groups)
	if bytes := groups.Rows * (groups.Width + bytesPerEntry); bytes > fastBytes {
		cost += s.price(platforms.SpillWork, rows*(1-fastBytes/bytes), 0)
	}
	return cost
}

// ordering prices the sort that calls with DISTINCT or ORDER BY take.
func (s *Site) ordering(calls []operators.AggregateCall, input operators.Node) float64 {
	if slices.ContainsFunc(calls, func(call operators.AggregateCall) bool { return call.Distinct || len(call.Order) > 0 }) {
		return s.sort(s.load(input))
	}
	return 0
}

// groupingSets prices one pass over the input, and the coarser sets from the groups of finer ones where they can be.
func (s *Site) groupingSets(n *operators.GroupingSets, output Load) float64 {
	rows, passes := s.estimator.Rows(n.Input), float64(len(n.Sets))
	if _, ok := n.RollUp(); ok {
		return s.aggregate(rows+output.Rows, output)
	}
	return s.aggregate(passes*rows, output) + passes*s.ordering(n.Calls, n.Input)
}

func (s *Site) sort(l Load) float64 {
	return s.price(platforms.SortWork, l.Rows*math.Log2(l.Rows+1), l.values())
}

func (s *Site) loop(n *operators.Loop) float64 {
	return s.Nodes(operators.PostOrder(n.Body()...)) * estimate.Rounds(n)
}

// Nodes returns the cost of running several operators.
func (s *Site) Nodes(nodes []operators.Node) (sum float64) {
	for _, n := range nodes {
		sum += s.Node(n)
	}
	return sum
}

// Pieces returns the operators of a composite's expansion, without its inputs. The last is the root.
func Pieces(n operators.Composite) []operators.Node {
	inputs := n.Inputs()
	isInput := func(piece operators.Node) bool { return slices.Contains(inputs, piece) }
	return operators.Walk(func(piece operators.Node) []operators.Node {
		return slices.DeleteFunc(piece.Inputs(), isInput)
	}, n.Expand())
}
