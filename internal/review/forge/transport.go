package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/sys/retry"
	"skillrun/internal/text/plaintext"
)

const (
	maxTries = 4
	maxWait  = 3 * time.Minute // for one call, in all
)

// A transport carries the calls to one server's API, so that every forge has the
// same rules for tokens, retries and errors, whatever its library would do.
type transport struct {
	server server
	next   http.RoundTripper
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if api, err := url.Parse(t.server.api); err != nil || req.URL.Scheme != api.Scheme || req.URL.Host != api.Host {
		return nil, fmt.Errorf("it redirects to %s://%s, which is not followed: if the forge has moved, set %s", req.URL.Scheme, req.URL.Host, t.server.kind.hostVariable)
	}
	var tries int
	var waited time.Duration
	return retry.Do(req.Context(), func() (*http.Response, error) {
		resp, err := t.send(req)
		if err == nil && resp.StatusCode >= http.StatusBadRequest {
			return nil, readStatusError(resp)
		}
		return resp, err
	}, func(err error) (time.Duration, bool) {
		tries++
		// A write that broke off may have taken effect, so only a read is repeated.
		wait, again := time.Duration(tries)*250*time.Millisecond, req.Method == http.MethodGet
		if refused, ok := errors.AsType[*statusError](err); ok {
			wait, again = max(wait, refused.wait), refused.limited || again && refused.status >= http.StatusInternalServerError
		}
		waited += wait
		return wait, again && tries < maxTries && waited <= maxWait
	})
}

func (t *transport) send(req *http.Request) (_ *http.Response, err error) {
	req = req.Clone(req.Context())
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	if token := t.server.token; token.job {
		req.Header.Set("Job-Token", token.secret)
	} else if token.secret != "" {
		req.Header.Set("Authorization", "Bearer "+token.secret)
	}
	return t.next.RoundTrip(req)
}

// A statusError is an answer of a forge with a failing HTTP status.
type statusError struct {
	status  int
	message string
	limited bool          // by a rate limit
	wait    time.Duration // until that ends
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.status, e.message))
}

func readStatusError(resp *http.Response) *statusError {
	defer resp.Body.Close()
	var body struct{ Message, Error, Errors json.RawMessage }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&body) // a proxy's page says no more than its status
	message := plaintext.Squeeze(fmt.Sprintf("%s %s %s", body.Message, body.Error, body.Errors))
	e := &statusError{status: resp.StatusCode, message: message}

	header := func(name string) string { return cmp.Or(resp.Header.Get("X-"+name), resp.Header.Get(name)) }
	after, told := retry.After(resp.Header)
	reset, resetErr := strconv.ParseInt(header("RateLimit-Reset"), 10, 64)
	switch {
	case e.status == http.StatusUnprocessableEntity && strings.Contains(message, "submitted too quickly"):
		// GitHub's limit on new content looks like a faulty request, and names no time.
		e.limited, e.wait = true, time.Minute
	case e.status != http.StatusForbidden && e.status != http.StatusTooManyRequests:
	case told:
		e.limited, e.wait = true, after
	case resetErr == nil && header("RateLimit-Remaining") == "0":
		e.limited, e.wait = true, time.Until(time.Unix(reset, 0))
	case e.status == http.StatusTooManyRequests || strings.Contains(message, "rate limit"):
		e.limited, e.wait = true, time.Minute
	}
	return e
}
