package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/sys/secret"
)

// An Endpoint is one model on one server.
type Endpoint struct {
	BaseURL     string // may hold credentials: show [Endpoint.String] instead
	APIKey      string `json:"-"`
	Model       string
	Responses   bool              // use the Responses API, not Chat Completions
	Headers     map[string]string `json:"-"`
	KeyVariable string            // named in the cure for a wrong key
}

// String names the model and its server, without credentials.
func (e Endpoint) String() string { return e.Model + " at " + secret.PublicURL(e.BaseURL) }

// A Profile says how to reach a provider.
type Profile struct {
	BaseURL     string
	APIKey      string // the key itself, if no variable holds it
	KeyVariable string // the environment variable that holds the key, if there is one
	KeyOptional bool
	Responses   bool
}

// Builtin returns the profiles that need no settings, by the PROFILE of PROFILE/NAME.
func Builtin() map[string]Profile {
	return map[string]Profile{
		"anthropic":  {BaseURL: "https://api.anthropic.com/v1", KeyVariable: "ANTHROPIC_API_KEY"},
		"deepseek":   {BaseURL: "https://api.deepseek.com", KeyVariable: "DEEPSEEK_API_KEY"},
		"gemini":     {BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyVariable: "GEMINI_API_KEY"},
		"llamacpp":   {BaseURL: "http://127.0.0.1:8080/v1", KeyVariable: "LLAMA_API_KEY", KeyOptional: true},
		"ollama":     {BaseURL: "http://localhost:11434/v1"},
		"openai":     {BaseURL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY", Responses: true},
		"openrouter": {BaseURL: "https://openrouter.ai/api/v1", KeyVariable: "OPENROUTER_API_KEY"},
	}
}

// Endpoint returns one of the provider's models. It takes only the key from getenv.
func (p Profile) Endpoint(model string, getenv func(string) string) (Endpoint, error) {
	base, err := ParseBaseURL(p.BaseURL)
	if err != nil {
		return Endpoint{}, err
	}
	e := Endpoint{BaseURL: base.String(), Model: model, Responses: p.Responses, KeyVariable: p.KeyVariable}
	key := p.APIKey
	if p.KeyVariable != "" {
		key = getenv(p.KeyVariable)
	}
	e.APIKey = strings.TrimSpace(key)
	switch {
	case e.APIKey == "" && p.KeyVariable != "" && !p.KeyOptional:
		return Endpoint{}, fmt.Errorf("%s needs a key: set %s", e, p.KeyVariable)
	case strings.ContainsFunc(e.APIKey, unicode.IsControl):
		return Endpoint{}, fmt.Errorf("%s holds a line break or another control character: set it to the key alone", cmp.Or(p.KeyVariable, "the key"))
	}
	return e, nil
}

// ParseBaseURL reads a server's address. It never quotes a bad one, since nobody can tell which part is a password.
func ParseBaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the base URL is not an http:// or https:// address: write it like http://localhost:8080/v1")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	u.Fragment = ""
	return u, nil
}

// redact removes the endpoint's credentials from text that a server wrote.
func (e Endpoint) redact(text string) string {
	keys := append(slices.Collect(maps.Values(e.Headers)), e.APIKey)
	for _, key := range append(keys, secret.InURL(e.BaseURL)...) {
		// A shorter one is a placeholder, and hiding it would garble ordinary words.
		if key = strings.TrimPrefix(key, "Bearer "); len(key) >= 4 {
			text = strings.ReplaceAll(text, key, secret.Hidden)
		}
	}
	return text
}
