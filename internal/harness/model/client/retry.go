package client

import (
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxRetryAfter = 2 * time.Minute  // the longest that we wait at a server's word before we ask again
	maxThrottle   = 15 * time.Minute // a limit that lasts longer is not waited for
)

// newSchedule returns a function that says how long to wait after each failure of one request,
// or false if the retries are spent. Each kind of failure has its own number of them.
func newSchedule() func(*failure) (time.Duration, bool) {
	waits := backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, MaxInterval: 30 * time.Second, Multiplier: 2, RandomizationFactor: 0.25}
	failures := map[*kind]int{}
	var previous *kind
	return func(f *failure) (time.Duration, bool) {
		failures[f.kind]++
		switch {
		case failures[f.kind] > f.kind.retries:
			return 0, false
		case f.kind == refusedField, f.kind == dropped && failures[f.kind] == 1:
			// llama.cpp closes connections that it offered to keep: nothing is wrong.
			return 0, true
		case f.kind != previous:
			previous = f.kind
			waits.Reset()
		}
		return max(waits.NextBackOff(), min(f.wait, maxRetryAfter)), true
	}
}
