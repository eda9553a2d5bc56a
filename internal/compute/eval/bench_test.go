package eval

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

type workload struct {
	name string
	run  func()
}

// workloads cycle through enough batches that the processor cannot learn their branches.
func workloads(batchCount int) []workload {
	money, random := operators.Decimal(15, 2), rand.New(rand.NewPCG(7, 8))
	var input []operators.Column
	column := func(t operators.Type) expr {
		input = append(input, operators.NewColumn("c", t))
		return input[len(input)-1].Ref()
	}
	price, discount, day, due := column(money), column(money), column(operators.Date), column(operators.Date)
	ratio, mode, comment := column(operators.Double), column(operators.Text), column(operators.Text)
	vocabulary := strings.Fields("special requests sleep slyly above the final pending accounts express ironic")
	modes := vector.New(operators.Text)
	for _, word := range vocabulary {
		modes.AppendText(word)
	}
	batches := make([]*vector.Batch, batchCount)
	for i := range batches {
		b := vector.NewBatch(input)
		for range vector.BatchRows {
			var words []string
			for range 3 + random.IntN(8) {
				words = append(words, vocabulary[random.IntN(len(vocabulary))])
			}
			b.AppendRow(values{random.Int64N(1e7), random.Int64N(11),
				8000 + random.Int64N(2500), 8000 + random.Int64N(2500), random.Float64(), "", strings.Join(words, " ")})
			b.Columns[5].Codes = append(b.Columns[5].Codes, random.Int32N(int32(modes.Len)))
		}
		b.Columns[5].Layout, b.Columns[5].Dict, batches[i] = vector.Dictionary, modes, b
	}
	turn := 0
	next := func() *vector.Batch {
		turn++
		return batches[turn%len(batches)]
	}
	filter := func(name string, e expr) workload {
		p := must(NewPredicate(input, e))
		return workload{name, func() { must(p.Select(next(), nil)) }}
	}
	project := func(name string, exprs ...expr) workload {
		p := must(NewProjection(input, exprs))
		return workload{name, func() { must(p.Eval(next(), nil)) }}
	}
	net := fn("*", price, fn("-", num("1"), discount))
	return []workload{
		filter("ranges", fn("and", fn(">=", day, str("1994-01-01")), fn("<", day, str("1995-01-01")),
			fn(">=", discount, num("0.05")), fn("<=", discount, num("0.07")), fn("<", price, num("24000")))),
		filter("two columns", fn("<", day, due)),
		filter("float", fn("<", ratio, num("0.5"))),
		filter("or", fn("or", fn("<", day, due), fn("=", mode, str("final")))),
		filter("in dictionary", fn("in", mode, str("final"), str("the"))),
		filter("in substring", fn("in", fn("substring", comment, num("1"), num("2")), str("sp"), str("sl"), str("ex"))),
		filter("like prefix", fn("like", comment, str("special%"))),
		filter("not like", fn("not", fn("like", comment, str("%special%requests%")))),
		project("decimals", net, fn("*", net, fn("+", num("1"), discount))),
		project("floats", fn("*", ratio, fn("-", num("1"), ratio))),
		project("case", when(fn("like", mode, str("s%")), net, num("0"))),
		project("case of literals", when(fn("<", day, due), num("1"), num("0"))),
		project("greatest", fn("greatest", day, due)),
		project("year", fn("extract", str("year"), day)),
		project("date_bin", fn("date_bin", str("15 minutes"), day, due)),
		project("time_bucket", fn("time_bucket", str("1 week"), day)),
		project("date_diff", fn("date_diff", str("month"), day, due)),
		project("strftime", fn("strftime", day, str("%d/%m/%Y"))),
		project("strptime", fn("strptime", fn("strftime", day, str("%d/%m/%Y")), str("%d/%m/%Y"))),
		project("date in words", must(operators.NewCast(fn("strftime", day, str("%b %d %Y")), operators.Date, false))),
		project("upper", fn("upper", comment)),
		project("upper dictionary", fn("upper", mode)),
		project("ln", fn("ln", ratio)),
		project("numeric quotient", fn("/", price, fn("+", num("1"), discount))),
		project("numeric rounded", fn("round", fn("/", price, num("7.5")), num("2"))),
		project("numeric to_char", fn(operators.FormatNumber, price, str("FM999,990.00"))),
		filter("numeric comparison", fn("<", price, fn("/", discount, num("0.000003")))),
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, w := range workloads(1) {
		for range 8 { // until functions are tabulated
			w.run()
		}
		if allocations := testing.AllocsPerRun(3, w.run); allocations > 0 {
			t.Errorf("%s allocates %v times for each batch", w.name, allocations)
		}
	}
}

func BenchmarkExpressions(b *testing.B) {
	for _, w := range workloads(16) {
		b.Run(w.name, func(b *testing.B) {
			for b.Loop() {
				w.run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/vector.BatchRows, "ns/row")
		})
	}
}
