package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"skillrun/internal/harness/settings"
	"skillrun/internal/run"
)

func TestWhatATrialMakesOfACall(t *testing.T) {
	t.Setenv("SKILLRUN_API_KEY", "")
	t.Setenv("SKILLRUN_API", "")
	for _, tt := range []struct {
		name, arguments string
		code            int
		want            string
	}{
		{"submit_result", `{"word":"ready"}`, 3, "it calls tools\n! it reports no tokens"},
		{"submit_result", `{}`, 1, "wrong name or arguments"},
		{"other", `{"word":"ready"}`, 1, "wrong name or arguments"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"choices":[{"message":{"tool_calls":[{"function":{"name":%q,"arguments":%q}}]}}]}`, tt.name, tt.arguments)
		}))
		t.Cleanup(server.Close)
		var out strings.Builder
		a := app{env: run.NewEnv("", settings.Folders{})}.withStreams(streams{nil, &out, &out})
		code := reportError(a.dispatch(t.Context(), []string{"models", "--try", "m", "--base-url", server.URL}), &out)
		if code != tt.code || !strings.Contains(out.String(), tt.want) {
			t.Errorf("%s %s: exit %d: %s", tt.name, tt.arguments, code, &out)
		}
	}
}
