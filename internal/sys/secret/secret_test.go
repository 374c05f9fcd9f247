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
		"SKILLRUN_MODEL":               true,
		"GITHUB_REPOSITORY":            true,
		"GH_PATH":                      true,
		"WEATHER_API_KEY":              true,
		"NPM_TOKEN":                    true,
	} {
		t.Setenv(name, "made-up")
		if got := slices.Contains(Environ(), name+"=made-up"); got != passes {
			t.Errorf("%s passes = %v, want %v", name, got, passes)
		}
	}
}

func TestHide(t *testing.T) {
	t.Setenv("TEAM_PASSPHRASE", "made-up")
	Hide("team_passphrase", "PATH", "")
	if slices.Contains(Environ(), "TEAM_PASSPHRASE=made-up") {
		t.Error("a hidden variable passes")
	}
	if IsKey("PATH") || IsKey("") {
		t.Error("an ordinary variable is hidden")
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
