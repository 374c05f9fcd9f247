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

func TestAModelThatReportsNoTokensWorksInPart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"tool_calls":[{"function":{"name":"submit_result","arguments":"{\"word\":\"ready\"}"}}]}}]}`)
	}))
	defer server.Close()
	t.Setenv("SKILLRUN_API_KEY", "")
	t.Setenv("SKILLRUN_API", "")
	var out strings.Builder
	a := app{env: run.NewEnv("", settings.Folders{})}.withStreams(streams{nil, &out, &out})
	code := reportError(a.dispatch(t.Context(), []string{"models", "--try", "m", "--base-url", server.URL}), &out)
	if code != 3 || !strings.Contains(out.String(), "it calls tools\n! it reports no tokens") {
		t.Errorf("exit %d: %s", code, &out)
	}
}
