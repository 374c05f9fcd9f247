package settings

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

var (
	sample = table{"settings.yaml": `
profiles:
  work:
    base_url: https://work.test/v1/
    api_key_env: WORK_KEY
    api: responses
    headers: {X-Team: "${TEAM:-core}"}
    system_prompt: Be brief.
    model: big
  openai: {base_url: "https://proxy.test/v1"}
  gated: {base_url: "https://gated.test", headers: {X-Pass: "${GATE_PASS}"}}
aliases:
  sonnet: ollama/medium
  opus: work
  typo: olama/m
  chain: sonnet
agents:
  agent_explore: {model: sonnet}
  plan: {profile: work, model: small}
  lost: {profile: nowhere}
prices:
  big: {input: 2, output: 8}
  work/small: {input: 1, cached: 0, output: $4}
`}
	keys = table{"WORK_KEY": "made-up", "OPENAI_API_KEY": "made-up-2", "GEMINI_API_KEY": "made-up-3"}
)

func TestRun(t *testing.T) {
	s := load(t, sample, keys)
	c, err := s.Run("opus", "", "")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, c, Choice{
		Endpoint: model.Endpoint{
			BaseURL: "https://work.test/v1", APIKey: "made-up", Model: "big", API: "responses", KeyVariable: "WORK_KEY", Headers: table{"X-Team": "core"},
			Caching: model.CachingOpenAI,
		},
		Name: "work/big", SystemPrompt: "Be brief.", Price: Price{2, 2, 2.5, 8, true},
	})
	for _, tt := range []struct{ name, baseURL, want string }{
		{"work/small", "", `small at https://work.test/v1 "made-up" {1 0 1.25 4 true}`},
		{"Sonnet", "", `medium at http://127.0.0.1:11434 "" {0 0 0 0 false}`},
		{"llama.cpp/a/b", "", `a/b at http://127.0.0.1:8080/v1 "" {0 0 0 0 false}`},
		{"gpt", "", `gpt at https://proxy.test/v1 "made-up-2" {0 0 0 0 false}`},
		{"openai/gpt", "http://own.test", `openai/gpt at http://own.test "" {0 0 0 0 false}`},
		{"big", "http://own.test", `big at http://own.test "" {2 2 2.5 8 true}`},
	} {
		c, err := s.Run(tt.name, tt.baseURL, "")
		if err != nil {
			t.Error(err)
		}
		equal(t, fmt.Sprintf("%v %q %v", c.Endpoint, c.Endpoint.APIKey, c.Price), tt.want)
	}
}

func TestRunErrors(t *testing.T) {
	s := load(t, sample, nil)
	for name, want := range (table{
		"":        ErrNoModel.Error(),
		"work":    "set WORK_KEY",
		"gated/m": "set GATE_PASS",
		"ollama":  "write ollama/NAME",
		"qwen":    "a bare name means openai",
		"typo":    `settings.yaml:15: unknown profile "olama" in the model "olama/m"; did you mean "ollama"?`,
		"chain":   "an alias cannot stand for the alias sonnet",
	}) {
		_, err := s.Run(name, "", "")
		wantError(t, err, want)
	}
}

