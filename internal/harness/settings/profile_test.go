package settings

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

func TestEndpoint(t *testing.T) {
	builtin := builtinProfiles()
	for _, tt := range []struct {
		profile profile
		want    model.Endpoint
	}{
		{builtin["openai"], model.Endpoint{BaseURL: "https://api.openai.com/v1", APIKey: "secret", Model: "m", API: "responses", KeyVariable: "OPENAI_API_KEY", Caching: model.CachingOpenAI}},
		{builtin["ollama"], model.Endpoint{BaseURL: "http://127.0.0.1:11434", Model: "m", API: "ollama"}},
		{builtin["llamacpp"], model.Endpoint{BaseURL: "http://127.0.0.1:8080/v1", Model: "m", KeyVariable: "LLAMA_API_KEY", Caching: model.CachingLlamaCpp}},
		{profile{baseURL: "http://host/v1/", apiKey: "secret"}, model.Endpoint{BaseURL: "http://host/v1", APIKey: "secret", Model: "m"}},
		{profile{baseURL: "http://host/v1/responses", api: "responses"}, model.Endpoint{BaseURL: "http://host/v1", Model: "m", API: "responses", Caching: model.CachingOpenAI}},
		{profile{baseURL: "https://host/v1/chat/completions/?api-version=2"}, model.Endpoint{BaseURL: "https://host/v1?api-version=2", Model: "m"}},
	} {
		got, err := tt.profile.endpoint("m", func(name string) string { return table{"OPENAI_API_KEY": " secret\n"}[name] })
		if err != nil {
			t.Error(err)
		}
		equal(t, got, tt.want)
		if data, _ := json.Marshal(got); strings.Contains(fmt.Sprint(got, string(data)), "secret") {
			t.Errorf("the key shows in %v or %s", got, data)
		}
	}
}

func TestEndpointErrors(t *testing.T) {
	for _, tt := range []struct {
		profile profile
		want    string
	}{
		{builtinProfiles()["gemini"], "set GEMINI_API_KEY"},
		{builtinProfiles()["deepseek"], "DEEPSEEK_API_KEY holds a line break"},
		{profile{baseURL: "localhost:8080"}, "write it like http://"},
		{profile{baseURL: "ftp://host"}, "write it like http://"},
		{profile{baseURL: "http://user:secret@host:port"}, "write it like http://"},
	} {
		_, err := tt.profile.endpoint("m", func(name string) string { return table{"DEEPSEEK_API_KEY": "secret\nmore"}[name] })
		if !strings.Contains(fmt.Sprint(err), tt.want) || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("error = %v, want one with %q and no credential", err, tt.want)
		}
	}
}
