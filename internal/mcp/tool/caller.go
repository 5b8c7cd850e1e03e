package tool

import "context"

type callerKey struct{}

// WithCaller returns a context that carries the name under which a client signed in.
func WithCaller(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, callerKey{}, name)
}

// Caller returns that name, or "" where nobody signs in, as on stdio.
func Caller(ctx context.Context) string {
	name, _ := ctx.Value(callerKey{}).(string)
	return name
}
