package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/program"
)

// isProgram reports whether the profile reaches its models through a coding agent.
func (p profile) isProgram() bool { return program.Is(p.api) }

// modelFor returns the model that the user means by a name, which may be empty. A program has a default of its own.
func (p profile) modelFor(name string) string {
	if name = cmp.Or(name, p.model); name == "" && p.isProgram() {
		return program.DefaultModel
	}
	return name
}

// programEndpoint looks for the profile's program, and does not start it.
func (p profile) programEndpoint(name string) (model.Endpoint, error) {
	file, err := program.Find(p.api, p.command)
	return model.Endpoint{API: p.api, Model: name, Command: file, KeyVariable: p.keyVariable}, err
}

// Programs returns the names of the profiles whose coding agent is installed.
func (s *Settings) Programs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.profiles)), func(name string) bool {
		p := s.profiles[name]
		if !p.isProgram() {
			return true
		}
		_, err := p.programEndpoint("")
		return err != nil
	})
}

// readCommand refuses a relative path, which would name a file of whatever project is at hand.
func (s *Settings) readCommand(v value) string {
	command := v.text()
	if rest, ok := strings.CutPrefix(command, "~/"); ok {
		command = filepath.Join(s.home, rest)
	}
	if !filepath.IsAbs(command) && filepath.Base(command) != command {
		v.report("%s takes a program's full path, or its name on the PATH, without arguments", v.key)
	}
	return command
}

// hasServerKeys reports whether the profile has a key that only a server can use.
func (p profile) hasServerKeys() bool {
	return p.baseURL != "" || p.headers != nil || p.body != nil || p.maxOutput != 0 || p.context != 0
}
