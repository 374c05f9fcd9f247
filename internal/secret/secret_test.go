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
