package permission

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/harness/settings"
	"skillrun/internal/sys/git"
	"skillrun/internal/sys/paths"
)

// A ClaudeRules is the rules of some settings files.
type ClaudeRules struct {
	Guards   []Guard
	Warnings []Warning
}

// A Warning is about a rule that cannot be kept.
type Warning struct {
	File    string
	Line    int
	Message string
}

func (w Warning) String() string { return fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message) }

// ClaudeSettings are the files of one run, which are read when they are first needed. They are safe for concurrent use.
type ClaudeSettings struct {
	Workspace, Home string
	// Projects are the folders that the project's definitions come from: the workspace and its parents,
	// or their places in the copy of a revision.
	Projects []string

	mu   sync.Mutex
	sets map[Change]ClaudeRules
	seen []Change // the keys of sets, in order

	committed sync.Map // of the functions that list a Change's files
}

// A Change is the two sides of what is under review: a commit or tree each. The zero Change is no review.
type Change struct{ Base, Head string }

// ChangeAt returns the change that an agent reviews whose files are at BASE..HEAD, or at the head
// of a change that this process has collected. For any other revision it is the zero Change.
func (s *ClaudeSettings) ChangeAt(at string) Change {
	if base, head := git.SplitRange(at); base != "" {
		return Change{base, head}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.seen, func(c Change) bool { return c.Head == at }); i >= 0 {
		return s.seen[i]
	}
	return Change{}
}

// Load returns the rules that hold while a change is reviewed. Those that the change commits are left out,
// and those that it removes still hold. A file that cannot be read is an error, as it may hold a denial.
func (s *ClaudeSettings) Load(ctx context.Context, change Change) (ClaudeRules, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if set, ok := s.sets[change]; ok {
		return set, nil
	}
	l := loader{change: change}
	for _, file := range settings.UserClaudeFiles(s.Home) {
		shown := "$CLAUDE_CONFIG_DIR/" + filepath.Base(file)
		if name, ok := paths.Below(s.Home, file); ok {
			shown = "~/" + name
		}
		l.addFile(file, place{shown, paths.Real(filepath.Dir(file))}, "")
	}
	l.addProject(ctx, s)
	if l.err != nil {
		return ClaudeRules{}, fmt.Errorf("%w; mend it, since no model starts without the deny and ask rules that it may hold", l.err)
	}
	if s.sets == nil {
		s.sets = map[Change]ClaudeRules{}
	}
	s.sets[change], s.seen = l.ClaudeRules, append(s.seen, change)
	return l.ClaudeRules, nil
}

// folders lists the workspace and its parents up to the repository's root, or without one the workspace alone.
func (s *ClaudeSettings) folders() (dirs []string, inRepository bool) {
	workspace := paths.Real(s.Workspace)
	for dir := workspace; !slices.Contains(dirs, dir) && (s.Home == "" || dir != paths.Real(s.Home)); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs, true
		}
	}
	return dirs[:min(1, len(dirs))], false
}

// A projectFile is a settings file in the working tree.
type projectFile struct {
	place
	path, target string // the second without links, as git knows it
	copy         string // in the revision that definitions come from, or ""
}

func (l *loader) addProject(ctx context.Context, s *ClaudeSettings) {
	dirs, inRepository := s.folders()
	copied := len(s.Projects) > 0 && s.Projects[0] != s.Workspace
	var files []projectFile
	for i, dir := range dirs {
		for j, file := range settings.ClaudeFiles(dir) {
			f := projectFile{path: file, place: place{root: dir}}
			f.shown, _ = paths.Below(dirs[len(dirs)-1], f.path)
			f.target = f.shown
			if target, ok := paths.Below(dirs[len(dirs)-1], paths.Real(f.path)); ok && !strings.ContainsAny(target, "\r\n") {
				f.target = target
			}
			if copied && i < len(s.Projects) {
				f.copy = settings.ClaudeFiles(s.Projects[i])[j]
			}
			files = append(files, f)
		}
	}

	var committed map[string]string
	base, head, isCommit := l.change.Base, l.change.Head, l.change.Head+"^{commit}"
	if len(files) > 0 && (base != "" || copied && inRepository) {
		names := []string{isCommit}
		for _, f := range files {
			names = append(names, base+":./"+f.shown, head+":./"+f.target, "HEAD:./"+f.target)
		}
		var err error
		if committed, err = git.Show(ctx, dirs[len(dirs)-1], names...); err != nil {
			l.err = err
			return
		}
	}
	// What the person has not committed is their own, also when it is under review.
	if _, ok := committed[isCommit]; !ok || copied {
		head = "HEAD"
	}
	for _, f := range files {
		if base != "" {
			l.add([]byte(committed[base+":./"+f.shown]), fmt.Sprintf("%.7s:%s", base, f.shown), f.place, nil)
		}
		if f.copy != "" {
			l.addFile(f.copy, f.place, "")
		}
		if !copied || strings.HasSuffix(f.shown, ".local.json") {
			l.addFile(f.path, f.place, committed[head+":./"+f.target])
		}
	}
}
