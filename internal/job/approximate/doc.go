// Package approximate answers a query from a sample of its largest table, within an error bound, or says why it cannot.
//
// It rewrites the logical graph, so no platform knows of it. The graph is cut at its last aggregate:
//
//	Project, Filter, Sort, Limit     the query (query.go): what is shown, and which groups are kept
//	Aggregate
//	Project, Filter, Join of leaves  the source (source.go): one leaf is sampled, and the others are read exactly
//
// Each round runs the source over further blocks of the sample, and adds up a few totals for each group and replicate
// (totals.go). Every aggregate is a function of those totals (aggregates.go), or of a histogram (quantile.go). The
// judge (judge.go) computes the query's expressions as intervals, and accepts the round if every shown value is within
// the bound and every HAVING and LIMIT is decided. It also predicts how many blocks would do (rounds.go). The accepted
// groups become a Values node in place of the aggregate.
//
// The promise is that a sampled answer breaks its bound with a chance of at most one minus the confidence. These are
// the ways in which it could, and what rules each out:
//
//	Many groups and aggregates   The chance of error is divided among all of their intervals.
//	Stopping at a lucky moment   It is also divided among the rounds, in shares that are fixed beforehand.
//	Large rows that go unread    Each interval allows for the most that one unit could add (form.go). That comes from
//	                             exact ranges of columns and exact fan-outs of joins (reach.go), never from the sample.
//	Groups that go unread        Every group that the unread rows could have is listed first (domain.go). One that is
//	                             not found stops the answer, unless HAVING or LIMIT would drop it anyway.
//	Rows that are not independent  The variance is that among replicates, which hold whole units.
//
// The intervals rest on the normal approximation. The allowance for large rows keeps an interval wide until so many
// units have been read that no few of them dominate, which is when that approximation holds.
package approximate
