package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

const (
	stallTimeout = 15 * time.Minute       // for the next event; a local model may queue and think that long
	usageTimeout = 5 * time.Second        // for what follows a finished answer
	drainTimeout = 250 * time.Millisecond // for the end of the body, which frees the connection

	maxAnswer    = 8 << 20       // bytes of text, reasoning and calls
	maxCalls     = 1000          // in one answer
	maxEvent     = 2 * maxAnswer // one event may hold a whole answer, which JSON's escapes make longer
	maxValues    = 100_000       // in one event
	maxStream    = 128 << 20     // bytes in all events
	maxErrorBody = 64 << 10
)

// An answer grows from the events of one stream.
type answer interface {
	add(event []byte) error
	finished() bool
	reply() (Reply, error)
}

// An exchange is one HTTP request. It is also go-openai's [openai.HTTPDoer], which
// lets it send fields that the library omits and see the headers of a refusal.
type exchange struct {
	endpoint Endpoint
	client   *http.Client
	body     []byte
	query    string        // the base URL's, which go-openai would put before the path
	response io.ReadCloser // its body
}

func (x *exchange) run(ctx context.Context, api api) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(&failure{kind: stalled}) })
	defer watchdog.Stop()

	config := openai.DefaultConfig(x.endpoint.APIKey)
	config.BaseURL, x.query, _ = strings.Cut(x.endpoint.BaseURL, "?")
	config.HTTPClient = x
	stream, answer, err := api.open(ctx, openai.NewClientWithConfig(config))
	if err != nil {
		return Reply{}, cmp.Or[error](context.Cause(ctx), connectionFailure(err))
	}
	defer stream.Close()

	for events := newEvents(x.response); ; {
		event, err := events.next()
		if err == nil {
			err = answer.add(event)
		}
		f, classified := errors.AsType[*failure](err)
		switch {
		case err == nil && answer.finished():
			watchdog.Reset(usageTimeout)
		case err == nil:
			watchdog.Reset(stallTimeout)
		case classified && f.kind != stalled:
			return Reply{}, f
		case answer.finished():
			// Whatever ended the stream, the answer is whole and paid for.
			watchdog.Reset(drainTimeout)
			_, _ = io.Copy(io.Discard, x.response)
			return answer.reply()
		case ctx.Err() != nil:
			return Reply{}, context.Cause(ctx)
		case errors.Is(err, io.EOF):
			return Reply{}, &failure{kind: flaky, what: "ended its answer before it was finished"}
		default:
			return Reply{}, broken(err)
		}
	}
}

// Do sends the exchange's body to the address that go-openai worked out.
func (x *exchange) Do(draft *http.Request) (*http.Response, error) {
	draft.URL.RawQuery = x.query
	req, err := http.NewRequestWithContext(draft.Context(), draft.Method, draft.URL.String(), bytes.NewReader(x.body))
	if err != nil {
		return nil, err
	}
	req.Header = draft.Header
	req.Header.Del("Connection") // the transport decides
	req.Header.Set("User-Agent", "skillrun")
	for name, value := range x.endpoint.Headers {
		req.Header.Set(name, value)
	}

	resp, err := x.client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer resp.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status speaks without it
		return nil, refusal(resp.StatusCode, resp.Header, body)
	}
	x.response = http.MaxBytesReader(nil, resp.Body, maxStream)
	return resp, nil
}
