package settings

import (
	"os"
	"path/filepath"
	"runtime"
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
