package definition

import (
	"fmt"
	"math"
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
	kinds := classifier{top: top, known: map[string]folderKind{}, declared: map[string]folderKind{}}
	if !top.isDir() {
		kinds.top = top.Dir()
	} else if _, err := top.resolve(); err != nil {
		return nil, nil, fmt.Errorf("cannot search %s: %w", path, err)
	}
	w := &walker{seen: map[visit]bool{}, entriesLeft: math.MaxInt, intoSkills: true}
	results := slices.SortedFunc(w.walk(top, kinds.kindOf), func(a, b searchResult) int { return strings.Compare(a.name, b.name) })
	if len(results) == 0 && !top.isDir() {
		results = []searchResult{{Location: top, agent: isJSON(top)}}
	}
	for _, f := range results {
		if f.agent {
			agents = append(agents, l.withOverlays(anyOrigin, readAgents(f))...)
		} else {
			skills = append(skills, l.skillOf(f))
		}
	}
	return skills, agents, nil
}

// A classifier tells what the folders of a tree hold, by their names and by the manifests of plugins.
type classifier struct {
	top      Location
	known    map[string]folderKind // by folder
	declared map[string]folderKind // by the paths that manifests name
}

func (c classifier) kindOf(at Location) folderKind {
	if at.name == "." {
		return unclassified
	}
	if kind, ok := c.known[at.name]; ok {
		return kind
	}
	outer := c.kindOf(at.Dir()) // first, as it reads the manifests above
	if declared, ok := c.declared[at.name]; ok {
		outer = declared
	}
	if !at.isDir() {
		return outer
	}
	if isPlugin(at) {
		for _, search := range readCatalog(at).paths {
			c.declared[search.name] = search.kind
		}
	}
	c.known[at.name] = c.classify(at, outer)
	return c.known[at.name]
}

func (c classifier) classify(dir Location, outer folderKind) folderKind {
	parent := dir.Dir()
	named := map[string]folderKind{"agents": agentFiles, "commands": commandFiles, "skills": skillFolders}[dir.base()]
	switch {
	case named == agentFiles && parent.base() == ".aggroot":
		return aggRootFiles
	case named != unclassified && isSettingsFolder(parent.base()):
		return named
	case isSkillFolder(dir):
		if _, err := dir.resolve(); err != nil {
			return skillFolders // so that its link is reported
		}
		return insideSkill
	case isPlugin(dir):
		return unclassified
	case outer > skillFolders, outer == insideSkill && (named != agentFiles || !isSkillFolder(parent)):
		return outer
	case outer == insideSkill:
		return named
	case dir.Join(".git").exists() || len(dir.name) < len(c.top.name) && !parent.inBounds() || parent.base() == "docs":
		return unclassified // a repository, a folder above the project, and a manual may be called anything
	}
	return named
}

func isSkillFolder(dir Location) bool {
	_, ok := skillFileIn(dir)
	return ok
}
