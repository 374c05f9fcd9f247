package client

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/internal/harness/model"
)

// A server is a transport that picks each response by the request's body. It is safe for concurrent use.
type server func(body string) response

func (s server) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return (&fake{responses: []response{s(string(body))}}).RoundTrip(r)
}

func clientOf(s server) *Client {
	c := New(testEndpoint)
	c.pooled.Transport, c.fresh.Transport = s, s
	return c
}

// downFor returns a client whose server fails for a time from now, and the count of its failures.
func downFor(d time.Duration, failure response) (*Client, *atomic.Int32) {
	back, failures := time.Now().Add(d), new(atomic.Int32)
	return clientOf(func(string) response {
		if time.Now().Before(back) {
			failures.Add(1)
			return failure
		}
		return hello
	}), failures
}

func within(t *testing.T, start time.Time, low, high time.Duration) {
	t.Helper()
	if took := time.Since(start); took < low || took > high {
		t.Errorf("it took %v, want %v to %v", took, low, high)
	}
}

func TestAnOutageIsRiddenOutForTwoMinutes(t *testing.T) {
	half := sse(delta(`"content":"half"`))
	for name, tt := range map[string]struct {
		sends response
		want  string
	}{
		"500":                   {refuse(500, "oops"), "(HTTP 500: oops): try again later"},
		"529":                   {response{status: 529}, "too busy"},
		"408":                   {response{status: 408}, "(HTTP 408)"},
		"a proxy's page":        {response{status: 502, body: "<html><style>p{}</style><h1>Bad &amp; gateway</h1></html>"}, "(HTTP 502: Bad & gateway)"},
		"Gemini's demand":       {response{status: 503, body: `[{"error":{"code":503,"message":"In high demand.","status":"UNAVAILABLE"}}]`}, "too busy"},
		"a model that loads":    {refuse(503, "Loading model"), "still loading"},
		"a long Retry-After":    {retryAfter(response{status: 503}, "3600"), "(HTTP 503)"},
		"overload in a stream":  {response{body: half + sse(`{"error":{"type":"overloaded_error","message":"Overloaded"}}`)}, "too busy"},
		"error after a comment": {response{body: ": ping\n\n" + half + sse(`{"error":{"message":"upstream died"}}`)}, "upstream died"},
		"error in a choice":     {response{body: sse(`{"choices":[{"finish_reason":"error","error":{"message":"gone","metadata":{"error_type":"provider_overloaded"}}}]}`)}, "too busy"},
		"a reset in mid-event":  {response{body: half + `data: {"cho`, end: io.ErrUnexpectedEOF}, "unexpected EOF"},
		"a dropped connection":  {response{err: io.EOF}, "closing the connection"},
		"a restart":             {response{err: &net.OpError{Op: "dial", Err: io.EOF}}, "cannot be reached"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var down time.Time
				length := 119 * time.Second
				c := clientOf(func(string) response {
					if time.Since(down) < length {
						return tt.sends
					}
					return hello
				})
				complete(t, c, question)

				down = time.Now()
				complete(t, c, question)
				within(t, down, length, maxOutage)

				down, length = time.Now(), time.Hour
				_, err := c.Complete(t.Context(), question, nil)
				wantError(t, err, tt.want)
				within(t, down, maxOutage, maxOutage)
			})
		})
	}
}

func TestParallelRequestsTakeTurnsInAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const parallel = 64
		c, failures := downFor(time.Minute, response{status: 503})
		start := time.Now()
		var all sync.WaitGroup
		for range parallel {
			all.Go(func() {
				reported := false
				if _, err := c.Complete(ReportWaits(t.Context(), func(Wait) { reported = true }), question, nil); err != nil || !reported {
					t.Errorf("error = %v, and its wait was reported: %t", err, reported)
				}
			})
		}
		all.Wait()
		within(t, start, time.Minute, time.Minute+maxPause*5/4)
		if retries := failures.Load() - parallel; retries > 25 {
			t.Errorf("%d retries reached the server while it was down", retries)
		}
	})
}

func TestLaterRequestsDoNotWaitOutTheSameOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := downFor(time.Hour, response{status: 503})
		start := time.Now()
		for range 10 {
			_, err := c.Complete(t.Context(), question, nil)
			wantError(t, err, "HTTP 503")
		}
		within(t, start, maxOutage, maxOutage)

		time.Sleep(time.Until(start.Add(time.Hour - time.Minute))) // what fails after so long is a new outage
		complete(t, c, question)
	})
}

func TestARequestThatAloneFailsHoldsNoOtherUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failures atomic.Int32
		c := clientOf(func(body string) response {
			if strings.Contains(body, "awkward") {
				failures.Add(1)
				return response{status: 500}
			}
			return hello
		})
		start := time.Now()
		var other sync.WaitGroup
		other.Go(func() {
			_, err := c.Complete(t.Context(), model.Request{Messages: []model.Message{{Role: model.RoleUser, Content: "awkward"}}}, nil)
			if err == nil || errors.Is(err, model.ErrFatal) || failures.Load() > 35 {
				t.Errorf("error = %v after %d tries", err, failures.Load())
			}
			within(t, start, maxOutage, maxOutage)
		})
		for range 200 {
			time.Sleep(time.Second)
			complete(t, c, question)
		}
		within(t, start, 200*time.Second, 200*time.Second)
		other.Wait()
	})
}

func TestLongWaitsAreReported(t *testing.T) {
	late := response{delay: time.Minute, body: hello.body}
	for name, tt := range map[string]struct {
		responses []response
		want      string
	}{
		"a blip":         {[]response{{status: 503}, hello}, ""},
		"a short delay":  {[]response{{delay: minReportedWait - 1, body: hello.body}}, ""},
		"a slow start":   {[]response{late}, "waiting for the model: m at http://127.0.0.1/v1 has sent nothing"},
		"a rate limit":   {[]response{retryAfter(refuse(429, "slow down, sk-test-secret"), "30"), hello}, "waiting out a rate limit: the model m at http://127.0.0.1/v1 is still limiting requests (HTTP 429: slow down, [hidden])"},
		"a loading":      {[]response{retryAfter(refuse(503, "Loading model"), "30"), hello}, "waiting for the model to load: "},
		"many short 500": {append(slices.Repeat([]response{{status: 500}}, 15), hello), "waiting for the server to recover: "},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := fakeClient(testEndpoint, tt.responses...)
				start := time.Now()
				var got []string
				ctx := ReportWaits(t.Context(), func(w Wait) {
					if got = append(got, w.Summary+": "+w.Detail); len(got) == 1 {
						within(t, start, 0, minReportedWait)
					}
				})
				if _, err := c.Complete(ctx, question, nil); err != nil {
					t.Fatal(err)
				}
				time.Sleep(time.Hour) // no timer is left to report later
				if tt.want == "" && got != nil || tt.want != "" && (len(got) != 2 || !strings.HasPrefix(got[0], tt.want) || got[1] != ": ") {
					t.Errorf("got %q, want %q and then its end", got, tt.want)
				}
			})
		})
	}
}
