package client

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

func TestFailures(t *testing.T) {
	const quota = `{"error":{"type":"insufficient_quota","code":"insufficient_quota","message":"Quota exceeded, see `
	half := sse(delta(`"content":"half"`))
	for name, tt := range map[string]struct {
		play        play
		want        string
		requests    int
		fatal, full bool
	}{
		"wrong key":            {play: refuse(401, "bad key sk-test-secret"), want: "refused the key (HTTP 401: bad key [hidden]): set TEST_KEY", requests: 1, fatal: true},
		"wrong key in a list":  {play: play{status: 400, body: `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`}, want: "(HTTP 400: Please pass a valid API key): set TEST_KEY", requests: 1, fatal: true},
		"forbidden":            {play: refuse(403, "no access"), want: "set TEST_KEY", requests: 1, fatal: true},
		"unknown model":        {play: refuse(404, "no such model"), want: "check the model's name", requests: 1, fatal: true},
		"unknown model as 400": {play: refuse(400, "x is not a valid model ID"), want: "check the model's name", requests: 1, fatal: true},
		"wrong path":           {play: play{status: 404, body: "404 page not found\n"}, want: "(HTTP 404: 404 page not found): check the model's name, and the base URL", requests: 1, fatal: true},
		"wrong path as 200":    {play: play{body: `{"error":"Unexpected endpoint or method."}`}, want: "(Unexpected endpoint or method.)", requests: 1, fatal: true},
		"a web page":           {play: play{body: "<!doctype html><p>Chat"}, want: "answered with a web page: check the base URL", requests: 1, fatal: true},
		"billing":              {play: play{status: 429, body: quota + `your plan"}}`}, want: "check its billing", requests: 1, fatal: true},
		"no balance":           {play: refuse(402, "Insufficient Balance"), want: "check its billing", requests: 1, fatal: true},
		"DashScope's throttle": {play: play{status: 429, body: quota + `error-code#token-limit"}}`}, want: "lower --concurrency", requests: 37, fatal: true},
		"refused connection":   {play: play{err: &net.OpError{Op: "dial", Err: errors.New("refused")}}, want: "check that the server is running", requests: 4, fatal: true},

		"llama.cpp's overflow": {play: play{status: 400, body: `{"error":{"code":400,"type":"exceed_context_size_error","message":"no"}}`}, want: "larger context", requests: 1, full: true},
		"vLLM's overflow":      {play: play{status: 400, body: `{"object":"error","message":"The maximum context length is 8"}`}, want: "length is 8)", requests: 1, full: true},
		"Anthropic's overflow": {play: refuse(400, "prompt is too long: 9 > 8"), want: "9 > 8", requests: 1, full: true},
		"overflow as 429":      {play: refuse(429, "Request too large for m"), want: "less input", requests: 1, full: true},
		"overflow in a stream": {play: play{body: sse(`{"error":{"code":500,"message":"Context size has been exceeded."}}`)}, want: "exceeded", requests: 1, full: true},

		"bad request":      {play: play{status: 400, body: "no\n\x1b[31mgood"}, want: "the model m at http://127.0.0.1/v1 refused the request (HTTP 400: no [31mgood)", requests: 1},
		"a long message":   {play: refuse(400, strings.Repeat("é", 9000)), want: "é…)", requests: 1},
		"moderation":       {play: refuse(403, "Your input was flagged"), want: "flagged", requests: 1},
		"length":           {play: play{body: half + sse(finish("length"))}, want: "length limit", requests: 1},
		"content filter":   {play: play{body: half + sse(finish("content_filter"))}, want: "content filter", requests: 1},
		"refusal":          {play: play{body: sse(delta(`"refusal":"I will not"`), finish("stop"))}, want: "declined to answer (I will not)", requests: 1},
		"a huge answer":    {play: play{body: strings.Repeat(sse(delta(`"content":"`+strings.Repeat("x", 1<<20)+`"`)), 9)}, want: "limit of 8 MiB", requests: 1},
		"a huge line":      {play: play{body: "data: " + strings.Repeat("x", wire.MaxEvent)}, want: "an event past the limit of 16 MiB", requests: 1},
		"countless values": {play: play{body: sse(calls(strings.Repeat("{},", wire.MaxValues) + "{}"))}, want: "100000 JSON values", requests: 1},
		"countless calls":  {play: play{body: strings.Repeat(sse(calls(`{"function":{"name":"F","arguments":"{}"}}`)), 1001)}, want: "1000 tool calls", requests: 1},

		"server error":          {play: refuse(500, "oops"), want: "(HTTP 500: oops)", requests: 5},
		"timeout":               {play: play{status: 408}, want: "(HTTP 408)", requests: 5},
		"conflict":              {play: play{status: 409}, want: "(HTTP 409)", requests: 5},
		"an HTML error":         {play: play{status: 502, body: "<html><style>p{}</style><h1>Bad &amp; gateway</h1></html>"}, want: "(HTTP 502: Bad & gateway)", requests: 5},
		"error after a comment": {play: play{body: ": ping\n\n" + half + sse(`{"error":{"message":"upstream died"}}`)}, want: "upstream died", requests: 5},
		"a cut stream":          {play: play{body: half}, want: "before it was finished", requests: 5},
		"DONE without a finish": {play: play{body: half + done}, want: "before it was finished", requests: 5},
		"a reset in mid-stream": {play: play{body: half, end: io.ErrUnexpectedEOF}, want: "unexpected EOF", requests: 5},
		"a garbled event":       {play: play{body: half + sse("{nonsense", finish("stop"))}, want: "broken answer", requests: 5},
		"an empty body":         {play: play{}, want: "before it was finished", requests: 5},
		"another finish reason": {play: play{body: half + sse(finish("insufficient_system_resource"))}, want: "insufficient_system_resource", requests: 5},
		"a nameless call":       {play: play{body: sse(calls(`{"id":"a"}`), finish("tool_calls"))}, want: "without a name", requests: 5},
		"no response":           {play: play{err: io.EOF}, want: "closing the connection", requests: 6},
		"loading":               {play: refuse(503, "Loading model"), want: "too busy", requests: 11},
		"a stall":               {play: play{body: half, hang: true}, want: "sent nothing for 15 minutes", requests: 2},
		"a stall at the start":  {play: play{delay: 2 * stallTimeout}, want: "sent nothing for 15 minutes", requests: 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := fakeClient(testEndpoint, tt.play)
				reply, err := c.Complete(t.Context(), question, nil)
				wantError(t, err, tt.want)
				equal(t, reply, model.Reply{})
				equal(t, len(server.bodies), tt.requests)
				if full := errors.Is(err, model.ErrContextFull); model.Fatal(err) != tt.fatal || full != tt.full {
					t.Errorf("fatal %t, context full %t; want %t, %t", model.Fatal(err), full, tt.fatal, tt.full)
				}
			})
		})
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	e := model.Endpoint{BaseURL: "http://user:secret1@127.0.0.1/secret6-in-a-long-segment/v1?key=secret2", APIKey: "secret3", Headers: map[string]string{"Api-Key": "secret4"}}
	for _, p := range []play{
		refuse(401, "secret1 secret2 secret3 secret4 /secret6-in-a-long-segment/v1"),
		{err: io.EOF},
		{status: 302, header: map[string]string{"Location": "http://127.0.0.1/login?token=secret5"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := fakeClient(e, p)
			_, err := c.Complete(t.Context(), question, nil)
			if err == nil || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "user") {
				t.Errorf("error = %v", err)
			}
		})
	}
}

func TestUnusableAnswerIsStillCounted(t *testing.T) {
	c, _ := fakeClient(testEndpoint, play{body: sse(delta(`"content":"half"`), finish("length"), usage(7, 9))})
	reply, err := c.Complete(t.Context(), question, nil)
	wantError(t, err, "length limit")
	equal(t, errors.Is(err, model.ErrUnusable), true)
	equal(t, reply, model.Reply{Usage: model.Usage{InputTokens: 7, OutputTokens: 9}})
}
