package secret

import (
	"slices"
	"testing"
)

func TestEnviron(t *testing.T) {
	for name, passes := range map[string]bool{
		"SKILLRUN_API_KEY":             false,
		"OPENAI_API_KEY":               false,
		"AZURE_OPENAI_API_KEY":         false,
		"ANTHROPIC_AUTH_TOKEN":         false,
		"HF_TOKEN":                     false,
		"GITHUB_TOKEN":                 false,
		"GH_ENTERPRISE_TOKEN":          false,
		"GITHUB_PERSONAL_ACCESS_TOKEN": false,
		"gitlab_token":                 false,
		"CI_JOB_TOKEN":                 false,
		"TEMPORAL_API_KEY":             false,
		"SKILLRUN_MODEL":               true,
		"GITHUB_REPOSITORY":            true,
		"GH_PATH":                      true,
		"WEATHER_API_KEY":              true,
		"NPM_TOKEN":                    true,
	} {
		t.Setenv(name, "made-up")
		env, _ := Filter{}.Environ()
		if got := slices.Contains(env, name+"=made-up"); got != passes {
			t.Errorf("%s passes = %v, want %v", name, got, passes)
		}
	}
}

func TestKeys(t *testing.T) {
	t.Setenv("LAB_ONE", "made-up-1")
	keys := Keys{"lab_one", "PATH"}
	for _, f := range []Filter{{Keys: keys}, {Keys: keys, Credentials: true}} {
		if env, _ := f.Environ(); slices.Contains(env, "LAB_ONE=made-up-1") {
			t.Errorf("%+v passes a key", f)
		}
	}
	if got := keys.Scrubber()("made-up-1"); got != "$LAB_ONE" {
		t.Errorf("the key is scrubbed to %q", got)
	}
	if keys.Has("PATH") {
		t.Error("an ordinary variable counts as a key")
	}
}

func TestExpand(t *testing.T) {
	env := map[string]string{"A": "1", "NESTED": "${A}"}
	for text, want := range map[string][2]string{
		"x${A}y${env:A}":   {"x1y1", ""},
		"${A:-2} ${B:-2}":  {"1 2", ""},
		"${B:-}":           {"", ""},
		"${B}${A}${C}":     {"1", "B"},
		"${NESTED}":        {"${A}", ""},
		"$A ${} ${1} ${A ": {"$A ${} ${1} ${A ", ""},
	} {
		if got, missing := Expand(text, func(name string) string { return env[name] }); [2]string{got, missing} != want {
			t.Errorf("Expand(%q) = %q, %q, want %q", text, got, missing, want)
		}
	}
}
