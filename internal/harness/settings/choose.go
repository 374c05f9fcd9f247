package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/client"
	"skillrun/internal/sys/secret"
	"skillrun/internal/text/suggest"
)

// ErrNoModel says that no model is named anywhere. None is ever chosen implicitly.
var ErrNoModel = errors.New("no model is named")

// A Choice is a model and what goes with it.
type Choice struct {
	Endpoint     model.Endpoint
	Name         string // PROFILE/NAME, or the name as typed beside a base URL; [Settings.Run] accepts it
	SystemPrompt string // the profile's, which goes before the agent's
	Effort       string // the profile's, for a prompt that names none
	Price        Price
}

// Run returns the run's model, from the values of --model, --base-url and --api, or else from the settings. A name is
// an alias, PROFILE/NAME, a profile that has a model, or a model of the openai profile. With a base URL it is
// sent as it is, and with no key but SKILLRUN_API_KEY, whatever the API.
func (s *Settings) Run(name, baseURL, api string) (Choice, error) {
	named := modelName{text: strings.TrimSpace(name)}
	if named.text == "" {
		named = s.model
	}
	switch {
	case named.text == "":
		return Choice{}, ErrNoModel
	case baseURL == "" && api != "":
		return Choice{}, fmt.Errorf("--api, or SKILLRUN_API, says what --base-url speaks, and there is none; remove it, or set `api` in the model's profile in %s", s.fileName())
	case baseURL == "":
		return s.choose(named)
	}
	if api = fold(api); api != "" && !slices.Contains(client.APIs(), api) {
		return Choice{}, fmt.Errorf("--api, or SKILLRUN_API, takes one of %s", strings.Join(client.APIs(), ", "))
	}
	direct := profile{baseURL: baseURL, api: api, keyVariable: "SKILLRUN_API_KEY", keyOptional: true}
	endpoint, err := direct.endpoint(named.text, s.getenv)
	if err != nil {
		return Choice{}, err
	}
	return Choice{Endpoint: endpoint, Name: named.text, Price: s.prices[fold(named.text)].at(endpoint)}, nil
}

// For returns the model of one prompt. The first of these decides: the settings' entry for one of the agent's
// ids, the profile that its definition names, the alias for the model that a skill or agent file names, and
// the run's model. If only that remains and run is the zero Choice, the error is [ErrNoModel].
//
// The files may be untrusted. So the model that they name can only be one of the user's aliases, and
// the profile only one to which the user has given a model.
func (s *Settings) For(run Choice, agentIDs []string, name, profile string) (c Choice, warning string, err error) {
	entry := s.agentEntry(agentIDs)
	alias, aliased := s.aliases[fold(name)]
	switch {
	case entry.profile != "":
		if p := s.profiles[foldProfile(entry.profile)]; p.isProgram() {
			entry.model = p.modelFor(entry.model)
		}
		c, warning, err = s.chooseFromProfile(entry.profile, entry.model)
		err = withPlace(entry.place, err)
	case entry.model != "":
		c, err = s.choose(modelName{entry.model, entry.place})
	case profile != "":
		c, warning, err = s.chooseFromProfile(profile, "")
	case aliased && run.Name != "" && run.Name == run.Endpoint.Model && s.isBare(alias.text): // beside a base URL it is one of that server's
		c = Choice{Endpoint: run.Endpoint, Name: alias.text}
		c.Endpoint.Model = alias.text
		c.Price = s.prices[fold(alias.text)].at(c.Endpoint)
	case aliased:
		c, err = s.choose(modelName{text: name})
	case strings.Contains(name, "/") && fold(name) != fold(run.Name):
		warning = fmt.Sprintf("a skill or agent file cannot choose a provider, so the run's model stands in for %q; to use it, add it to the aliases in %s", name, s.fileName())
	case name != "" && fold(name) != "inherit" && !strings.Contains(fold(run.Name), fold(name)):
		warning = fmt.Sprintf("the run's model stands in for %q; to use another, add that name to the aliases in %s", name, s.fileName())
	}
	switch {
	case err != nil || c.Name != "":
		return c, warning, err
	case run.Name == "":
		return Choice{}, warning, ErrNoModel
	}
	return run, warning, nil
}

// isBare reports whether a model's name says nothing of its provider.
func (s *Settings) isBare(name string) bool {
	_, isProfile, err := s.profile(name, true)
	return !strings.Contains(name, "/") && !isProfile && err == nil
}

func (s *Settings) fileName() string { return cmp.Or(s.File, "your settings") }

// agentEntry returns the settings of the first of the ids that name a model or a profile.
func (s *Settings) agentEntry(ids []string) agentEntry {
	for _, id := range ids {
		if a := s.agents[fold(id)]; a.model != "" || a.profile != "" {
			return a
		}
	}
	return agentEntry{}
}

