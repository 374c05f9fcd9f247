package skill

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/suggest"
)

// Agent finds an agent by any of its names, as the given skill sees them; that may be nil.
// A broken definition is passed over, unless no other has the name: the error is then
// its Diagnostics.
func (l *Library) Agent(name string, from *Skill) (*Agent, error) {
	bare := name[strings.LastIndexByte(name, ':')+1:]
	var known []string
	var broken *Agent
	for a := range l.agentsFor(from) {
		switch {
		case strings.HasPrefix(name, builtinPrefix) && a.File.Origin != Builtin:
		case !a.answersTo(name) && !a.answersTo(bare):
			known = append(known, a.ID)
		case a.Problems.Failed():
			broken = a
		case a.File.Origin == Builtin && a.ID != bare && !strings.HasPrefix(name, builtinPrefix):
			return l.Agent(a.ID, from) // what shadows a built-in does so under all of its names
		default:
			return a, nil
		}
	}
	if broken != nil {
		return nil, broken.Problems
	}
	return nil, fmt.Errorf("there is no agent %q%s", name, suggest.Cure(name, known))
}

// Agents returns every agent that a skill sees, broken ones too, in order of
// precedence: the first with an ID shadows the others. The skill may be nil.
func (l *Library) Agents(from *Skill) []*Agent { return slices.Collect(l.agentsFor(from)) }

func (l *Library) agentsFor(from *Skill) iter.Seq[*Agent] {
	var folders []Location
	if from != nil {
		folders = append(folders, from.File.Dir().Join("agents"))
		if plugin, ok := from.Plugin(); ok {
			folders = append(folders, plugin.Join("agents"))
		}
	}
	for _, root := range l.roots {
		for _, folder := range agentFolders {
			folders = append(folders, root.Join(folder))
		}
	}
	if l.places.Agents != nil {
		folders = append(folders, embedded(l.places.Agents))
	}
	return func(yield func(*Agent) bool) {
		for _, folder := range folders {
			for _, a := range l.agentsIn(folder) {
				if !yield(a) {
					return
				}
			}
		}
	}
}

func (l *Library) agentsIn(folder Location) []*Agent {
	l.mu.Lock()
	defer l.mu.Unlock()
	agents, read := l.agents[folder.Path()]
	if !read {
		folder.walk(func(file Location) {
			if isMarkdown(file) && !isSkillFile(file) {
				agents = append(agents, parseAgent(file))
			}
		})
		if folder.Origin == Builtin {
			l.configure(agents)
		}
		l.agents[folder.Path()] = agents
	}
	return agents
}

// configure applies the user's settings to the built-in agents.
func (l *Library) configure(builtins []*Agent) {
	for _, name := range slices.Sorted(maps.Keys(l.places.Tools)) {
		for _, a := range builtins {
			if a.answersTo(name) {
				a.Tools = append([]string{}, l.places.Tools[name]...)
			}
		}
	}
}

// Plugin returns the root of the plugin that the skill is part of: the folder that
// holds its skills or commands folder. A project's own .claude and the like is none.
func (s *Skill) Plugin() (Location, bool) {
	for dir := s.File.Dir(); dir.name != "." && !dir.Join(".git").exists(); dir = dir.Dir() {
		if dir.base() == "skills" || dir.base() == "commands" {
			return dir.Dir(), !strings.HasPrefix(dir.Dir().base(), ".")
		}
	}
	return Location{}, false
}
