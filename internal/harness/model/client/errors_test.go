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
		sends       response
		want        string
		requests    int
		fatal, full bool
	}{
		"wrong key":            {sends: refuse(401, "bad key sk-test-secret"), want: "refused the key (HTTP 401: bad key [hidden]): set TEST_KEY", requests: 1, fatal: true},
		"wrong key in a list":  {sends: response{status: 400, body: `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`}, want: "(HTTP 400: Please pass a valid API key): set TEST_KEY", requests: 1, fatal: true},
		"forbidden":            {sends: refuse(403, "no access"), want: "set TEST_KEY", requests: 1, fatal: true},
		"unknown model":        {sends: refuse(404, "no such model"), want: "check the model's name", requests: 1, fatal: true},
		"unknown model as 400": {sends: refuse(400, "x is not a valid model ID"), want: "check the model's name", requests: 1, fatal: true},
		"wrong path":           {sends: response{status: 404, body: "404 page not found\n"}, want: "(HTTP 404: 404 page not found): check the model's name, and the base URL", requests: 1, fatal: true},
		"wrong path as 200":    {sends: response{body: `{"error":"Unexpected endpoint or method."}`}, want: "(Unexpected endpoint or method.)", requests: 1, fatal: true},
		"a web page":           {sends: response{body: "<!doctype html><p>Chat"}, want: "answered with a web page: check the base URL", requests: 1, fatal: true},
		"billing":              {sends: response{status: 429, body: quota + `your plan"}}`}, want: "check its billing", requests: 1, fatal: true},
		"no balance":           {sends: refuse(402, "Insufficient Balance"), want: "check its billing", requests: 1, fatal: true},
		"DashScope's throttle": {sends: response{status: 429, body: quota + `error-code#token-limit"}}`}, want: "lower --concurrency", requests: 37, fatal: true},
		"no tools at Gemini":   {sends: refuse(400, "Function calling is not enabled for models/m"), want: "cannot call tools", requests: 1, fatal: true},
		"no tools at Groq":     {sends: refuse(400, "`tool calling` is not supported with this model"), want: "cannot call tools", requests: 1, fatal: true},
		"no tools at OpenAI":   {sends: refuse(404, "tools is not supported in this model."), want: "cannot call tools", requests: 1, fatal: true},
		"no tools at DeepSeek": {sends: refuse(400, "m does not support Function Calling"), want: "cannot call tools", requests: 1, fatal: true},
		"refused connection":   {sends: response{err: &net.OpError{Op: "dial", Err: errors.New("refused")}}, want: "check that the server is running", requests: 4, fatal: true},

		"llama.cpp's overflow": {sends: response{status: 400, body: `{"error":{"code":400,"type":"exceed_context_size_error","message":"no"}}`}, want: "larger context", requests: 1, full: true},
		"vLLM's overflow":      {sends: response{status: 400, body: `{"object":"error","message":"The maximum context length is 8"}`}, want: "length is 8)", requests: 1, full: true},
		"Anthropic's overflow": {sends: refuse(400, "prompt is too long: 9 > 8"), want: "9 > 8", requests: 1, full: true},
		"Groq's overflow":      {sends: refuse(400, "Please reduce the length of the messages or completion."), want: "less input", requests: 1, full: true},
		"Kimi's overflow":      {sends: refuse(400, "Your request exceeded model token limit: 8"), want: "less input", requests: 1, full: true},
		"Copilot's overflow":   {sends: refuse(400, "prompt token count of 9 exceeds the limit of 8"), want: "less input", requests: 1, full: true},
		"OpenAI's overflow":    {sends: refuse(400, "Input tokens exceed the configured limit of 8 tokens."), want: "less input", requests: 1, full: true},
		"overflow as 429":      {sends: refuse(429, "Request too large for m"), want: "less input", requests: 1, full: true},
		"overflow in a stream": {sends: response{body: sse(`{"error":{"code":500,"message":"Context size has been exceeded."}}`)}, want: "exceeded", requests: 1, full: true},

		"bad request":      {sends: response{status: 400, body: "no\n\x1b[31mgood"}, want: "the model m at http://127.0.0.1/v1 refused the request (HTTP 400: no [31mgood)", requests: 1},
		"a long message":   {sends: refuse(400, strings.Repeat("é", 9000)), want: "é…)", requests: 1},
		"moderation":       {sends: refuse(403, "Your input was flagged"), want: "flagged", requests: 1},
		"length":           {sends: response{body: half + sse(finish("length"))}, want: "length limit", requests: 1},
		"content filter":   {sends: response{body: half + sse(finish("content_filter"))}, want: "content filter", requests: 1},
		"refusal":          {sends: response{body: sse(delta(`"refusal":"I will not"`), finish("stop"))}, want: "declined to answer (I will not)", requests: 1},
		"a huge answer":    {sends: response{body: strings.Repeat(sse(delta(`"content":"`+strings.Repeat("x", 1<<20)+`"`)), 9)}, want: "limit of 8 MiB", requests: 1},
		"a huge line":      {sends: response{body: "data: " + strings.Repeat("x", wire.MaxEvent)}, want: "an event past the limit of 16 MiB", requests: 1},
		"countless values": {sends: response{body: sse(calls(strings.Repeat("{},", wire.MaxValues) + "{}"))}, want: "100000 JSON values", requests: 1},
		"countless calls":  {sends: response{body: strings.Repeat(sse(calls(`{"function":{"name":"F","arguments":"{}"}}`)), 1001)}, want: "1000 tool calls", requests: 1},

		"conflict":              {sends: response{status: 409}, want: "(HTTP 409)", requests: 5},
		"a cut stream":          {sends: response{body: half}, want: "before it was finished", requests: 5},
		"DONE without a finish": {sends: response{body: half + done}, want: "before it was finished", requests: 5},
		"a garbled event":       {sends: response{body: half + sse("{nonsense", finish("stop"))}, want: "broken answer", requests: 5},
		"an empty body":         {sends: response{}, want: "before it was finished", requests: 5},
		"another finish reason": {sends: response{body: half + sse(finish("insufficient_system_resource"))}, want: "insufficient_system_resource", requests: 5},
		"a nameless call":       {sends: response{body: sse(calls(`{"id":"a"}`), finish("tool_calls"))}, want: "without a name", requests: 5},
		"no response":           {sends: response{err: io.EOF}, want: "closing the connection", requests: 6},
		"a stall":               {sends: response{body: half, hang: true}, want: "sent nothing for 15 minutes", requests: 2},
		"a stall at the start":  {sends: response{delay: 2 * stallTimeout}, want: "sent nothing for 15 minutes", requests: 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := fakeClient(testEndpoint, tt.sends)
				reply, err := c.Complete(t.Context(), question, nil)
				wantError(t, err, tt.want)
				equal(t, reply, model.Reply{})
				equal(t, len(server.bodies), tt.requests)
				if full := errors.Is(err, model.ErrContextFull); errors.Is(err, model.ErrFatal) != tt.fatal || full != tt.full {
					t.Errorf("fatal %t, context full %t; want %t, %t", errors.Is(err, model.ErrFatal), full, tt.fatal, tt.full)
				}
			})
		})
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	e := model.Endpoint{BaseURL: "http://user:secret1@127.0.0.1/secret6-in-a-long-segment/v1?key=secret2", APIKey: "secret3", Headers: map[string]string{"Api-Key": "secret4"}}
	for _, p := range []response{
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
	c, _ := fakeClient(testEndpoint, response{body: sse(delta(`"content":"half"`), finish("length"), usage(7, 9))})
	reply, err := c.Complete(t.Context(), question, nil)
	wantError(t, err, "length limit")
	equal(t, errors.Is(err, model.ErrUnusable), true)
	equal(t, reply, model.Reply{Usage: model.Usage{InputTokens: 7, OutputTokens: 9}})
}
