package model

import (
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const maxRetryAfter = 2 * time.Minute

// A schedule is a [backoff.BackOff] whose patience depends on the last failure.
type schedule struct {
	*backoff.ExponentialBackOff
	last     *failure
	previous *kind
	failures map[*kind]int
}

func newSchedule() *schedule {
	return &schedule{
		ExponentialBackOff: &backoff.ExponentialBackOff{
			InitialInterval:     200 * time.Millisecond,
			MaxInterval:         30 * time.Second,
			Multiplier:          2,
			RandomizationFactor: 0.25,
		},
		failures: map[*kind]int{},
	}
}

func (s *schedule) NextBackOff() time.Duration {
	kind := s.last.kind
	s.failures[kind]++
	switch {
	case s.failures[kind] > kind.retries:
		return backoff.Stop
	case kind == fussy, kind == dropped && s.failures[kind] == 1:
		// llama.cpp closes connections that it offered to keep: nothing is wrong.
		return 0
	case kind != s.previous:
		s.previous = kind
		s.Reset()
	}
	return max(s.ExponentialBackOff.NextBackOff(), s.last.wait)
}

// retryAfter returns how long a server asks us to wait, within reason.
func retryAfter(header http.Header) time.Duration {
	var seconds float64
	value := header.Get("Retry-After")
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(value, 64); err == nil {
		seconds = s
	} else if date, err := http.ParseTime(value); err == nil {
		seconds = time.Until(date).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
