// Package withhold keeps from a query's author the errors and warnings that may tell of tables which are not granted,
// and hands them to the program that runs the query.
package withhold

import "context"

type reportKey struct{}

// To returns a context under which report gets what is withheld.
func To(ctx context.Context, report func(message string)) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// Report passes on a withheld message. It does nothing if nobody listens.
func Report(ctx context.Context, message string) {
	if report, _ := ctx.Value(reportKey{}).(func(string)); report != nil {
		report(message)
	}
}

// Error reports a cause, and returns an error that wraps it but reads as the summary alone.
func Error(ctx context.Context, summary string, cause error) error {
	Report(ctx, cause.Error())
	return &withheld{summary, cause}
}

type withheld struct {
	summary string
	cause   error
}

func (e *withheld) Error() string { return e.summary }

func (e *withheld) Unwrap() error { return e.cause }
