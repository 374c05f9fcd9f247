package model

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestResolve(t *testing.T) {
	openAI := Endpoint{BaseURL: "https://api.openai.com/v1", APIKey: "o", Model: "gpt", Responses: true, KeyVariable: "OPENAI_API_KEY"}
	llama := Endpoint{BaseURL: "http://127.0.0.1:8080/v1", Model: "m", KeyVariable: "LLAMA_API_KEY"}
	custom := func(url, model string) Endpoint {
		return Endpoint{BaseURL: url, APIKey: "s", Model: model, KeyVariable: "SKILLRUN_API_KEY"}
	}
	for _, tt := range []struct {
		name, baseURL string
		want          Endpoint
	}{
		{"gpt", "", openAI},
		{"openai/gpt", "", openAI},
		{"ollama/qwen3:8b", "", Endpoint{BaseURL: "http://localhost:11434/v1", Model: "qwen3:8b"}},
		{"llamacpp/m", "", llama},
		{"llama.cpp/m", "", llama},
		{"openrouter/maker/m", "", Endpoint{BaseURL: "https://openrouter.ai/api/v1", APIKey: "r", Model: "maker/m", KeyVariable: "OPENROUTER_API_KEY"}},
		{"openai/gpt", "http://host/v1/", custom("http://host/v1", "openai/gpt")},
		{"m", "https://host/v1/chat/completions/?api-version=2", custom("https://host/v1?api-version=2", "m")},
	} {
		got, err := Resolve(tt.name, tt.baseURL, env("OPENAI_API_KEY=o", "OPENROUTER_API_KEY= r\n", "SKILLRUN_API_KEY=s"))
		if err != nil {
			t.Error(err)
		}
		equal(t, got, tt.want)
	}
}

func TestBaseURLGetsNoProvidersKey(t *testing.T) {
	e, err := Resolve("openai/gpt", "http://host/v1", env("OPENAI_API_KEY=o"))
	if err != nil || e.APIKey != "" {
		t.Errorf("key %q, error %v", e.APIKey, err)
	}
}

func TestResolveErrors(t *testing.T) {
	for _, tt := range []struct{ name, baseURL, want string }{
		{"", "", "pass --model PROFILE/NAME"},
		{"", "http://host", "pass --model NAME"},
		{"ollama", "", "write ollama/NAME"},
		{"ollama/", "", "write ollama/NAME"},
		{"olama/m", "", `did you mean "ollama"?`},
		{"zzzzzz/m", "", `"zzzzzz/m"; the profiles are anthropic, deepseek, gemini, llamacpp, ollama, openai, openrouter`},
		{"gemini/m", "", "set GEMINI_API_KEY"},
		{"qwen3:8b", "", "set OPENAI_API_KEY; a bare name means openai"},
		{"deepseek/m", "", "DEEPSEEK_API_KEY holds a line break"},
		{"m", "localhost:8080", "write it like http://"},
		{"m", "ftp://host", "write it like http://"},
		{"m", "http://user:secret@host:port", "write it like http://"},
	} {
		_, err := Resolve(tt.name, tt.baseURL, env("DEEPSEEK_API_KEY=secret\nmore"))
		wantError(t, err, tt.want)
		if strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("a credential shows in %q", err)
		}
	}
}

func TestOwnProfile(t *testing.T) {
	profiles := Builtin()
	profiles["work"] = Profile{BaseURL: "https://host/v1/", KeyVariable: "WORK_KEY"}
	e, err := profiles.Resolve("work/m", "", env("WORK_KEY=secret"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, e, Endpoint{BaseURL: "https://host/v1", APIKey: "secret", Model: "m", KeyVariable: "WORK_KEY"})
	equal(t, len(Builtin()), len(profiles)-1)

	if data, _ := json.Marshal(e); strings.Contains(fmt.Sprint(e, string(data)), "secret") {
		t.Errorf("the key shows in %v or %s", e, data)
	}
}
