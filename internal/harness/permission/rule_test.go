package permission

import (
	"strings"
	"testing"
)

func rules(t testing.TB, text string) []Rule {
	t.Helper()
	parsed, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "",
		"Read,Grep  Glob\n":               "Read, Grep, Glob",
		"Bash(git diff:*), Bash(ls -l *)": "Bash(git diff *), Bash(ls -l *)",
		"Bash(*) bash (ls)":               "Bash, Bash(ls)",
		"Bash(echo $(date), x) Edit(a b)": "Bash(echo $(date), x), Edit(a b)",
		"terminal-execute(make) Task(a)":  "Bash(make), Agent(a)",
		"filesystem":                      "Edit, Read, Write",
		"GitDiff Git":                     "Bash(git diff *), Bash(git *)",
		"mcp__db mcp__db__* mcp__db__ask": "mcp__db__*, mcp__db__*, mcp__db__ask",
		"hooks WebFetch(domain:Go.dev)":   "Hooks, WebFetch(domain:go.dev)",
	} {
		if got := formatRules(rules(t, text)); got != want {
			t.Errorf("Parse(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestParseKeepsWhatItUnderstands(t *testing.T) {
	for text, cure := range map[string]string{
		"Bsah":                     `did you mean "Bash"`,
		"Bash(git diff":            "unmatched parentheses",
		"Bash(ls))":                "unmatched parentheses",
		"Bash(ls)x":                "unmatched parentheses",
		"Bash()":                   "write Bash alone",
		"Bash(:*)":                 "names no command",
		"Edit(src/[)":              "close each [",
		"WebFetch(https://go.dev)": "WebFetch(domain:example.com)",
		"mcp__":                    "mcp__SERVER__*",
		"mcp__db(x)":               "the name alone",
		"Hooks(x)":                 "the name alone",
	} {
		got, err := Parse("Read, " + text)
		if formatRules(got) != "Read" || err == nil || !strings.Contains(err.Error(), cure) {
			t.Errorf("%s: got %v and %v, want Read and an error with %q", text, got, err, cure)
		}
	}
}
