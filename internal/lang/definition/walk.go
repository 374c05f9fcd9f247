package definition

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/lang/syntax"
)

// maxEntries bounds a search that nobody asked for by path.
const maxEntries = 20_000

var errTooManyEntries = errors.New("the search stopped here, after 20,000 files and folders; move what is no skill or agent elsewhere")

// folderKind says which files of a folder are definitions.
type folderKind int

const (
	unclassified folderKind = iota // only those that say so by their name
	insideSkill                    // the same, inside a skill's folder
	skillFolders                   // a folder for each skill
	commandFiles
	agentFiles
	aggRootFiles
)

func (k folderKind) areAgents() bool { return k == agentFiles || k == aggRootFiles }

// classify says whether a file in such a folder is a definition, and which kind.
func (k folderKind) classify(file Location) (agent, ok bool) {
	switch {
	case isSkillFile(file):
		return false, true
	case k == aggRootFiles:
		return true, isJSON(file)
	case strings.HasSuffix("/"+file.name, "/"+snowSettings):
		return true, true
	case !isMarkdown(file):
		return false, false
	case k == agentFiles || strings.HasSuffix(file.name, ".agent.md"):
		return true, true
	}
	return false, k == commandFiles
}

// A searchPath is a folder of definitions, or a single one that a plugin names.
type searchPath struct {
	Location
	kind   folderKind
	plugin string // the prefix of its names, if they have one
}

func (s searchPath) qualify(id string) string {
	if s.plugin == "" {
		return id
	}
	return s.plugin + ":" + id
}

// A searchResult is a definition's file or, with an error, a folder that could not be searched.
type searchResult struct {
	Location
	agent bool
	err   error
}

// A walker finds definitions, the shallow ones first. It follows links, as people link
// their skills in, but never out of a project, and it finds nothing twice.
type walker struct {
	seen        map[visit]bool
	entriesLeft int  // entries that it may still read
	intoSkills  bool // whether it looks for more in a skill's own folder
}

// A visit is a real path, and what is sought there.
type visit struct {
	path string
	kind folderKind
}

func newWalker() *walker { return &walker{seen: map[visit]bool{}, entriesLeft: maxEntries} }

func (w *walker) isNew(v visit) bool {
	seen := w.seen[v]
	w.seen[v] = true
	return !seen
}

// search yields the definitions in a search path that are of its kind.
func (w *walker) search(s searchPath) iter.Seq[searchResult] {
	return func(yield func(searchResult) bool) {
		for f := range w.walk(s.Location, func(Location) folderKind { return s.kind }) {
			if f.agent == s.kind.areAgents() && !yield(f) {
				return
			}
		}
	}
}

// walk yields the definitions at or under top. kindOf gives the kind of a folder, and for a file that of its folder.
func (w *walker) walk(top Location, kindOf func(Location) folderKind) iter.Seq[searchResult] {
	type step struct {
		Location
		real  string
		isDir bool
		err   error
	}
	return func(yield func(searchResult) bool) {
		if w.entriesLeft < 0 || !top.exists() {
			return
		}
		// Links wait for all else, so that a file is found under its own name if it can be.
		var queue []step
		for links := []Location{top}; len(queue)+len(links) > 0 && w.entriesLeft >= 0; queue = queue[1:] {
			if len(queue) == 0 {
				target, err := links[0].resolve()
				queue, links = append(queue, step{links[0], target, links[0].isDir(), err}), links[1:]
			}
			at := queue[0]
			kind := kindOf(at.Location)
			if !at.isDir {
				agent, ok := kind.classify(at.Location)
				if ok && (at.err != nil || w.isNew(visit{path: at.real})) && !yield(searchResult{at.Location, agent, nil}) {
					return
				}
				continue
			}
			var entries []fs.DirEntry
			if at.err == nil && w.isNew(visit{at.real, kind}) {
				entries, at.err = w.entries(at.Location, at.name == top.name)
			}
			if at.err != nil && kind >= skillFolders && !yield(searchResult{at.Location, kind.areAgents(), at.err}) {
				return
			}
			for _, entry := range entries {
				if child := at.Join(entry.Name()); entry.Type() == fs.ModeSymlink {
					links = append(links, child)
				} else {
					queue = append(queue, step{child, filepath.Join(at.real, entry.Name()), entry.IsDir(), nil})
				}
			}
		}
	}
}

// entries lists what is worth a look in a folder.
func (w *walker) entries(dir Location, isTop bool) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(dir.files, dir.name)
	if i := slices.IndexFunc(entries, isSkillEntry); i >= 0 && !isTop && !w.intoSkills {
		entries = entries[i : i+1]
	}
	w.entriesLeft -= len(entries)
	if w.entriesLeft < 0 {
		return nil, errTooManyEntries
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == ".git" || entry.Name() == "node_modules"
	}), err
}

// problems returns the error as a diagnostic.
func (f searchResult) problems() (problems syntax.Problems) {
	problems.Errorf(syntax.NewText(f.String(), ""), "cannot search this folder: %v", withoutPath(f.err))
	return problems
}

// skillFileIn finds a folder's SKILL.md, in any letter case.
func skillFileIn(folder Location) (Location, bool) {
	entries, _ := fs.ReadDir(folder.files, folder.name) // what cannot be read holds nothing
	if i := slices.IndexFunc(entries, isSkillEntry); i >= 0 {
		return folder.Join(entries[i].Name()), true
	}
	return Location{}, false
}

func isSkillEntry(entry fs.DirEntry) bool {
	return !entry.IsDir() && strings.EqualFold(entry.Name(), "SKILL.md")
}

func isSkillFile(file Location) bool { return strings.EqualFold(file.base(), "SKILL.md") }

func isJSON(file Location) bool { return strings.EqualFold(path.Ext(file.name), ".json") }

// isMarkdown leaves out a README, a role's overlay, and what editors and macOS leave behind.
func isMarkdown(file Location) bool {
	name := strings.ToLower(file.base())
	return path.Ext(name) == ".md" && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "readme.") &&
		!strings.HasPrefix(file.base(), overlayPrefix)
}
