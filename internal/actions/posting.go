package actions

import "context"

// WithoutPosting returns a context in which the built-in actions ask for no token to post with.
func WithoutPosting(ctx context.Context) context.Context {
	return context.WithValue(ctx, dryRunKey{}, true)
}
