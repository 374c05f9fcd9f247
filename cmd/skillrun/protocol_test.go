package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestABaseURLGetsItsAPIAndOnlyItsKey(t *testing.T) {
	t.Parallel()
	for api, path := range map[string]string{"chat": "/v1/chat/completions", "responses": "/v1/responses", "Anthropic": "/v1/messages", "ollama": "/api/show"} {
		r := newRig(t, echoSkill)
		var last atomic.Value
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			last.Store(fmt.Sprint(request.URL.Path, " ", request.Header))
			w.WriteHeader(http.StatusUnauthorized)
		}))
		t.Cleanup(server.Close)
		r.url = server.URL + "/v1"

		// The resume is not told the API again, and only it has a key of its own.
		for key, args := range [][]string{{"./echo", "--api", api}, {"resume", "last"}} {
			last.Store("")
			cmd := r.command(args...)
			cmd.Env = append(cmd.Env, "SKILLRUN_API_KEY="+strings.Repeat("own-key", key),
				"OPENAI_API_KEY=foreign", "ANTHROPIC_API_KEY=foreign", "ANTHROPIC_AUTH_TOKEN=foreign", "OLLAMA_API_KEY=foreign")
			printed, _ := cmd.CombinedOutput()
			if got := last.Load().(string); !strings.HasPrefix(got, path+" ") || strings.Contains(got, "foreign") || strings.Contains(got, "own-key") != (key == 1) {
				t.Errorf("%q with the API %s sent %s\n%s", args, api, got, printed)
			}
		}
	}
}

func TestAWrongAPIIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, echoSkill)
	requests := r.streams(1, "An answer")
	for want, args := range map[string][]string{
		"takes one of anthropic, chat, ollama, responses": {"./echo"},
		"says what --base-url speaks, and there is none":  {"./echo", "--base-url", ""},
	} {
		cmd := r.command(args...)
		cmd.Env = append(cmd.Env, "SKILLRUN_API=rest")
		if printed, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(printed), want) || requests.Load() > 0 {
			t.Errorf("want %q, got %v:\n%s", want, err, printed)
		}
	}
}