func TestFor(t *testing.T) {
	s, run := load(t, sample, keys), Choice{Name: "ollama/run"}
	for _, tt := range []struct{ ids, model, profile, want, warning string }{
		{ids: "explore agent_explore", model: "opus", profile: "work", want: "ollama/medium"},
		{ids: "Plan", want: "work/small"},
		{profile: "work", model: "sonnet", want: "work/big"},
		{model: "sonnet", want: "ollama/medium"},
		{model: "haiku", want: run.Name, warning: "stands in"},
		{model: "ollama/run", want: run.Name},
		{ids: "lost", want: run.Name, warning: `no profile "nowhere"`},

		// What a stranger's file might hold.
		{model: "gpt", want: run.Name, warning: "stands in"},
		{model: "work", want: run.Name, warning: "stands in"},
		{model: "gemini/m", want: run.Name, warning: "add it to the aliases"},
		{model: "m", profile: "gemini", want: run.Name, warning: "has no model"},
		{model: "m", profile: "openai", want: run.Name, warning: "has no model"},
		{profile: "gemini/m", want: run.Name, warning: "no profile"},
	} {
		c, warning, err := s.For(run, strings.Fields(tt.ids), tt.model, tt.profile)
		if err != nil || c.Name != tt.want || (warning == "") != (tt.warning == "") || !strings.Contains(warning, tt.warning) {
			t.Errorf("%+v gives %q, %q, %v", tt, c.Name, warning, err)
		}
	}
	if _, _, err := s.For(Choice{}, nil, "haiku", ""); !errors.Is(err, ErrNoModel) {
		t.Errorf("without a model for the run: %v", err)
	}
}

func TestSnowProfiles(t *testing.T) {
	config := func(more string) string {
		return `{"snowcfg": {"baseUrl": "https://snow.test/v1", "apiKey": "k", "advancedModel": "m"` + more + `}}`
	}
	files := table{
		".snow/profiles/deepseek.json": config(""),
		".snow/profiles/own.json":      config(`, "systemPromptId": ["b", "gone", "a"], "customHeadersSchemeId": "y"`),
		".snow/profiles/none.json":     config(`, "systemPromptId": "", "customHeadersSchemeId": ""`),
		".snow/profiles/broken.json":   "{\n,",
		"outside.json":                 config(""),
		".snow/system-prompt.json":     `{"active": "a", "prompts": [{"id": "a", "content": "A"}, {"id": "b", "content": "B"}]}`,
		".snow/custom-headers.json":    `{"active": "x", "schemes": [{"id": "x", "headers": {"H": "x"}}, {"id": "y", "headers": {"H": "y"}}]}`,
	}
	describe := func(s *Settings, name string) string {
		c, _, err := s.For(Choice{Name: "run"}, nil, "", name)
		return fmt.Sprintf("%s %q %q %v %v", c.Name, c.Endpoint.APIKey, c.SystemPrompt, c.Endpoint.Headers, err)
	}
	s := load(t, files, nil)
	equal(t, describe(s, "deepseek"), `deepseek/m "k" "A" map[H:x] <nil>`)
	equal(t, describe(s, "own"), `own/m "k" "B\n\nA" map[H:y] <nil>`)
	equal(t, describe(s, "none"), `none/m "k" "" map[] <nil>`)
	equal(t, describe(s, "../../outside"), `run "" "" map[] <nil>`)
	_, err := s.Run("broken", "", "")
	wantError(t, err, "broken.json:2:")

	files[".snow/custom-headers.json"] = `{"H": "old"}`
	equal(t, describe(load(t, files, nil), "deepseek"), `deepseek/m "k" "A" map[H:old] <nil>`)
}

func TestSnowEndpoint(t *testing.T) {
	for _, tt := range []struct{ address, method, want string }{
		{"https://h.test/v1/chat/completions", "chat", "https://h.test/v1"},
		{"https://h.test/v1/responses", "responses", "https://h.test/v1"},
		{"https://h.test/v1/messages", "anthropic", "https://h.test/v1"},
		{"https://h.test/v1beta/models/m:streamGenerateContent", "gemini", "https://h.test/v1"},
		{"https://api.openai.com/v1", "anthropic", "https://api.anthropic.com/v1"},
		{"", "gemini", "https://generativelanguage.googleapis.com/v1beta/openai"},
	} {
		got, api, err := snowEndpoint(tt.address, tt.method)
		if got != tt.want || (api == tt.method) != (tt.method == "responses" || tt.method == "anthropic") || err != nil {
			t.Errorf("%+v gives %s, %v, %v", tt, got, api, err)
		}
	}
	_, _, err := snowEndpoint("https://h.test", "other")
	wantError(t, err, "unknown requestMethod")
}
