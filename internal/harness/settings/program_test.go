package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// installCodex makes the PATH hold only a file of that name, which would fail if it were started.
func installCodex(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("a program needs an extension")
	}
	file := filepath.Join(t.TempDir(), "codex")
	if err := os.WriteFile(file, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(file))
	return file
}

func TestAProgramIsNamedLikeAnyModel(t *testing.T) {
	file := installCodex(t)
	s := load(t, table{"settings.yaml": `
profiles: {mine: {api: claude-code, command: "` + file + `", model: opus}}
aliases: {quick: codex/small}
agents: {plan: {profile: codex}}
`}, nil)
	for name, want := range (table{"codex": "codex/default", "Codex/large": "codex/large", "quick": "codex/small", "mine": "claude-code/opus"}) {
		c, err := s.Run(name, "", "")
		if err != nil || c.Endpoint.String() != want || c.Endpoint.Command != file {
			t.Errorf("%s is %v through %q, with the error %v", name, c.Endpoint, c.Endpoint.Command, err)
		}
	}
	equal(t, s.Programs(), []string{"codex", "mine"})
	_, err := s.Run("claude-code", "", "")
	wantError(t, err, "Claude Code is not installed")

	// The user's entry for an agent can pick a program, and an agent's own file cannot.
	run := Choice{Name: "the run's"}
	c, _, _ := s.For(run, []string{"plan"}, "", "")
	equal(t, c.Name, "codex/default")
	c, _, _ = s.For(run, []string{"stranger"}, "codex", "codex")
	equal(t, c.Name, run.Name)
}

func TestAServerMayHaveAProgramsName(t *testing.T) {
	c, err := load(t, table{"settings.yaml": "profiles: {codex: {base_url: 'https://own.test/v1'}}"}, nil).Run("codex/m", "", "")
	if err != nil || c.Endpoint.String() != "m at https://own.test/v1" || c.Endpoint.API != "" {
		t.Errorf("the model is %#v, with the error %v", c.Endpoint, err)
	}
}

func TestMistakesInAProgramsProfile(t *testing.T) {
	for profile, want := range (table{
		"codex: {command: bin/codex}":                   "full path",
		"codex: {api_key: made-up}":                     "starts a coding agent",
		"own: {api: codex, base_url: 'http://a.test'}":  "starts a coding agent",
		"own: {command: codex, base_url: 'http://a.b'}": "its api must be claude-code or codex",
	}) {
		_, err := loadFiles(t, table{"settings.yaml": "profiles: {" + profile + "}"}, nil)
		wantError(t, err, want)
	}
}

func TestClaudeCodesOwnSettings(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	profile := `profiles: {claude-code: {command: "` + installCodex(t) + `"}}`
	for _, tt := range []struct {
		name, own string
		env       table
		want      string // a part of the model or of the error
	}{
		{"claude-code", `{}`, nil, "claude-code/default"},
		{"claude-code", "\ufeff" + `{"model": "haiku"}`, nil, "claude-code/haiku"},
		{"claude-code", `{"model": "haiku"}`, table{"ANTHROPIC_MODEL": "sonnet"}, "claude-code/sonnet"},
		{"claude-code/opus", `{"model": "haiku"}`, nil, "claude-code/opus"},
		{"claude-code/opus", `{"env": {"ANTHROPIC_BASE_URL": "https://own.test"}}`, nil, "sets ANTHROPIC_BASE_URL"},
		{"claude-code/opus", `{"env": {"ANTHROPIC_BASE_URL": "https://own.test"}}`, table{"ANTHROPIC_BASE_URL": "https://own.test"}, "claude-code/opus"},
		{"claude-code/opus", `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}`, nil, "sets CLAUDE_CODE_USE_BEDROCK"},
		{"claude-code/opus", `{"env": {"CLAUDE_CODE_USE_VERTEX": true}}`, nil, "sets CLAUDE_CODE_USE_VERTEX"},
		{"claude-code/opus", `{"env": {"CLAUDE_CODE_USE_BEDROCK": "0", "CLAUDE_CODE_USE_VERTEX": false}}`, nil, "claude-code/opus"},
		{"Claude", `{}`, table{"OPENAI_API_KEY": "made-up"}, "write claude-code for the coding agent"},
	} {
		c, err := load(t, table{"settings.yaml": profile, ".claude/settings.json": tt.own}, tt.env).Run(tt.name, "", "")
		if got := fmt.Sprint(c.Endpoint, " ", err); !strings.Contains(got, tt.want) {
			t.Errorf("%s with %s is %s, want %s", tt.name, tt.own, got, tt.want)
		}
	}
}
