package client

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/internal/harness/model"
)

func cachingEndpoint(api string, caching model.Caching, name string) model.Endpoint {
	e := testEndpoint
	e.API, e.Caching, e.Model = api, caching, name
	return e
}

var lastTurn = model.Request{
	Messages: []model.Message{{Role: model.RoleSystem, Content: "rules"}, {Role: model.RoleUser, Content: "diff\nlook", Shared: 5}},
	Tools:    []model.Tool{{Name: "Read", Parameters: []byte(`{}`)}},
	Final:    true,
}

func TestEachServerGetsItsOwnCacheFields(t *testing.T) {
	const plain = `[{"role":"system","content":"rules"},{"role":"user","content":"diff\nlook"}]`
	marked := func(kind, mark string) string {
		return `[{"role":"system","content":[{"type":"` + kind + `","text":"rules",` + mark + `}]},{"role":"user","content":[` +
			`{"type":"` + kind + `","text":"diff\n",` + mark + `},{"type":"` + kind + `","text":"look"}]}]`
	}
	const control, breakpoint = `"cache_control":{"type":"ephemeral"}`, `"prompt_cache_breakpoint":{"mode":"explicit"}`
	key := `"` + lastTurn.CacheKey() + `"`
	openAI := `"tool_choice":"none","prompt_cache_key":` + key
	for _, tt := range []struct {
		endpoint model.Endpoint
		want     string
	}{
		{cachingEndpoint("chat", "", "gpt-5.6"), `"tool_choice":"none","messages":` + plain},
		{cachingEndpoint("chat", model.CachingLlamaCpp, "m"), `"tool_choice":"none","cache_prompt":true,"messages":` + plain},
		{cachingEndpoint("chat", model.CachingOpenAI, "gpt-5.1"), openAI + `,"messages":` + plain},
		{cachingEndpoint("chat", model.CachingOpenAI, "gpt-6"), openAI + `,"messages":` + marked("text", breakpoint)},
		{cachingEndpoint("responses", model.CachingOpenAI, "gpt-4.1"), openAI + `,"input":` + plain},
		{cachingEndpoint("responses", model.CachingOpenAI, "gpt-5.6-sol"), openAI + `,"input":` + marked("input_text", breakpoint)},
		{cachingEndpoint("chat", model.CachingOpenRouter, "qwen/q"), `"session_id":` + key + `,"messages":` + plain},
		{cachingEndpoint("chat", model.CachingOpenRouter, "anthropic/c"), `"session_id":` + key + `,` + control + `,"messages":` + marked("text", control)},
	} {
		c, f := fakeClient(tt.endpoint, refuse(http.StatusUnauthorized, "no"))
		_, _ = c.Complete(t.Context(), lastTurn, nil)
		got := decode[map[string]any](t, f.bodies[0])
		for _, other := range []string{"model", "stream", "stream_options", "tools", "store", "include"} {
			delete(got, other)
		}
		equal(t, got, decode[map[string]any](t, "{"+tt.want+"}"))
	}
}

func TestRefusedCacheFieldsAreLeftOut(t *testing.T) {
	c, f := fakeClient(cachingEndpoint("chat", model.CachingOpenAI, "gpt-6"),
		refuse(http.StatusBadRequest, "Unrecognized request argument supplied: prompt_cache_key"),
		refuse(http.StatusBadRequest, "tool_choice is not supported"), hello)
	complete(t, c, lastTurn)
	complete(t, c, question)
	for _, body := range f.bodies[2:] {
		if strings.Contains(body, "cache") || strings.Contains(body, "tool_choice") || !strings.Contains(body, "include_usage") {
			t.Errorf("sent %s", body)
		}
	}
}

func TestCacheReadsAndWritesAreCounted(t *testing.T) {
	for _, fields := range []string{
		`"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}`,
		`"prompt_tokens":100,"cache_read_input_tokens":60,"cache_creation_input_tokens":30`,
		`"prompt_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30`,
	} {
		c, _ := fakeClient(testEndpoint, response{body: sse(delta(`"content":"hello"`), finish("stop"), `{"usage":{`+fields+`}}`) + done})
		equal(t, complete(t, c, question).Usage, model.Usage{InputTokens: 100, CachedTokens: 60, CacheWriteTokens: 30})
	}
}

// A slowServer sends an empty event at once, begins its answer after a second, and ends it after another. It notes when each request came.
type slowServer struct {
	mu       sync.Mutex
	start    time.Time
	arrivals []time.Duration
	first    func(*http.Request) error // if set, it handles the first request
}

func (s *slowServer) RoundTrip(r *http.Request) (*http.Response, error) {
	s.mu.Lock()
	s.arrivals = append(s.arrivals, time.Since(s.start)/time.Second)
	isFirst := len(s.arrivals) == 1
	s.mu.Unlock()
	if isFirst && s.first != nil {
		return nil, s.first(r)
	}
	body, w := io.Pipe()
	go func() {
		defer w.Close()
		for i, event := range []string{`{"choices":[]}`, delta(`"content":"hello"`), finish("stop")} {
			time.Sleep(time.Duration(min(i, 1)) * time.Second)
			_, _ = io.WriteString(w, sse(event))
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestTheFirstRequestWarmsTheCache(t *testing.T) {
	long := strings.Repeat("diff ", 1000)
	type seconds = []time.Duration
	for name, tt := range map[string]struct {
		caching model.Caching
		shared  string
		cancel  time.Duration // when the first request, which gets no response, is cancelled
		want    seconds
	}{
		"the others wait for its first token": {caching: model.CachingOpenAI, shared: long, want: seconds{0, 1, 1}},
		"not for a short prefix":              {caching: model.CachingOpenAI, shared: "diff ", want: seconds{0, 0, 0}},
		"not where nothing is gained":         {caching: model.CachingLlamaCpp, shared: long, want: seconds{0, 0, 0}},
		"the next takes over":                 {caching: model.CachingOpenAI, shared: long, cancel: 5 * time.Second, want: seconds{0, 5, 6}},
		"nobody waits for long":               {caching: model.CachingOpenAI, shared: long, cancel: time.Minute, want: seconds{0, 30, 30}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := New(cachingEndpoint("chat", tt.caching, "m")), &slowServer{start: time.Now()}
				c.pooled.Transport = server
				var all sync.WaitGroup
				for i, end := range []string{"a", "b", "c"} {
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					cancelled := i == 0 && tt.cancel > 0
					if cancelled {
						server.first = func(r *http.Request) error { <-r.Context().Done(); return r.Context().Err() }
						time.AfterFunc(tt.cancel, cancel)
					}
					all.Go(func() {
						message := model.Message{Role: model.RoleUser, Content: tt.shared + end, Shared: len(tt.shared)}
						if _, err := c.Complete(ctx, model.Request{Messages: []model.Message{message}}, nil); (err != nil) != cancelled {
							t.Errorf("request %d: %v", i, err)
						}
					})
					synctest.Wait()
				}
				all.Wait()
				equal(t, slices.Sorted(slices.Values(server.arrivals)), tt.want)
			})
		})
	}
}
