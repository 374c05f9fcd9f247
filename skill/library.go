package skill

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/suggest"
)

// Places says where a Library looks. Only Workspace is required.
type Places struct {
	Workspace string // searched up to its repository's root
	Home      string // the user's home folder
	Skills    fs.FS  // bundled skills, a folder each
	Agents    fs.FS  // built-in agents, a Markdown file each

	// Tools replaces the tools of built-in agents, each named by its id or an alias.
	Tools map[string][]string
}

// The folders of a project, and of the user's home, that hold definitions. The first wins.
var (
	skillFolders   = []string{".skillrun/skills", ".agents/skills", ".claude/skills", ".snow/skills", ".github/skills"}
	commandsFolder = ".claude/commands"
	agentFolders   = []string{".skillrun/agents", ".claude/agents", ".snow/agents", ".github/agents"}
)

// A Library finds skills and agents by name. It reads a file when it is first
// needed, and once. It is safe for concurrent use.
type Library struct {
	places Places
	roots  []Location // the workspace, its parents, then home

	mu     sync.Mutex
	skills map[string]*Skill   // by file
	agents map[string][]*Agent // by folder
}

// NewLibrary returns a library of the given places.
func NewLibrary(places Places) (*Library, error) {
	workspace, err := filepath.Abs(places.Workspace)
	if err != nil {
		return nil, err
	}
	places.Workspace = workspace
	l := &Library{places: places, skills: map[string]*Skill{}, agents: map[string][]*Agent{}}
	for _, dir := range upToRepository(workspace) {
		if dir != places.Home {
			l.roots = append(l.roots, onDisk(dir, workspace, Project))
		}
	}
	if places.Home != "" {
		l.roots = append(l.roots, onDisk(places.Home, workspace, User))
	}
	return l, nil
}

// upToRepository lists dir and its parents up to the repository's root. Outside a repository it is dir alone.
func upToRepository(dir string) []string {
	var dirs []string
	for at := dir; !slices.Contains(dirs, at); at = filepath.Dir(at) {
		dirs = append(dirs, at)
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return dirs
		}
	}
	return dirs[:1]
}

