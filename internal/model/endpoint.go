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

	"skillrun/internal/suggest"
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
func (e Endpoint) String() string { return e.Model + " at " + public(e.BaseURL) }

// public returns an address without the parts that may hold credentials.
func public(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an invalid URL"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// A Profile says how to reach a provider.
type Profile struct {
	BaseURL     string
	APIKey      string // the key itself, if no variable holds it
	KeyVariable string // the environment variable that holds the key, if there is one
	KeyOptional bool
	Responses   bool
}

// Profiles maps the PROFILE of PROFILE/NAME to its provider.
type Profiles map[string]Profile

// Builtin returns the profiles that need no settings, in a table that the caller may extend.
func Builtin() Profiles {
	return Profiles{
		"anthropic":  {BaseURL: "https://api.anthropic.com/v1", KeyVariable: "ANTHROPIC_API_KEY"},
		"deepseek":   {BaseURL: "https://api.deepseek.com", KeyVariable: "DEEPSEEK_API_KEY"},
		"gemini":     {BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyVariable: "GEMINI_API_KEY"},
		"llamacpp":   {BaseURL: "http://127.0.0.1:8080/v1", KeyVariable: "LLAMA_API_KEY", KeyOptional: true},
		"ollama":     {BaseURL: "http://localhost:11434/v1"},
		"openai":     {BaseURL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY", Responses: true},
		"openrouter": {BaseURL: "https://openrouter.ai/api/v1", KeyVariable: "OPENROUTER_API_KEY"},
	}
}

// Resolve is [Profiles.Resolve] on the built-in profiles.
func Resolve(name, baseURL string, getenv func(string) string) (Endpoint, error) {
	return Builtin().Resolve(name, baseURL, getenv)
}

// Resolve turns the values of --model and --base-url into an endpoint. It takes
// only the key from getenv.
//
// A name is PROFILE/NAME, or a bare name for the openai profile. With a base URL
// no profile is involved: the name goes as typed, with SKILLRUN_API_KEY if set.
func (p Profiles) Resolve(name, baseURL string, getenv func(string) string) (Endpoint, error) {
	if strings.TrimSpace(name) == "" {
		if baseURL != "" {
			return Endpoint{}, errors.New("no model is named: pass --model NAME or set SKILLRUN_MODEL, with the name that the server at the base URL knows")
		}
		return Endpoint{}, fmt.Errorf("no model is named: pass --model PROFILE/NAME, such as ollama/qwen3:8b, or set SKILLRUN_MODEL; %s", p.choices())
	}
	if baseURL != "" {
		return Profile{BaseURL: baseURL, KeyVariable: "SKILLRUN_API_KEY", KeyOptional: true}.Endpoint(name, getenv)
	}

	provider, model, qualified := strings.Cut(name, "/")
	if provider == "llama.cpp" {
		provider = "llamacpp"
	}
	profile, known := p[provider]
	switch {
	case known && model == "":
		return Endpoint{}, fmt.Errorf("%q names a profile but no model: write %s/NAME", name, provider)
	case known:
		return profile.Endpoint(model, getenv)
	case qualified:
		problem := fmt.Sprintf("unknown profile %q in the model %q", provider, name)
		if nearest := suggest.Nearest(provider, slices.Collect(maps.Keys(p))); nearest != "" {
			problem += fmt.Sprintf(" (did you mean %q?)", nearest)
		}
		return Endpoint{}, fmt.Errorf("%s; %s", problem, p.choices())
	}
	endpoint, err := p["openai"].Endpoint(name, getenv)
	if err != nil {
		return Endpoint{}, fmt.Errorf("%w; a bare name means openai, so for another provider write PROFILE/%s; %s", err, name, p.choices())
	}
	return endpoint, nil
}

func (p Profiles) choices() string {
	return "the profiles are " + strings.Join(slices.Sorted(maps.Keys(p)), ", ") + ", and --base-url reaches any other server"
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
	secrets := slices.AppendSeq([]string{e.APIKey}, maps.Values(e.Headers))
	if u, err := url.Parse(e.BaseURL); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, cmp.Or(password, u.User.Username()))
		for _, values := range u.Query() {
			secrets = append(secrets, values...)
		}
	}
	for _, secret := range secrets {
		// A shorter one is a placeholder, and hiding it would garble ordinary words.
		if secret = strings.TrimPrefix(secret, "Bearer "); len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}
