package cli

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"skillrun/internal/harness/settings"
	"skillrun/internal/run"
)

// An interrupter is the stderr of a person who presses Ctrl-C as soon as the run says that it waits.
type interrupter struct {
	strings.Builder
	interrupt func()
}

func (w *interrupter) Write(text []byte) (int, error) {
	if strings.Contains(string(text), "waiting") {
		w.interrupt()
	}
	return w.Builder.Write(text)
}

func TestAWaitIsExplainedWithoutATerminal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "60")
		http.Error(w, "back soon", http.StatusServiceUnavailable)
	}))
	defer server.Close()
	t.Setenv("SKILLRUN_API_KEY", "")
	t.Setenv("SKILLRUN_API", "")
	for _, command := range [][]string{{"agent", "explore", "look"}, {"chat"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		out := &interrupter{interrupt: interrupt}
		a := app{env: run.NewEnv("", settings.Folders{Data: t.TempDir()})}.withStreams(streams{strings.NewReader("Hello\n"), out, out})
		_ = a.dispatch(ctx, append(command, "-C", t.TempDir(), "--model", "m", "--base-url", server.URL))
		if want := "waiting for the server to recover: the model m at " + server.URL + " keeps failing (HTTP 503: back soon)"; !strings.Contains(out.String(), want) {
			t.Errorf("%s wrote %q", command[0], out)
		}
	}
}
