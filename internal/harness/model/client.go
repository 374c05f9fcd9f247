package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/sashabaranov/go-openai"
)

// A Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	endpoint      Endpoint
	api           api
	pooled, fresh *http.Client // fresh opens a connection for each request
	plain         atomic.Bool  // the server refuses the API's optional field
	skipsCached   atomic.Bool  // its count of input tokens leaves out those in its cache
	roomy         atomic.Bool  // it has counted more tokens than Ollama's default context holds
}

// An api is one of the two wire protocols.
type api interface {
	// encode writes a request's body. A plain one leaves out the optional field.
	encode(model string, r Request, plain bool) ([]byte, error)
	// optional holds words by which a server's refusal of that field is known.
	optional() []string
	// open starts a stream, and returns what will put its events together.
	open(context.Context, *openai.Client) (io.Closer, answer, error)
}

// New returns a client for the endpoint. It connects on first use.
func New(e Endpoint) *Client {
	c := &Client{endpoint: e, api: chatAPI{}, pooled: newHTTPClient(true), fresh: newHTTPClient(false)}
	if e.Responses {
		c.api = responsesAPI{}
	}
	return c
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() { c.pooled.CloseIdleConnections() }

func newHTTPClient(reuse bool) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 20 * time.Second,
			ForceAttemptHTTP2:   true,
			DisableKeepAlives:   !reuse,
			MaxIdleConnsPerHost: 1024,
			IdleConnTimeout:     90 * time.Second,
		},
		// Neither the key nor the prompt goes anywhere but where the user sent it.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > 5 {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// Complete returns the model's next message, repeating the request for as long as
// its failure may pass. It holds slot, unless that is nil, during each HTTP request
// and never between two. An error from slot or ctx is returned as it is.
//
// The reply's Usage is set even with an error: an answer that was cut off is paid for.
func (c *Client) Complete(ctx context.Context, req Request, slot Slot) (Reply, error) {
	reply, err := c.repeat(ctx, req, slot)
	if err != nil {
		return reply, err
	}
	spent, err := c.checkWhole(ctx, req, reply, slot)
	if reply.Usage.add(spent); err != nil {
		return Reply{Usage: reply.Usage}, err
	}
	reply.Message = tidy(reply.Message, req)
	return reply, nil
}

// repeat sends a request until it is answered, or its failure will not pass.
func (c *Client) repeat(ctx context.Context, req Request, slot Slot) (Reply, error) {
	var spent Usage
	waits, client, plain := newSchedule(), c.pooled, c.plain.Load()
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		reply, err := c.attempt(ctx, client, req, plain, slot)
		spent.add(reply.Usage)

		f, ok := errors.AsType[*failure](err)
		switch {
		case !ok:
			return reply, backoff.Permanent(err)
		case f.kind == dropped || f.kind == stalled:
			client = c.fresh // the pool's other connections may be dead too
		case f.kind == refused && !plain && f.mentions(c.api.optional()...):
			f.kind, plain = fussy, true
		}
		waits.last = f
		return reply, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))

	if f, ok := errors.AsType[*failure](err); ok {
		err = f.explain(c.endpoint)
	}
	if err != nil {
		return Reply{Usage: spent}, err
	}
	if plain {
		c.plain.Store(true)
	}
	reply.Counted, reply.Usage = reply.Usage.InputTokens, spent
	return reply, nil
}

// attempt sends one HTTP request, inside a slot.
func (c *Client) attempt(ctx context.Context, client *http.Client, req Request, plain bool, slot Slot) (reply Reply, err error) {
	if slot != nil {
		release, slotErr := slot(ctx)
		if slotErr != nil {
			return Reply{}, slotErr
		}
		defer func() {
			f, ok := errors.AsType[*failure](err)
			release(ok && f.kind == throttled, reply.Usage)
		}()
	}
	// Encoding here keeps the requests that wait for a slot from holding a body each.
	body, err := c.api.encode(c.endpoint.Model, req, plain)
	if err != nil {
		return Reply{}, fmt.Errorf("encode the request for %s: %w", c.endpoint, err)
	}
	x := exchange{endpoint: c.endpoint, client: client, body: body}
	return x.run(ctx, c.api)
}
