package definition

import (
	"errors"
	"io/fs"
	"iter"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/lang/syntax"
)

// maxEntries bounds a search that nobody asked for by path.
const maxEntries = 20_000

var errTooManyEntries = errors.New("the search stopped here, after 20,000 files and folders; move what is no skill or agent elsewhere")

// contents says which files of a folder are definitions.
type contents int

const (
	anything      contents = iota // only those that say so by their name
	skillMaterial                 // the same, inside a skill's folder
	skillFolders                  // a folder for each skill
	commandFiles
	agentFiles
	aggRootFiles
)

func (c contents) areAgents() bool { return c == agentFiles || c == aggRootFiles }

// classify says whether a file in such a folder is a definition, and which kind.
func (c contents) classify(file Location) (agent, ok bool) {
	switch {
	case isSkillFile(file):
		return false, true
	case c == aggRootFiles:
		return true, isJSON(file)
	case isSnowSettings(file):
		return true, true
	case !isMarkdown(file):
		return false, false
	case c == agentFiles || strings.HasSuffix(file.name, ".agent.md"):
		return true, true
	}
	return false, c == commandFiles
}

// A shelf is a folder of definitions, or a single one that a plugin names.
type shelf struct {
	Location
	holds  contents
	plugin string // the prefix of its names, if they have one
}

func (s shelf) qualify(id string) string {
	if s.plugin == "" {
		return id
	}
	return s.plugin + ":" + id
}

// A find is a definition's file or, with an error, a folder that could not be searched.
type find struct {
	Location
	agent bool
	err   error
}

// A walker finds definitions, the shallow ones first. It follows links, as people link
// their skills in, but never out of a project, and it finds nothing twice.
type walker struct {
	seen       map[visit]bool
	left       int  // entries that it may still read
	intoSkills bool // whether it looks for more in a skill's own folder
}

// A visit is a real path, and what is sought there.
type visit struct {
	path  string
	holds contents
}

func newWalker() *walker { return &walker{seen: map[visit]bool{}, left: maxEntries} }

func newThoroughWalker() *walker {
	return &walker{seen: map[visit]bool{}, left: math.MaxInt, intoSkills: true}
}

func (w *walker) isNew(v visit) bool {
	seen := w.seen[v]
	w.seen[v] = true
	return !seen
}

// search yields the definitions on a shelf that are of its kind.
func (w *walker) search(s shelf) iter.Seq[find] {
	return func(yield func(find) bool) {
		for f := range w.walk(s.Location, func(Location) contents { return s.holds }) {
			if f.agent == s.holds.areAgents() && !yield(f) {
				return
			}
		}
	}
}

// walk yields the definitions at or under top. holds says what a folder holds, or what a file is among.
func (w *walker) walk(top Location, holds func(Location) contents) iter.Seq[find] {
	type step struct {
		Location
		real  string
		isDir bool
		err   error
	}
	return func(yield func(find) bool) {
		if w.left < 0 || !top.exists() {
			return
		}
		// Links wait for all else, so that a file is found under its own name if it can be.
		var queue []step
		for links := []Location{top}; len(queue)+len(links) > 0 && w.left >= 0; queue = queue[1:] {
			if len(queue) == 0 {
				target, err := links[0].resolve()
				queue, links = append(queue, step{links[0], target, links[0].isDir(), err}), links[1:]
			}
			at := queue[0]
			held := holds(at.Location)
			if !at.isDir {
				agent, ok := held.classify(at.Location)
				if ok && (at.err != nil || w.isNew(visit{path: at.real})) && !yield(find{at.Location, agent, nil}) {
					return
				}
				continue
			}
			var entries []fs.DirEntry
			if at.err == nil && w.isNew(visit{at.real, held}) {
				entries, at.err = w.entries(at.Location, at.name == top.name)
			}
			if at.err != nil && held >= skillFolders && !yield(find{at.Location, held.areAgents(), at.err}) {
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
	w.left -= len(entries)
	if w.left < 0 {
		return nil, errTooManyEntries
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == ".git" || entry.Name() == "node_modules"
	}), err
}

// problems words the error of a find.
func (f find) problems() (problems syntax.Problems) {
	problems.Errorf(syntax.NewText(f.String(), ""), "cannot search this folder: %v", withoutPath(f.err))
	return problems
}

// skillIn finds a folder's SKILL.md, in any letter case.
func skillIn(folder Location) (Location, bool) {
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
