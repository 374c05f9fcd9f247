package definition

import (
	"fmt"
	"slices"
	"strings"
)

// Under returns every definition in a file or folder, at any depth and in order of
// path, wherever it would be found from.
func (l *Library) Under(path string) (skills []*Skill, agents []*Agent, err error) {
	top := l.Locate(path)
	if !top.exists() {
		return nil, nil, fmt.Errorf("%s does not exist", path)
	}
	survey := survey{top: top, known: map[string]contents{}, declared: map[string]contents{}}
	if !top.isDir() {
		survey.top = top.Dir()
	} else if _, err := top.resolve(); err != nil {
		return nil, nil, fmt.Errorf("cannot search %s: %w", path, err)
	}
	finds := slices.SortedFunc(newThoroughWalker().walk(top, survey.holds), func(a, b find) int {
		return strings.Compare(a.name, b.name)
	})
	if len(finds) == 0 && !top.isDir() {
		finds = []find{{Location: top, agent: isJSON(top)}}
	}
	for _, f := range finds {
		if f.agent {
			agents = append(agents, l.withOverlays(readAgents(f))...)
		} else {
			skills = append(skills, l.skillOf(f))
		}
	}
	return skills, agents, nil
}

// A survey tells what the folders of a tree hold, by their names and by the manifests of plugins.
type survey struct {
	top      Location
	known    map[string]contents // by folder
	declared map[string]contents // by the paths that manifests name
}

func (s survey) holds(at Location) contents {
	if at.name == "." {
		return anything
	}
	if held, ok := s.known[at.name]; ok {
		return held
	}
	around := s.holds(at.Dir()) // first, as it reads the manifests above
	if declared, ok := s.declared[at.name]; ok {
		around = declared
	}
	if !at.isDir() {
		return around
	}
	if isPlugin(at) {
		for _, shelf := range readCatalog(at).shelves {
			s.declared[shelf.name] = shelf.holds
		}
	}
	s.known[at.name] = s.judge(at, around)
	return s.known[at.name]
}

func (s survey) judge(dir Location, around contents) contents {
	parent := dir.Dir()
	named := map[string]contents{"agents": agentFiles, "commands": commandFiles, "skills": skillFolders}[dir.base()]
	switch {
	case named == agentFiles && parent.base() == ".aggroot":
		return aggRootFiles
	case named != anything && isSettingsFolder(parent.base()):
		return named
	case isSkillFolder(dir):
		if _, err := dir.resolve(); err != nil {
			return skillFolders // so that its link is reported
		}
		return skillMaterial
	case isPlugin(dir):
		return anything
	case around > skillFolders:
		return around
	case around == skillMaterial && (named != agentFiles || !isSkillFolder(parent)):
		return around
	case around == skillMaterial:
		return named
	case dir.Join(".git").exists() || len(dir.name) < len(s.top.name) && !parent.inBounds() || parent.base() == "docs":
		return anything // a repository, a folder above the project, and a manual may be called anything
	}
	return named
}

func isSkillFolder(dir Location) bool {
	_, ok := skillIn(dir)
	return ok
}
