package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/mcpclient"
)

type table = map[string]string

// loadFiles loads the settings of a home that is also the settings' folder.
func loadFiles(t *testing.T, files, env table) (*Settings, error) {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(home, home, func(name string) string { return env[name] })
}

func load(t *testing.T, files, env table) *Settings {
	t.Helper()
	s, err := loadFiles(t, files, env)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if text := fmt.Sprint(err); err == nil || !strings.Contains(text, want) || strings.Contains(text, "made-up") {
		t.Errorf("error %q, want one with %q and no key", text, want)
	}
}

func TestLocate(t *testing.T) {
	root := t.TempDir()
	in := func(path string) string { return filepath.Join(root, path) }
	for _, tt := range []struct {
		system string
		env    table
		want   Folders
	}{
		{"linux", table{"SKILLRUN_HOME": root, "HOME": in("h")}, Folders{root, root}},
		{"linux", table{"HOME": root, "XDG_CONFIG_HOME": "relative"}, Folders{in(".config/skillrun"), in(".local/share/skillrun")}},
		{"linux", table{"XDG_CONFIG_HOME": in("c"), "XDG_DATA_HOME": in("d")}, Folders{in("c/skillrun"), in("d/skillrun")}},
		{"darwin", table{"HOME": root}, Folders{in("Library/Application Support/skillrun"), in("Library/Application Support/skillrun")}},
		{"windows", table{"APPDATA": in("r"), "LOCALAPPDATA": in("l")}, Folders{in("r/skillrun"), in("l/skillrun")}},
		{"linux", nil, Folders{}},
	} {
		equal(t, locate(tt.system, func(name string) string { return tt.env[name] }), tt.want)
	}
}

func TestNoFolderIsNotTheCurrentOne(t *testing.T) {
	t.Chdir(filepath.Dir(load(t, table{"settings.yaml": "model: ollama/m"}, nil).File))
	s, err := Load("", "", os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	_, err = s.Run("", "", "")
	wantError(t, err, ErrNoModel.Error())
}

func TestSpellings(t *testing.T) {
	for _, files := range []table{
		{"settings.yaml": "model: my_lab/m\nprofiles:\n  my_lab:\n    base_url: http://lab.test/v1\n"},
		{"settings.yml": "\uFEFF---\r\nMODEL: my-lab/m\r\nProfiles:\r\n  My_Lab:\r\n    Base-URL: http://lab.test/v1\r\nallow:\r\n---\r\n"},
		{"settings.json": "{\n\t\"model\": \"lab/m\",\n\t\"profiles\": {\"lab\": {\"baseUrl\": \"http://lab.test/v1\"}}\n}"},
		{"settings.yaml": "model: b/m\nprofiles:\n  a: &a {base_url: 'http://lab.test/v1', model: x}\n  b: {<<: *a, model: y}\n"},
	} {
		c, err := load(t, files, nil).Run("", "", "")
		if err != nil || c.Endpoint.String() != "m at http://lab.test/v1" {
			t.Errorf("%q gives %v, %v", files, c.Endpoint, err)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for content, want := range (table{
		"\nmodal: x":                       `settings.yaml:2: unknown key "modal" in the file; did you mean "model"?`,
		"profiles:\n  a:\n    bse_url: x":  `settings.yaml:3: unknown key "bse_url" in a; did you mean "base_url"?`,
		"aliases:\n\ta: b":                 "line 2 is indented with a tab",
		"model:\u00A0a\nallow: b":          "line 1 has a no-break space",
		"model: [a]":                       ":1: model takes text",
		"model:ollama/m":                   ":1: the file takes lines of the form NAME: VALUE",
		"model: a\nModel: b":               ":2: Model is already given in line 1",
		"model: a\nmodel: b":               ":2: not valid YAML",
		"model: a\n---\nmodel: b":          ":3: a second document",
		"profiles: &p {<<: *p}":            "not valid YAML",
		"profiles: {a: {model: m}}":        "needs a base_url",
		"profiles: {a/b: {}}":              "without a slash",
		"profiles: {ollama: {api: rest}}":  "ollama or responses",
		"profiles: {a: {base_url: lab}}":   "write it like http://",
		"profiles: {a: {api_key:made-up}}": "a colon, a space",
		"aliases: {fast: }":                "the alias fast takes a model",
		"prices: {m: {input: 1}}":          "needs both input and output",
		"prices: {m: {input: -1}}":         "input takes the dollars",
		"mcp_servers: {s: {args: [a]}}":    `either a "command" or a "url"`,
		"mcp_servers: {s: {comand: a}}":    `did you mean "command"?`,
		"deny: {Bash: rm}":                 "deny takes a list",
		"deny:\n- Bash(a: b)":              ":2: each item of deny takes text; put it in quotes",

		"profiles: {openai: {api_key_env: sk-made-up}}":          "the key itself goes in api_key",
		"profiles: {openai: {api_key_env: K, api_key: made-up}}": "keep one of them",
	}) {
		_, err := loadFiles(t, table{"settings.yaml": content}, nil)
		wantError(t, err, want)
	}
	_, err := loadFiles(t, table{"settings.yaml": "", "settings.json": "{}"}, nil)
	wantError(t, err, "keep one of them")
}

func TestLists(t *testing.T) {
	s := load(t, table{"settings.yaml": `allow:
  - Bash(git diff *)
deny: Bash(echo a, b), Write Edit(x)
agents:
  explore: {tools: "Read, Grep"}
  plan: {tools: []}
  other: {model: m}
mcp_servers:
  Docs: {command: serve, args: [--port, 0080], env: {Mixed_Case: 1.10}}
  off: {command: serve, disabled: yes}
`}, nil)
	equal(t, s.Allow, []Rule{{"Bash(git diff *)", s.File, 2, 5}})
	equal(t, s.Deny, []Rule{{"Bash(echo a, b)", s.File, 3, 7}, {"Write", s.File, 3, 7}, {"Edit(x)", s.File, 3, 7}})
	equal(t, s.BuiltinTools(), map[string][]string{"explore": {"Read", "Grep"}, "plan": {}})
	equal(t, s.Servers, []mcpclient.Server{{Name: "Docs", Type: "stdio", Command: "serve", Args: []string{"--port", "0080"}, Env: table{"Mixed_Case": "1.10"}}})
}

func TestProfilesVariablesAreKeys(t *testing.T) {
	s := load(t, table{"settings.yaml": `profiles:
  openai: {api_key_env: LAB_ONE, headers: {X-Auth: "Bearer ${LAB_TWO}"}}
  ollama: {api_key: "${LAB_THREE}"}
`}, nil)
	for _, name := range []string{"LAB_ONE", "LAB_TWO", "LAB_THREE", "LLAMA_API_KEY"} {
		if !s.Keys.Has(name) {
			t.Errorf("%s reaches child processes", name)
		}
	}
}
