package engine

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// request holds a slot for some of a bubble's time.
func request(ctx context.Context, job *Job, d time.Duration) error {
	release, err := job.Slot(ctx)
	if err != nil {
		return err
	}
	defer release(false)
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// twoRequests takes a minute for each of them.
var twoRequests = runnerFunc(func(ctx context.Context, job *Job) (any, error) {
	for range 2 {
		if err := request(ctx, job, time.Minute); err != nil {
			return nil, err
		}
	}
	return defaultAnswer(job), nil
})

func TestTimeouts(t *testing.T) {
	for name, c := range map[string]struct {
		skill       string
		concurrency int
		status      Status
		err         string
		took        time.Duration
	}{
		"a step":                    {steps("## a | timeout: 90s | > A"), 1, Failed, "a: timed out after 1m30s", 90 * time.Second},
		"each attempt has its own":  {steps("## a | timeout: 90s | retry: 1 | > A"), 1, Failed, "timed out", 3 * time.Minute},
		"each round has its own":    {steps("## a | timeout: 121s | until: round == 3 | max: 3 | > A"), 1, OK, "", 6 * time.Minute},
		"each item has its own":     {steps("## a | timeout: 121s | for: x in 1..3 | concurrency: 1 | > A"), 8, OK, "", 6 * time.Minute},
		"the queue does not count":  {steps("## a | timeout: 121s | for: x in 1..5 | > A"), 1, OK, "", 10 * time.Minute},
		"a group's steps add up":    {steps("## g | timeout: 3m", "### a | > A", "### b | > B", "### c | > C"), 8, Failed, "g.b: timed out after 3m", 3 * time.Minute},
		"overlapping time is once":  {steps("## g | timeout: 121s", "### a | for: x in 1..4 | > A"), 8, OK, "", 2 * time.Minute},
		"a group waits for free":    {steps("## a | > A", "## g | timeout: 121s", "### b | > B"), 8, OK, "", 4 * time.Minute},
		"a group ends queued tasks": {steps("## g | timeout: 30s", "### a | for: x in 1..90 | retry: 2 | > A"), 1, Failed, "g.a[0]: timed out after 30s", 30 * time.Second},
		"the shorter of two counts": {steps("## g | timeout: 1h", "### a | timeout: 10s | > A"), 1, Failed, "after 10s", 10 * time.Second},
		"on_error goes past it":     {steps("## a | timeout: 10s | on_error: continue | > A", "## b | > B"), 1, Partial, "", 130 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			plan := compile(t, c.skill)
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				try(t.Context(), t, plan, Options{Runner: twoRequests, Concurrency: c.concurrency}).expect(t, c.status, c.err)
				equal(t, "the bubble's time", time.Since(start), c.took)
			})
		})
	}
}

func TestTheRequestLimitIsRunWide(t *testing.T) {
	plan := compile(t, steps("## a | for: x in 1..3 | skill: other", "## b | for: x in 1..12 | > B"), steps("## c | for: x in 1..4 | > C"))
	for concurrency, minutes := range map[int]time.Duration{1: 48, 4: 12, 0: 6, 1 << 30: 2} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			runner := runnerFunc(func(ctx context.Context, job *Job) (any, error) {
				return "", request(ctx, job, 2*time.Minute)
			})
			try(t.Context(), t, plan, Options{Runner: runner, Concurrency: concurrency}).expect(t, OK, "")
			equal(t, "the bubble's time", time.Since(start), minutes*time.Minute)
		})
	}
}

func TestThrottlingSlowsTheRunUntilItPasses(t *testing.T) {
	const capacity, busySpell = 3, 60
	plan := compile(t, steps("## e | for: x in 1..800 | > A"))
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		start, refusals, served := time.Now(), 0, map[int]int{} // by the second
		runner := runnerFunc(func(ctx context.Context, job *Job) (any, error) {
			for {
				release, err := job.Slot(ctx)
				if err != nil {
					return nil, err
				}
				mu.Lock()
				second := int(time.Since(start) / time.Second)
				refused := second < busySpell && served[second] == capacity
				if refused {
					refusals++
				} else {
					served[second]++
				}
				mu.Unlock()
				if !refused {
					time.Sleep(time.Until(start.Add(time.Duration(second+1) * time.Second)))
					release(false)
					return "", nil
				}
				time.Sleep(time.Millisecond)
				release(true)
			}
		})
		try(t.Context(), t, plan, Options{Runner: runner, Concurrency: 8}).expect(t, OK, "")
		if refusals < 8-capacity || refusals > busySpell/2 {
			t.Errorf("%d requests were refused, want only the first few and a probe now and then", refusals)
		}
		equal(t, "requests a second while the server is busy", served[busySpell-1], capacity)
		equal(t, "requests a second after that", served[busySpell+40], 8)
	})
}

func TestARunThatWasThrottledToOneRequestSoonRecovers(t *testing.T) {
	const limit = 64
	plan := compile(t, steps("## e | for: x in 1..400 | > A"))
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		start, served := time.Now(), map[time.Duration]int{} // by the second
		runner := runnerFunc(func(ctx context.Context, job *Job) (any, error) {
			release, err := job.Slot(ctx)
			if err != nil {
				return nil, err
			}
			second := time.Since(start) / time.Second
			time.Sleep(time.Second)
			mu.Lock()
			served[second]++
			mu.Unlock()
			release(job.Order[1] < limit)
			return "", nil
		})
		try(t.Context(), t, plan, Options{Runner: runner, Concurrency: limit}).expect(t, OK, "")
		equal(t, "requests at once after the refusals", served[1], 1)
		equal(t, "the most requests at once after that", slices.Max([]int{served[24], served[25], served[26]}), limit)
	})
}
