// Package settings reads the user's settings, never a project's, and chooses the model for each prompt.
//
// Endpoints and keys come from flags, the environment, these settings and the user's Snow CLI profiles. A
// name in a skill or agent file only picks among the models that the user has named there in full.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillrun/internal/harness/mcpclient"
	"skillrun/internal/sys/secret"
)

// Settings do not change once loaded, and are safe for concurrent use.
type Settings struct {
	File        string // the one that was read, or else the one to create
	Allow, Deny []Rule
	PassEnv     []string    // the names of the credentials that commands get
	Keys        secret.Keys // the variables that profiles take keys from, for whatever starts a child process
	Servers     []mcpclient.Server
	ToolLists   []ToolList

	model    modelName
	profiles map[string]profile // the keys of these four maps are folded names
	aliases  map[string]modelName
	agents   map[string]agentEntry
	prices   map[string]listedPrice

	home   string
	getenv func(string) string
}

// A Rule is a permission rule as it was written.
type Rule struct {
	Text, File   string
	Line, Column int
}

// A ToolList is the tools that the user gives to an agent, which should be a built-in one.
type ToolList struct {
	Agent string // as it was written
	Line  int
	Tools []Rule
}

// A modelName is what --model takes, with its FILE:LINE if the settings hold it.
type modelName struct{ text, place string }

type agentEntry struct {
	model, profile string
	place          string
}

// Load reads settings.yaml, settings.yml or settings.json in configDir. It is no error if there is none.
func Load(configDir, home string, getenv func(string) string) (*Settings, error) {
	s := &Settings{
		profiles: builtinProfiles(), aliases: map[string]modelName{}, agents: map[string]agentEntry{}, prices: map[string]listedPrice{},
		home: home, getenv: getenv,
	}
	if configDir == "" {
		return s, nil
	}
	var content []byte
	for _, name := range []string{"settings.yaml", "settings.yml", "settings.json"} {
		file := filepath.Join(configDir, name)
		data, err := os.ReadFile(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, fmt.Errorf("cannot read the settings: %w", err)
		case s.File != "":
			return nil, fmt.Errorf("both %s and %s hold settings: keep one of them", s.File, file)
		}
		s.File, content = file, data
	}
	s.File = cmp.Or(s.File, filepath.Join(configDir, "settings.yaml"))
	if err := s.parse(content); err != nil {
		return nil, err
	}
	for _, p := range s.profiles {
		if p.keyVariable != "" {
			s.Keys = append(s.Keys, p.keyVariable)
		}
		s.Keys = append(s.Keys, secret.Variables(p.apiKey)...)
		for _, value := range p.headers {
			s.Keys = append(s.Keys, secret.Variables(value)...)
		}
	}
	return s, nil
}

// BuiltinTools returns the tool lists that the user gives to built-in agents, by the ids as they were written.
func (s *Settings) BuiltinTools() map[string][]string {
	tools := map[string][]string{}
	for _, list := range s.ToolLists {
		tools[list.Agent] = []string{}
		for _, rule := range list.Tools {
			tools[list.Agent] = append(tools[list.Agent], rule.Text)
		}
	}
	return tools
}

// fold returns the same text for names that differ only in letter case, or in - for _.
func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

func foldProfile(name string) string {
	name = fold(name)
	if name == "llama.cpp" {
		return "llamacpp"
	}
	return name
}
