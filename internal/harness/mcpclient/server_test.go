package mcpclient

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := fmt.Sprint(err); err == nil || !strings.Contains(text, want) || strings.Contains(text, "made-up") {
			t.Errorf("error %q, want one with %q and no key", text, want)
		}
	}
}

func TestProjectServers(t *testing.T) {
	const definitions = `{
		"web": {"type": "streamable-http", "url": "https://h.test/${P:-mcp}", "headers": {"A": "b"}},
		"files": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s.js", 80], "env": {"DEBUG": true}, "other": 1},
		"off": {"command": "x", "disabled": true},
		"bad": {"command": "x", "args": "y"}
	}`
	for _, content := range []string{definitions, "\uFEFF{\"mcpServers\":\r\n" + definitions + "}"} {
		dir := t.TempDir()
		if servers, err := ProjectServers(dir); servers != nil || err != nil {
			t.Errorf("without a file: %v, %v", servers, err)
		}
		if err := os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		servers, err := ProjectServers(dir)
		wantError(t, err, `.mcp.json: MCP server "bad": expected a list`)
		equal(t, servers, []Server{
			{Name: "files", Project: true, Root: dir, Type: stdio, Command: "node", Args: []string{"${CLAUDE_PLUGIN_ROOT}/s.js", "80"}, Env: map[string]string{"DEBUG": "true"}},
			{Name: "web", Project: true, Root: dir, Type: streamable, URL: "https://h.test/${P:-mcp}", Headers: map[string]string{"A": "b"}},
		})
	}
}

func TestParseErrors(t *testing.T) {
	for definition, want := range map[string]string{
		`{}`:                                 `either a "command" or a "url"`,
		`{"command": "a", "url": "b"}`:       `either a "command" or a "url"`,
		`{"type": "ws", "url": "b"}`:         `the type "ws"`,
		`{"command": "a", "env": {"k": []}}`: "expected text",
		`"a"`:                                "expected an object",
	} {
		_, err := Parse("s", []byte(definition), true)
		wantError(t, err, want)
	}
}

func TestString(t *testing.T) {
	for _, tt := range []struct {
		definition string
		project    bool
		want       string
	}{
		{`{"command": "npx", "args": ["-y", "a b\n"], "env": {"K": "${V}"}}`, true, `run npx -y "a b\n" with the variables K=${V}`},
		{`{"command": "npx", "env": {"K": "made-up"}}`, false, "run npx"},
		{`{"url": "https://h.test/?k=${V}", "headers": {"A": "${W}"}}`, true, `connect to "https://h.test/?k=${V}" with the headers "A: ${W}"`},
		{`{"url": "https://me:made-up@h.test/mcp?k=made-up"}`, false, "connect to https://h.test/mcp"},
	} {
		s, err := Parse("s", []byte(tt.definition), tt.project)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, s.String(), tt.want)
	}
}

func TestNames(t *testing.T) {
	equal(t, Server{Name: "my.docs__v2"}.Prefix(), "mcp__my_docs_v2__")
	equal(t, toolNames("p_", []string{"a.b", "c-d"}), map[string]string{"a.b": "p_a_b", "c-d": "p_c-d"})

	valid := regexp.MustCompile(`^mcp__[\w-]{4,59}$`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`(a{30})?(a{30})?[a_.文]{0,3}`)
		prefix, seen := Server{Name: name.Draw(t, "server")}.Prefix(), map[string]bool{}
		if strings.Index(prefix[len("mcp__"):], "__") != len(prefix)-len("mcp____") {
			t.Fatalf("the server's name ends early in %q", prefix)
		}
		for _, ours := range toolNames(prefix, rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "tools")) {
			if !valid.MatchString(ours) || seen[ours] {
				t.Fatalf("%q is invalid or repeated", ours)
			}
			seen[ours] = true
		}
	})
}
