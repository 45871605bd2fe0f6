// Package meter lets nested work say how far it is. The listener travels in the context, beside
// the means to stop the work, and each level tells the next only what share of its own that has.
package meter

import "context"

type key struct{}

// With returns a context under which reports go to listen. They come from the goroutine that was given the work.
func With(ctx context.Context, listen func(done float64)) context.Context {
	return context.WithValue(ctx, key{}, listen)
}

// Report says how much of the work is done, from 0 to 1.
func Report(ctx context.Context, done float64) {
	if listen, ok := ctx.Value(key{}).(func(float64)); ok {
		listen(done)
	}
}

// Part returns the context for the stretch of the work between from and to, out of a whole.
func Part(ctx context.Context, from, to, whole int) context.Context {
	return With(ctx, func(done float64) { Report(ctx, (float64(from)+done*float64(to-from))/float64(whole)) })
}
