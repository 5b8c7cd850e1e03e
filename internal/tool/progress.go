package tool

import "context"

// A ProgressFunc receives the progress of one call. total is 0 when unknown.
type ProgressFunc func(done, total float64, message string)

type progressKey struct{}

// WithProgress returns a context whose Progress reports go to report.
func WithProgress(ctx context.Context, report ProgressFunc) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress tells the caller, if it asked, how far a call has got. It is cheap
// and safe to call often, from any goroutine.
func Progress(ctx context.Context, done, total float64, message string) {
	if report, ok := ctx.Value(progressKey{}).(ProgressFunc); ok {
		report(done, total, message)
	}
}