// Skill finds a skill by name or path. When another skill calls for it, that one is
// given as caller: the search starts beside it, and paths are relative to it.
func (l *Library) Skill(name string, caller *Skill) (*Skill, error) {
	if id, ok := strings.CutPrefix(name, builtinPrefix); ok && l.places.Skills != nil {
		if file, ok := skillIn(embedded(l.places.Skills).Join(id)); ok {
			return l.parse(file), nil
		}
		return nil, l.noSkill(id)
	}
	target := l.at(name)
	if caller != nil && !filepath.IsAbs(name) {
		target = caller.File.Dir().Join(name)
	}
	if strings.ContainsAny(name, `/\`) || name == "." || name == ".." || strings.HasSuffix(strings.ToLower(name), ".md") {
		return l.skillAt(target)
	}
	if file, ok := l.skillNamed(name, caller); ok {
		return l.parse(file), nil
	}
	// Only now are the others read: a skill's name may differ from its folder's.
	_, bare, _ := strings.Cut(name, ":")
	for _, s := range l.Skills() {
		if strings.EqualFold(s.Name, name) || strings.EqualFold(s.ID, name) || s.ID == bare {
			return s, nil
		}
	}
	if file, ok := skillIn(target); ok {
		return l.parse(file), nil
	}
	return nil, l.noSkill(name)
}

func (l *Library) skillNamed(name string, caller *Skill) (Location, bool) {
	if caller != nil {
		dir := caller.File.Dir()
		_, bare, _ := strings.Cut(name, ":")
		for _, id := range []string{name, bare} {
			for _, folder := range []Location{dir.Join(id), dir.Dir().Join(id), dir.Dir().Join("skills/" + id)} {
				if file, ok := skillIn(folder); ok && id != "" {
					return file, true
				}
			}
		}
	}
	for _, root := range l.roots {
		for _, folder := range skillFolders {
			if file, ok := skillIn(root.Join(folder).Join(name)); ok {
				return file, true
			}
		}
		if file := root.Join(commandsFolder).Join(strings.ReplaceAll(name, ":", "/") + ".md"); file.exists() {
			return file, true
		}
	}
	if l.places.Skills == nil {
		return Location{}, false
	}
	return skillIn(embedded(l.places.Skills).Join(name))
}

func (l *Library) skillAt(target Location) (*Skill, error) {
	if !target.exists() {
		return nil, fmt.Errorf("%s does not exist; name a skill, its folder or its file", target)
	}
	if !target.isDir() {
		return l.parse(target), nil
	}
	if file, ok := skillIn(target); ok {
		return l.parse(file), nil
	}
	return nil, fmt.Errorf("%s holds no SKILL.md; name a skill, its folder or its file", target)
}

// skillIn finds a folder's SKILL.md, in any letter case.
func skillIn(folder Location) (Location, bool) {
	entries, _ := fs.ReadDir(folder.files, folder.name)
	for _, entry := range entries {
		if file := folder.Join(entry.Name()); isSkillFile(file) {
			return file, true
		}
	}
	return Location{}, false
}

func (l *Library) noSkill(name string) error {
	var known []string
	for _, s := range l.Skills() {
		known = append(known, s.ID)
	}
	return fmt.Errorf("there is no skill %q%s", name, suggest.Cure(name, known))
}

// Skills returns every skill in order of precedence: the first with an ID shadows the others.
func (l *Library) Skills() []*Skill {
	var skills []*Skill
	collect := func(folder Location, wanted func(Location) bool) {
		folder.walk(func(file Location) {
			if wanted(file) {
				skills = append(skills, l.parse(file))
			}
		})
	}
	for _, root := range l.roots {
		for _, folder := range skillFolders {
			collect(root.Join(folder), isSkillFile)
		}
		collect(root.Join(commandsFolder), isMarkdown)
	}
	if l.places.Skills != nil {
		collect(embedded(l.places.Skills), isSkillFile)
	}
	return skills
}

// Under returns every definition in a file or folder, at any depth, wherever it would be found from.
func (l *Library) Under(path string) (skills []*Skill, agents []*Agent, err error) {
	top := l.at(path)
	if !top.exists() {
		return nil, nil, fmt.Errorf("%s does not exist", path)
	}
	visit := func(file Location) {
		switch kind := kindOf(file, top); {
		case kind == agentKind:
			agents = append(agents, parseAgent(file))
		case kind == skillKind || file.name == top.name:
			skills = append(skills, l.parse(file))
		}
	}
	if top.isDir() {
		top.walk(visit)
	} else {
		visit(top)
	}
	return skills, agents, nil
}

type kind int

const (
	otherKind kind = iota
	skillKind
	agentKind
)

// kindOf tells a definition by its name and by the nearest folder that says what it holds.
func kindOf(file, top Location) kind {
	switch {
	case isSkillFile(file):
		return skillKind
	case !isMarkdown(file):
		return otherKind
	case strings.HasSuffix(file.name, ".agent.md"):
		return agentKind
	}
	for dir := file.Dir(); dir.name != "."; dir = dir.Dir() {
		_, isSkill := skillIn(dir)
		switch {
		case isSkill || dir.Join(".git").exists():
			return otherKind
		case dir.base() == "agents":
			return agentKind
		case dir.base() == "commands":
			return skillKind
		case len(dir.name) <= len(top.name) && !strings.Contains(dir.name, "/."):
			return otherKind // above the search, only folders such as .claude/agents count
		}
	}
	return otherKind
}

// at is the location of a path that is absolute or relative to the workspace.
func (l *Library) at(path string) Location {
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.places.Workspace, path)
	}
	return onDisk(filepath.Clean(path), l.places.Workspace, Project)
}

func (l *Library) parse(file Location) *Skill {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.skills[file.Path()] == nil {
		l.skills[file.Path()] = parseSkill(file)
	}
	return l.skills[file.Path()]
}

// Workspace is the absolute path of the folder that the library was opened on.
func (l *Library) Workspace() string { return l.places.Workspace }
