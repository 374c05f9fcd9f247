package client

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/internal/harness/model"
)

func geminiLimit(quota string, limit int) response {
	return response{status: 429, body: fmt.Sprintf(`[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED",
		"message":"Over quota.\n* Quota exceeded for metric: requests, limit: %d, model: m\nPlease retry in 9s.",
		"details":[{"violations":[{"quotaId":%q}]},{"retryDelay":"9s"}]}}]`, limit, quota)}
}

func viaOpenRouter(code int, metadata string) string {
	return fmt.Sprintf(`{"error":{"code":%d,"message":"Provider returned error","metadata":%s}}`, code, metadata)
}

func retryAfter(r response, seconds string) response {
	r.header = map[string]string{"Retry-After": seconds}
	return r
}

func TestWhatWillNotPassIsNotWaitedFor(t *testing.T) {
	const perMinute = "Request too large for m on tokens per minute (TPM): Limit 6000, Requested 9000"
	for name, tt := range map[string]struct {
		sends       response
		want        string
		fatal, full bool
	}{
		"Anthropic's monthly cap": {refuse(429, "You have reached your API usage limits: that is all for May."), "raise the limit", true, false},
		"a user's own cap":        {refuse(400, "You have reached your specified API usage limits."), "raise the limit", true, false},
		"a workspace's cap":       {refuse(400, "You have reached your specified workspace API usage limits."), "raise the limit", true, false},
		"a cap by its code":       {response{status: 429, body: `{"error":{"message":"No.","details":{"error_code":"enforced_spend_limit_reached"}}}`}, "raise the limit", true, false},
		"a limit of 0":            {geminiLimit("RequestsPerMinute", 0), "turn on the account's billing", true, false},
		"Gemini's daily quota":    {geminiLimit("GenerateRequestsPerDayPerProjectPerModel", 20), "when it resets", true, false},
		"OpenRouter's daily one":  {refuse(429, "Rate limit exceeded: free-models-per-day"), "when it resets", true, false},
		"a wait of hours":         {retryAfter(refuse(429, "Slow down"), "7200"), "when it resets", true, false},
		"over a minute's tokens":  {refuse(429, perMinute), "fewer tokens a minute", true, true},
		"the same as 413":         {refuse(413, perMinute), "fewer tokens a minute", true, true},
		"no tools, as a 500":      {refuse(500, "tools param requires --jinja flag"), "cannot call tools", true, false},
		"no tools in the model":   {refuse(400, "m does not support tools"), "cannot call tools", true, false},
		"a file server":           {refuse(501, "Unsupported method"), "base URL", true, false},

		"LM Studio's overflow":   {response{status: 400, body: `{"error":"Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)"}`}, "larger context", false, true},
		"the same in a stream":   {response{body: "event: error\n" + sse(`{"error":{"message":"n_keep (9000) >= n_ctx (4096)"}}`)}, "larger context", false, true},
		"OpenRouter's type":      {response{status: 400, body: viaOpenRouter(400, `{"error_type":"context_length_exceeded"}`)}, "error: context_length_exceeded)", false, true},
		"OpenRouter's raw text":  {response{body: sse(viaOpenRouter(502, `{"raw":"{\"error\":{\"message\":\"prompt is too long: 9 > 8\"}}"}`))}, "error: prompt is too long: 9 > 8)", false, true},
		"OpenRouter's raw value": {response{status: 400, body: viaOpenRouter(400, `{"raw":{"message":"bad schema for sk-test-secret"}}`)}, "error: bad schema for [hidden])", false, false},
		"odd metadata":           {response{status: 400, body: viaOpenRouter(400, `[1]`)}, "(HTTP 400: Provider returned error)", false, false},
		"a recitation":           {response{body: sse(finish("content_filter: RECITATION"))}, "content filter (finish reason content_filter: RECITATION)", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := fakeClient(testEndpoint, tt.sends, hello)
				start := time.Now()
				_, err := c.Complete(t.Context(), question, nil)
				wantError(t, err, tt.want)
				equal(t, time.Since(start), 0)
				equal(t, []bool{errors.Is(err, model.ErrFatal), errors.Is(err, model.ErrContextFull)}, []bool{tt.fatal, tt.full})
			})
		})
	}
}

func TestWhatMayPassIsTriedAgain(t *testing.T) {
	for name, first := range map[string]response{
		"Gemini's limit for a minute": geminiLimit("GenerateRequestsPerMinutePerProjectPerModel", 10),
		"a sliding daily window":      retryAfter(refuse(429, "Rate limit reached on requests per day (RPD)"), "9"),
		"a malformed call":            {body: sse(finish("function_call_filter: MALFORMED_FUNCTION_CALL"))},
		"a limit upstream":            {status: 429, body: viaOpenRouter(429, `{"raw":"m is rate-limited upstream for now"}`)},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := fakeClient(testEndpoint, first, hello)
				equal(t, complete(t, c, question).Message.Content, "hello")
			})
		})
	}
}
