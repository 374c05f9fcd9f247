package client

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/internal/harness/model"
)

// The durations here are on synctest's clock: nothing sleeps.
func TestWaits(t *testing.T) {
	after := func(status int, name, value string) []play {
		return []play{{status: status, header: map[string]string{name: value}}, hello}
	}
	for name, tt := range map[string]struct {
		plays       []play
		least, most time.Duration
		fails       bool
	}{
		"seconds":            {plays: after(429, "Retry-After", "7"), least: 7 * time.Second, most: 7 * time.Second},
		"milliseconds":       {plays: after(429, "Retry-After-Ms", "1500"), least: 1500 * time.Millisecond, most: 1500 * time.Millisecond},
		"a date":             {plays: after(503, "Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT"), least: 30 * time.Second, most: 30 * time.Second},
		"beyond reason":      {plays: after(429, "Retry-After", "1e30"), least: maxRetryAfter, most: maxRetryAfter},
		"just within reason": {plays: after(429, "Retry-After", "119"), least: 119 * time.Second, most: 119 * time.Second},
		"almost a stall":     {plays: []play{{delay: stallTimeout - 1, body: hello.body}}, least: stallTimeout - 1, most: stallTimeout - 1},
		"just a stall":       {plays: []play{{delay: stallTimeout + 1, body: "late"}, hello}, least: 15 * time.Minute, most: 15*time.Minute + time.Second},
		"endless overload":   {plays: []play{{status: 529}}, least: 80 * time.Second, most: 140 * time.Second, fails: true},
		"nonsense":           {plays: after(429, "Retry-After", "NaN"), least: 100 * time.Millisecond, most: time.Second},
		"spending in flight": {plays: after(402, "Retry-After", "3"), least: 3 * time.Second, most: 3 * time.Second},
		"a stale connection": {plays: []play{{err: io.EOF}, hello}},
		"a slow start":       {plays: []play{{delay: 10 * time.Minute, body: hello.body}}, least: 10 * time.Minute, most: 10 * time.Minute},
		"a half answer":      {plays: []play{{body: sse(delta(`"content":"half"`))}, hello}, most: time.Second},
		"endless 500":        {plays: []play{{status: 500}}, least: 2 * time.Second, most: 4 * time.Second, fails: true},
		"endless 429":        {plays: []play{{status: 429}}, least: 10 * time.Minute, most: 20 * time.Minute, fails: true},
		"nobody listens":     {plays: []play{{err: &net.OpError{Op: "dial", Err: io.EOF}}}, least: time.Second, most: 2 * time.Second, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := fakeClient(testEndpoint, tt.plays...)
				start := time.Now()
				reply, err := c.Complete(t.Context(), question, nil)
				if (err != nil) != tt.fails || err == nil && reply.Message.Content != "hello" {
					t.Errorf("got %q, %v", reply.Message.Content, err)
				}
				if waited := time.Since(start); waited < tt.least || waited > tt.most {
					t.Errorf("waited %v, want %v to %v", waited, tt.least, tt.most)
				}
			})
		})
	}
}

func TestSlotIsHeldForEachRequestAndNoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type hold struct {
			Time      time.Duration
			Throttled bool
		}
		var holds []hold
		c, _ := fakeClient(testEndpoint, play{status: 429, delay: 1}, play{status: 500, delay: 2}, play{body: hello.body, delay: 3})
		_, err := c.Complete(t.Context(), question, func(context.Context) (func(bool, model.Usage), error) {
			start := time.Now()
			return func(throttled bool, _ model.Usage) { holds = append(holds, hold{time.Since(start), throttled}) }, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, holds, []hold{{1, true}, {2, false}, {3, false}})
	})
}

func TestSlotErrorIsReturned(t *testing.T) {
	spent := errors.New("the budget is spent")
	c, server := fakeClient(testEndpoint, hello)
	_, err := c.Complete(t.Context(), question, func(context.Context) (func(bool, model.Usage), error) { return nil, spent })
	if !errors.Is(err, spent) || len(server.bodies) > 0 {
		t.Errorf("error = %v after %d requests", err, len(server.bodies))
	}
}

func TestCancelling(t *testing.T) {
	for name, p := range map[string]play{
		"before the headers": {delay: time.Minute},
		"in mid-stream":      {body: sse(delta(`"content":"half"`)), hang: true},
		"while waiting":      {status: 429, header: map[string]string{"Retry-After": "60"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				// An errgroup cancels with the error of another call.
				other, _ := fakeClient(testEndpoint, play{status: 429})
				_, cause := other.Complete(t.Context(), question, nil)
				ctx, cancel := context.WithTimeoutCause(t.Context(), time.Second, cause)
				defer cancel()
				c, server := fakeClient(testEndpoint, p)
				if _, err := c.Complete(ctx, question, nil); !errors.Is(err, cause) {
					t.Errorf("error = %v, want the context's cause", err)
				}
				equal(t, len(server.bodies), 1)
			})
		})
	}
}
