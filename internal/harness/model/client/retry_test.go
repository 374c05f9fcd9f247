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
	after := func(status int, name, value string) []response {
		return []response{{status: status, header: map[string]string{name: value}}, hello}
	}
	for name, tt := range map[string]struct {
		responses        []response
		minWait, maxWait time.Duration
		fails            bool
	}{
		"seconds":            {responses: after(429, "Retry-After", "7"), minWait: 7 * time.Second, maxWait: 7 * time.Second},
		"milliseconds":       {responses: after(429, "Retry-After-Ms", "1500"), minWait: 1500 * time.Millisecond, maxWait: 1500 * time.Millisecond},
		"a date":             {responses: after(503, "Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT"), minWait: 30 * time.Second, maxWait: 30 * time.Second},
		"beyond reason":      {responses: after(429, "Retry-After", "1e30"), fails: true},
		"long":               {responses: after(429, "Retry-After", "600"), minWait: maxRetryAfter, maxWait: maxRetryAfter},
		"just within reason": {responses: after(429, "Retry-After", "119"), minWait: 119 * time.Second, maxWait: 119 * time.Second},
		"almost a stall":     {responses: []response{{delay: stallTimeout - 1, body: hello.body}}, minWait: stallTimeout - 1, maxWait: stallTimeout - 1},
		"just a stall":       {responses: []response{{delay: stallTimeout + 1, body: "late"}, hello}, minWait: 15 * time.Minute, maxWait: 15*time.Minute + time.Second},
		"endless overload":   {responses: []response{{status: 529}}, minWait: 80 * time.Second, maxWait: 140 * time.Second, fails: true},
		"nonsense":           {responses: after(429, "Retry-After", "NaN"), minWait: 100 * time.Millisecond, maxWait: time.Second},
		"spending in flight": {responses: after(402, "Retry-After", "3"), minWait: 3 * time.Second, maxWait: 3 * time.Second},
		"a stale connection": {responses: []response{{err: io.EOF}, hello}},
		"a slow start":       {responses: []response{{delay: 10 * time.Minute, body: hello.body}}, minWait: 10 * time.Minute, maxWait: 10 * time.Minute},
		"a half answer":      {responses: []response{{body: sse(delta(`"content":"half"`))}, hello}, maxWait: time.Second},
		"endless 500":        {responses: []response{{status: 500}}, minWait: 2 * time.Minute, maxWait: 2 * time.Minute, fails: true},
		"endless 429":        {responses: []response{{status: 429}}, minWait: 10 * time.Minute, maxWait: 20 * time.Minute, fails: true},
		"nobody listens":     {responses: []response{{err: &net.OpError{Op: "dial", Err: io.EOF}}}, minWait: time.Second, maxWait: 2 * time.Second, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := fakeClient(testEndpoint, tt.responses...)
				start := time.Now()
				reply, err := c.Complete(t.Context(), question, nil)
				if (err != nil) != tt.fails || err == nil && reply.Message.Content != "hello" {
					t.Errorf("got %q, %v", reply.Message.Content, err)
				}
				if waited := time.Since(start); waited < tt.minWait || waited > tt.maxWait {
					t.Errorf("waited %v, want %v to %v", waited, tt.minWait, tt.maxWait)
				}
			})
		})
	}
}

func TestSlotIsHeldForEachRequestAndNoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type held struct {
			Time      time.Duration
			Throttled bool
		}
		var holds []held
		c, _ := fakeClient(testEndpoint, response{status: 429, delay: 1}, response{status: 500, delay: 2}, response{body: hello.body, delay: 3})
		_, err := c.Complete(t.Context(), question, func(context.Context) (func(bool, model.Usage), error) {
			start := time.Now()
			return func(throttled bool, _ model.Usage) { holds = append(holds, held{time.Since(start), throttled}) }, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, holds, []held{{1, true}, {2, false}, {3, false}})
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
	for name, p := range map[string]response{
		"before the headers": {delay: time.Minute},
		"in mid-stream":      {body: sse(delta(`"content":"half"`)), hang: true},
		"while waiting":      {status: 429, header: map[string]string{"Retry-After": "60"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				// An errgroup cancels with the error of another call.
				other, _ := fakeClient(testEndpoint, response{status: 429})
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