// chooseFromProfile gives a warning in place of a choice if there is no such profile, or no model to ask it for.
func (s *Settings) chooseFromProfile(profileName, name string) (Choice, string, error) {
	p, found, err := s.profile(profileName, name == "")
	switch {
	case err != nil:
		return Choice{}, "", err
	case !found:
		return Choice{}, fmt.Sprintf("there is no profile %q, so the run's model stands in; add it to the profiles in %s", profileName, s.fileName()), nil
	case name == "" && p.model == "":
		return Choice{}, fmt.Sprintf("the profile %q has no model, so the run's model stands in; give it one in %s", profileName, s.fileName()), nil
	}
	c, err := s.newChoice(profileName, p, cmp.Or(name, p.model))
	return c, "", err
}

// profile looks in the settings, then among the built-in profiles, then among Snow CLI's. When the profile is
// to supply the model, a built-in one that cannot gives way to Snow CLI's of the same name.
func (s *Settings) profile(name string, needsModel bool) (profile, bool, error) {
	p, known := s.profiles[foldProfile(name)]
	if known && (p.place != "" || !needsModel) {
		return p, true, nil
	}
	if snow, found, err := snowProfile(s.home, name); found || err != nil {
		return snow, found, err
	}
	return p, known, nil
}

// choose follows an alias, if the name is one. Its error names the line of the settings that is at fault.
func (s *Settings) choose(name modelName) (Choice, error) {
	if alias, ok := s.aliases[fold(name.text)]; ok {
		if next, ok := s.aliases[fold(alias.text)]; ok && fold(next.text) != fold(alias.text) {
			return Choice{}, fmt.Errorf("%s: an alias cannot stand for the alias %s; write PROFILE/NAME", alias.place, alias.text)
		}
		name = alias
	}
	c, err := s.resolve(name.text)
	return c, withPlace(name.place, err)
}

// resolve reads PROFILE/NAME, a profile that has a model, or a model of the openai profile.
func (s *Settings) resolve(text string) (Choice, error) {
	profileName, name, qualified := strings.Cut(text, "/")
	p, found, err := s.profile(profileName, name == "")
	switch {
	case err != nil:
		return Choice{}, err
	case found && p.modelFor(name) == "":
		return Choice{}, fmt.Errorf("%q names a profile but no model: write %s/NAME", text, profileName)
	case found:
		return s.newChoice(profileName, p, p.modelFor(name))
	}
	profiles := slices.Sorted(maps.Keys(s.profiles))
	choices := "the profiles are " + strings.Join(profiles, ", ") + ", and --base-url reaches any other server"
	if qualified {
		if nearest := suggest.Nearest(profileName, profiles); nearest != "" {
			choices = fmt.Sprintf("did you mean %q? If not, %s", nearest, choices)
		}
		return Choice{}, fmt.Errorf("unknown profile %q in the model %q; %s", profileName, text, choices)
	}
	if fold(text) == "claude" && s.profiles["openai"].place == "" {
		return Choice{}, fmt.Errorf("%q is no model: write claude-code for the coding agent, or anthropic/NAME for the API", text)
	}
	c, err := s.newChoice("openai", s.profiles["openai"], text)
	if err != nil {
		return Choice{}, fmt.Errorf("%w; a bare name means openai, so for another provider write PROFILE/%s; %s", err, text, choices)
	}
	return c, nil
}

// newChoice fills in the variables of a profile, for one of its models.
func (s *Settings) newChoice(profileName string, p profile, name string) (Choice, error) {
	var missing string
	if p.apiKey, missing = secret.Expand(p.apiKey, s.getenv); missing != "" {
		return Choice{}, fmt.Errorf("the profile %s needs a key: set %s", profileName, missing)
	}
	endpoint, err := p.endpoint(name, s.getenv)
	if err == nil && p.api == "claude-code" {
		name, err = s.claudeCodeModel(name)
		endpoint.Model = name
	}
	if err != nil {
		return Choice{}, err
	}
	endpoint.Headers = maps.Clone(p.headers)
	for _, header := range slices.Sorted(maps.Keys(p.headers)) {
		text, missing := secret.Expand(p.headers[header], s.getenv)
		text = strings.TrimSpace(text)
		switch {
		case missing != "":
			return Choice{}, fmt.Errorf("the profile %s needs a value for its header %s: set %s", profileName, header, missing)
		case strings.ContainsFunc(text, unicode.IsControl):
			return Choice{}, fmt.Errorf("the header %s of the profile %s holds a line break or another control character: remove it", header, profileName)
		}
		endpoint.Headers[header] = text
	}
	full := profileName + "/" + name
	return Choice{Endpoint: endpoint, Name: full, SystemPrompt: p.systemPrompt, Effort: p.effort, Price: cmp.Or(s.prices[fold(full)], s.prices[fold(name)]).at(endpoint)}, nil
}

// withPlace puts a place in the settings, if there is one, before an error.
func withPlace(place string, err error) error {
	if err == nil || place == "" {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
