// Package optimizer turns a logical graph into a [Plan]: stages, each on the platform that makes the whole job
// cheapest. It knows platforms only through their contract, and never by name.
//
// # Terms
//
//   - A node is one operator of the logical graph. A shared node has several consumers, and is computed once.
//   - A node's properties are what holds for its rows whatever plan computes them: unique keys, order, columns that are
//     never NULL, and whether it is repeatable, can fail or has side effects. Rules ask an [operators.Analysis] for them.
//   - A node's cardinality is its number of rows, and a predicate's selectivity is the share of rows that pass it.
//   - An estimate is a cardinality as an interval: the value that is costed, a low and a high end, and the chance that
//     the truth lies between them.
//   - An alternative is one way to run one node: a platform, and the cost of the node there.
//   - A channel is a place where rows can sit, such as a query's result or a buffer in this process. A conversion moves
//     rows from one channel to another, at a cost.
//   - A placement is one alternative for each node. Its cost is the sum of the alternatives, of the conversions between
//     them, and of the start-up of each platform that it uses.
//   - A stage is a largest connected piece of the graph on one platform, with one root. On a database it is one
//     statement.
//   - A composite is an operator that simpler ones can stand in for, such as grouping sets. A platform that declines it
//     may still run its expansion.
//   - Resident rows are rows that may not leave their platform until an aggregate has summarized them.
//   - A checkpoint is a stage that runs before the others, because the best plan depends on its cardinality.
//
// # Phases
//
//	 logical graph
//	      │
//	   rewrite        Decorrelate subqueries, and apply the rules that always pay.        internal/decorrelate, rewrite
//	      │
//	    fuse          Compute aggregates over the same tables in one pass.                internal/fuse
//	      │
//	 order joins      Rebuild each tree of inner, semi and anti joins.                    internal/joinorder
//	      │
//	┌► inflate        Give each node an alternative for each platform that accepts it.    inflate.go, accept.go
//	│     │
//	│  enumerate      Find the cheapest placement.                                        place.go, internal/enumerate
//	│     │
//	└─ reduce         Try rules whose worth depends on the placement, and keep the best.  reduction.go, internal/reduce
//	      │
//	     cut          Expand the composites that need it, and cut the graph into stages.  expand.go, cut.go
//	      │
//	    Plan ───────► Checkpoint: run one stage, and plan the rest again.                 doubt.go, checkpoint.go
//
// From the ordering of joins on, each phase asks internal/estimate for cardinalities and internal/cost for costs.
//
// # Bounds
//
// Planning takes time and memory in proportion to the size of the graph. To keep it so, a walk visits a shared node
// once, a phase never lists all the columns of each node, a rule that writes one expression into another bounds the
// result, and the search for reductions has a budget. BenchmarkGrowth measures this. Each phase checks its context at
// each node; see internal/interrupt.
package optimizer
