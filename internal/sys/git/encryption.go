package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/sys/paths"
	"skillrun/internal/text/lazy"
)

// Encryption tells which files on the disk have an encrypting filter, in whatever repository they lie. It starts
// no git for a repository whose settings define no such filter. The zero value is ready, for concurrent use.
type Encryption struct {
	mu      sync.Mutex
	folders map[string]*workTree // by absolute path; nil where nothing is encrypted
}

type workTree struct {
	repo    *Repo
	filters map[string]string // by path from the root, with "" for a file that has none
}

// Filter returns the name of the filter that may encrypt the file at an absolute path, or "".
func (e *Encryption) Filter(ctx context.Context, file string) (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w, err := e.workTreeOf(ctx, filepath.Dir(file))
	if w == nil {
		return "", err
	}
	name, err := filepath.Rel(w.repo.dir, file)
	if name = filepath.ToSlash(name); err != nil || !filepath.IsLocal(name) {
		return "", nil //nolint:nilerr // the work tree is elsewhere
	}
	if _, known := w.filters[name]; !known {
		err = w.lookUp(ctx, []string{name})
	}
	return w.filters[name], err
}

// workTreeOf returns the work tree that holds a folder, or nil if nothing is encrypted there.
func (e *Encryption) workTreeOf(ctx context.Context, dir string) (w *workTree, err error) {
	if w, known := e.folders[dir]; known {
		return w, nil
	}
	if paths.IsRepositoryRoot(dir) {
		w, err = openWorkTree(ctx, dir)
	} else if parent := filepath.Dir(dir); parent != dir {
		w, err = e.workTreeOf(ctx, parent)
	}
	if err != nil {
		return nil, err
	}
	if e.folders == nil {
		e.folders = map[string]*workTree{}
	}
	e.folders[dir] = w
	return w, nil
}

// openWorkTree asks about all the files at once, since a search will want to know of each.
func openWorkTree(ctx context.Context, dir string) (*workTree, error) {
	if !slices.ContainsFunc(settingsFiles(dir), mayDefineFilter) {
		return nil, nil
	}
	repo, err := Open(ctx, dir)
	if errors.Is(err, ErrNoRepository) || errors.Is(err, exec.ErrNotFound) || err == nil && !repo.Encrypts() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	changes, statusErr := repo.status(ctx, repo.runner, "all", "")
	names, err := repo.records(ctx, "ls-files", "-z", "--cached", "--others")
	w := &workTree{repo, map[string]string{}}
	err = errors.Join(statusErr, err, w.lookUp(ctx, names))
	for _, c := range changes {
		if encrypting(c.filter) { // only the status knows of files that were moved
			w.filters[c.path] = c.filter
		}
	}
	return w, err
}

// lookUp asks git for the filters of these files, and remembers them.
func (w *workTree) lookUp(ctx context.Context, names []string) error {
	found, err := w.repo.workFilters(ctx, names, "")
	if err != nil {
		return err
	}
	maps.DeleteFunc(found, func(_, filter string) bool { return filter == lfsFilter })
	for _, name := range names {
		w.filters[name] = found[name]
	}
	return nil
}

// settingsFiles lists where git looks for the settings of the repository whose top is dir.
func settingsFiles(dir string) []string {
	home, _ := os.UserHomeDir()
	files := []string{
		filepath.Join(dir, ".git", "config"), filepath.Join(dir, ".git", "config.worktree"),
		filepath.Join(dir, ".git"), // a file that points elsewhere, in a submodule or a linked work tree
		filepath.Join(home, ".gitconfig"), filepath.Join(os.Getenv("HOME"), ".gitconfig"), os.Getenv("GIT_CONFIG_GLOBAL"),
		filepath.Join(home, ".config", "git", "config"), filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "git", "config"),
		"/etc/gitconfig", os.Getenv("GIT_CONFIG_SYSTEM"),
	}
	if program, err := exec.LookPath("git"); err == nil {
		files = append(files, filepath.Join(program, "..", "..", "etc", "gitconfig"))
	}
	return files
}

var filterSection = lazy.Regexp(`(?i)\[\s*(filter|include)|^gitdir:`)

func mayDefineFilter(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(file) // git could not read it either
	return filterSection().MatchString(strings.ReplaceAll(string(text), `[filter "lfs"]`, ""))
}
