package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhereOllamaIs(t *testing.T) {
	for _, tt := range []struct{ profile, host, want string }{
		{"{}", "gpu", "ollama http://gpu:11434"},
		{"{context: 8192}", "", "ollama http://127.0.0.1:11434"},
		{"{api: chat}", "gpu:1", "chat http://gpu:1/v1"},
		{"{base_url: 'http://own:1/'}", "gpu", "ollama http://own:1"},
		{"{base_url: 'http://own:1/v1'}", "gpu", " http://own:1/v1"},
		{"{base_url: 'http://own/llm', api: ollama}", "", "ollama http://own/llm"},
		{"{}", "gpu:port", "OLLAMA_HOST is not an address"},
	} {
		c, err := load(t, table{"settings.yaml": "profiles: {ollama: " + tt.profile + "}"}, table{"OLLAMA_HOST": tt.host}).Run("ollama/m", "", "")
		if got := c.Endpoint.API + " " + c.Endpoint.BaseURL; got != tt.want && !strings.HasPrefix(fmt.Sprint(err), tt.want) {
			t.Errorf("%s with the host %q gave %q, %v; want %q", tt.profile, tt.host, got, err, tt.want)
		}
	}
}
