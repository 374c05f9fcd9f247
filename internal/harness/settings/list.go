package settings

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/sys/secret"
)

// A Listing describes a name that leads to a model. It holds no credentials.
type Listing struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"`            // "profile" or "alias"
	Model       string `json:"model,omitempty"` // what an alias stands for, or a profile's own model
	BaseURL     string `json:"base_url,omitempty"`
	API         string `json:"api,omitempty"`
	Command     string `json:"command,omitempty"` // the file of a coding agent
	KeyVariable string `json:"key_variable,omitempty"`
	HasKey      bool   `json:"has_key"`
	Usable      bool   `json:"usable"`            // nothing that a request needs is missing; no server was asked
	Problem     string `json:"problem,omitempty"` // why it is not usable
}

// List returns the profiles, Snow CLI's included, and then the aliases, each sorted by name.
func (s *Settings) List() []Listing {
	var all []Listing
	for _, name := range s.profileNames() {
		l := Listing{Name: name, Kind: "profile"}
		p, _, err := s.profile(name, false)
		var c Choice
		if err == nil {
			l.Model, l.BaseURL, l.API, l.KeyVariable = p.modelFor(""), secret.PublicURL(p.baseURL), cmp.Or(p.api, "chat"), p.keyVariable
			c, err = s.newChoice(name, p, cmp.Or(p.model, "a model"))
		}
		all = append(all, l.with(c, err))
	}
	for _, name := range slices.Sorted(maps.Keys(s.aliases)) {
		l := Listing{Name: name, Kind: "alias", Model: s.aliases[name].text}
		all = append(all, l.with(s.choose(modelName{text: name})))
	}
	return all
}

// with adds the outcome of choosing the listing's model.
func (l Listing) with(c Choice, err error) Listing {
	if err != nil {
		l.Problem = err.Error()
		return l
	}
	e := c.Endpoint
	l.Usable, l.HasKey, l.Command = true, e.APIKey != "", e.Command
	l.BaseURL, l.API, l.KeyVariable = secret.PublicURL(e.BaseURL), cmp.Or(e.API, "chat"), e.KeyVariable
	return l
}

func (s *Settings) profileNames() []string {
	names := slices.Collect(maps.Keys(s.profiles))
	if s.home != "" {
		files, _ := os.ReadDir(filepath.Join(s.home, ".snow", "profiles")) // most people have no such folder
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), ".json"); ok && !slices.Contains(names, foldProfile(name)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
