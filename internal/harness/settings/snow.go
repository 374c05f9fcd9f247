package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/sys/jsonfile"
)

// snowProfile reads one of the user's Snow CLI profiles.
func snowProfile(home, name string) (p profile, found bool, err error) {
	if home == "" || strings.ContainsAny(name, "/\\:\x00") || len(name) > 200 {
		return profile{}, false, nil
	}
	dir := filepath.Join(home, ".snow")
	p.place = filepath.Join(dir, "profiles", name+".json")
	var file struct {
		Snowcfg struct {
			BaseURL, APIKey, RequestMethod, AdvancedModel string
			SystemPromptID, CustomHeadersSchemeID         *ids // nil follows what is active
		}
	}
	if found, err := jsonfile.Read(p.place, &file); !found {
		return profile{}, false, err
	}
	config := file.Snowcfg
	p.apiKey, p.model = config.APIKey, strings.TrimSpace(config.AdvancedModel)
	if p.baseURL, p.api, err = snowEndpoint(config.BaseURL, config.RequestMethod); err != nil {
		return profile{}, false, withPlace(p.place, err)
	}
	if p.systemPrompt, err = snowPrompt(dir, config.SystemPromptID); err != nil {
		return profile{}, false, err
	}
	p.headers, err = snowHeaders(dir, config.CustomHeadersSchemeID)
	return p, err == nil, err
}

// snowEndpoint finds an endpoint that we can speak to on the host to which Snow CLI would send the profile's key.
// Google serves an OpenAI-compatible one a folder below its own API.
func snowEndpoint(address, method string) (baseURL, api string, err error) {
	// A new profile starts with OpenAI's address, which Snow CLI takes for that of the method's own provider.
	builtin := builtinProfiles()
	if provider, ok := builtin[method]; ok && (address == "" || address == builtin["openai"].baseURL) {
		address = provider.baseURL
	}
	u, err := parseBaseURL(address)
	if err != nil {
		return "", "", err
	}
	for _, suffix := range []string{"/responses", "/messages", "/models"} {
		u.Path = strings.TrimSuffix(u.Path, suffix)
	}
	switch method {
	case "", "chat":
	case "responses":
		api = method
	case "anthropic":
		api, u.Path = method, cmp.Or(u.Path, "/v1")
	case "gemini":
		u.Path, _, _ = strings.Cut(u.Path, "/models/")
		if u.Hostname() == "generativelanguage.googleapis.com" {
			u.Path = "/v1beta/openai"
		} else { // a relay that speaks Gemini's API at /v1beta has OpenAI's at /v1
			u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/v1beta"), "/v1") + "/v1"
		}
	default:
		return "", "", fmt.Errorf("unknown requestMethod %q; choose from chat, responses, anthropic, gemini", method)
	}
	return u.String(), api, nil
}

func snowPrompt(dir string, chosen *ids) (string, error) {
	var file struct {
		Active  ids
		Prompts []struct{ ID, Content string }
	}
	if _, err := jsonfile.Read(filepath.Join(dir, "system-prompt.json"), &file); err != nil {
		return "", err
	}
	var parts []string
	for _, id := range *cmp.Or(chosen, &file.Active) {
		for _, prompt := range file.Prompts {
			if prompt.ID == id && prompt.Content != "" {
				parts = append(parts, prompt.Content)
			}
		}
	}
	return strings.Join(parts, "\n\n"), nil
}

func snowHeaders(dir string, chosen *ids) (map[string]string, error) {
	path := filepath.Join(dir, "custom-headers.json")
	var file struct {
		Active  ids
		Schemes []struct {
			ID      string
			Headers map[string]string
		}
	}
	if _, err := jsonfile.Read(path, &file); err != nil {
		return nil, err
	}
	if file.Active == nil && file.Schemes == nil && chosen == nil { // older versions wrote the headers alone
		var headers map[string]string
		_, err := jsonfile.Read(path, &headers)
		return headers, err
	}
	for _, scheme := range file.Schemes {
		if slices.Contains(*cmp.Or(chosen, &file.Active), scheme.ID) {
			return scheme.Headers, nil
		}
	}
	return nil, nil
}

// ids is a list of ids, or one by itself.
type ids []string

func (list *ids) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(list))
}
