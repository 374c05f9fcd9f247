package client

import (
	"time"

	"github.com/cenkalti/backoff/v5"
)

// maxRetryAfter is the longest wait that a server may ask for.
const maxRetryAfter = 2 * time.Minute

// A schedule gives the waits between the tries of one request. Each kind of failure has its own number of retries.
type schedule struct {
	waits    backoff.ExponentialBackOff
	previous *kind
	failures map[*kind]int
}

func newSchedule() *schedule {
	return &schedule{
		waits: backoff.ExponentialBackOff{
			InitialInterval:     200 * time.Millisecond,
			MaxInterval:         30 * time.Second,
			Multiplier:          2,
			RandomizationFactor: 0.25,
		},
		failures: map[*kind]int{},
	}
}

// next returns how long to wait after a failure, or false if its retries are spent.
func (s *schedule) next(f *failure) (time.Duration, bool) {
	s.failures[f.kind]++
	switch {
	case s.failures[f.kind] > f.kind.retries:
		return 0, false
	case f.kind == refusedField, f.kind == dropped && s.failures[f.kind] == 1:
		// llama.cpp closes connections that it offered to keep: nothing is wrong.
		return 0, true
	case f.kind != s.previous:
		s.previous = f.kind
		s.waits.Reset()
	}
	return max(s.waits.NextBackOff(), f.wait), true
}
