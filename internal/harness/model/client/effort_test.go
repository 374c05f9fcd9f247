package client

import (
	"errors"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

func TestEffortAndOutputLimitAreSent(t *testing.T) {
	for _, tt := range []struct{ api, url, want string }{
		{"chat", "http://127.0.0.1/v1", `"reasoning_effort":"low","max_tokens":500`},
		{"chat", "https://api.openai.com/v1", `"reasoning_effort":"low","max_completion_tokens":500`},
		{"responses", "http://127.0.0.1/v1", `"reasoning":{"effort":"low"},"max_output_tokens":500`},
	} {
		c, f := fakeClient(model.Endpoint{BaseURL: tt.url, API: tt.api, MaxOutput: 500}, refuse(401, "no"))
		_, _ = c.Complete(t.Context(), model.Request{Messages: question.Messages, Effort: "low"}, nil)
		if !strings.Contains(f.bodies[0], tt.want) {
			t.Errorf("want %s in %s", tt.want, f.bodies[0])
		}
	}
}

func TestARefusedEffortGivesWay(t *testing.T) {
	refusal := refuse(400, "Unsupported value for 'reasoning_effort'")
	for want, responses := range map[string][]response{"high": {refusal, hello}, "": {refusal, refusal, hello}} {
		c, f := fakeClient(testEndpoint, responses...)
		for more := range 2 { // the second request goes without a refusal
			reply := complete(t, c, model.Request{Messages: question.Messages, Effort: "max"})
			equal(t, len(f.bodies), len(responses)+more)
			equal(t, decode[map[string]any](t, f.bodies[len(f.bodies)-1])["reasoning_effort"], map[string]any{"high": "high"}[want])
			equal(t, strings.Contains(reply.Warning, "refuses the effort max, and works with "+want), true)
		}
	}

	c, _ := fakeClient(testEndpoint, refusal)
	_, err := c.Complete(t.Context(), model.Request{Messages: question.Messages, Effort: "low"}, nil)
	wantError(t, err, "refused the request (HTTP 400: Unsupported value")
}

func TestAServerThatWantsResponses(t *testing.T) {
	for _, effort := range []string{"", "high"} {
		c, _ := fakeClient(testEndpoint, refuse(400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."))
		_, err := c.Complete(t.Context(), model.Request{Messages: question.Messages, Effort: effort}, nil)
		wantError(t, err, "add --api responses")
		equal(t, errors.Is(err, model.ErrFatal), true)
	}
}
