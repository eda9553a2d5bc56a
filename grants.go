package wayang

import "github.com/wayang/wayang/internal/job"

// WithGrants lets names find only the given tables and views, as if no others existed. A grant is a name such as
// fs.orders or shop.sales.orders, or a schema such as shop.*, shop.sales.* or shop.*.*; a lone * is everything. With no
// grants, nothing can be named. Applied again, the option can only take away.
//
// A granted view still reads what it names. If it reads what is not granted, the job shows no plan and no warning, and
// its errors say only what kind they are; see [WithWithheld]. SQL can name no path, and no table can be written.
//
// Grants confine the author of a query, and not the program: [Context.Read] still opens any path.
func WithGrants(grants ...string) Option { return func(s *job.Settings) { s.Restrict(grants) } }

// WithWithheld reports the warnings and errors that [WithGrants] keeps from a query's author. Calls may be concurrent.
func WithWithheld(report func(message string)) Option {
	return func(s *job.Settings) { s.Withheld = report }
}
