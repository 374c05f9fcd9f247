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

func TestEndpoint(t *testing.T) {
	builtin := Builtin()
	for _, tt := range []struct {
		profile Profile
		want    Endpoint
	}{
		{builtin["openai"], Endpoint{BaseURL: "https://api.openai.com/v1", APIKey: "secret", Model: "m", Responses: true, KeyVariable: "OPENAI_API_KEY"}},
		{builtin["ollama"], Endpoint{BaseURL: "http://localhost:11434/v1", Model: "m"}},
		{builtin["llamacpp"], Endpoint{BaseURL: "http://127.0.0.1:8080/v1", Model: "m", KeyVariable: "LLAMA_API_KEY"}},
		{Profile{BaseURL: "http://host/v1/", APIKey: "secret"}, Endpoint{BaseURL: "http://host/v1", APIKey: "secret", Model: "m"}},
		{Profile{BaseURL: "https://host/v1/chat/completions/?api-version=2"}, Endpoint{BaseURL: "https://host/v1?api-version=2", Model: "m"}},
	} {
		got, err := tt.profile.Endpoint("m", env("OPENAI_API_KEY= secret\n"))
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
	for profile, want := range map[Profile]string{
		Builtin()["gemini"]:                       "set GEMINI_API_KEY",
		Builtin()["deepseek"]:                     "DEEPSEEK_API_KEY holds a line break",
		{BaseURL: "localhost:8080"}:               "write it like http://",
		{BaseURL: "ftp://host"}:                   "write it like http://",
		{BaseURL: "http://user:secret@host:port"}: "write it like http://",
	} {
		_, err := profile.Endpoint("m", env("DEEPSEEK_API_KEY=secret\nmore"))
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("a credential shows in %q", err)
		}
	}
}
