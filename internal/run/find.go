package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"skillrun/internal/run/store"
	"skillrun/internal/sys/paths"
)

// Find returns the run that a name means: an id from any workspace, or "last" for the last run in or around dir.
func (e Env) Find(runs *store.Store, name, dir string) (store.Info, error) {
	if name != "last" {
		return runs.Find(name)
	}
	latest, err := runs.Latest()
	if err != nil {
		return store.Info{}, err
	} else if len(latest) == 0 {
		return store.Info{}, errors.New("there are no runs yet; `skillrun list` shows the skills that you can run")
	}
	here := paths.Real(dir)
	if err := checkFolder(here); err != nil {
		return store.Info{}, err
	}
	for _, dir := range e.workspacesAround(here) {
		if i := slices.IndexFunc(latest, func(run store.Info) bool { return sameFolder(run.Workspace, dir) }); i >= 0 {
			return runs.Find(latest[i].ID)
		}
	}
	return store.Info{}, fmt.Errorf("`last` is the last run of this workspace, and %s has none; "+
		"name a run by its id, or its workspace with -C. The newest is %s, in %s, and `skillrun runs` lists all",
		here, latest[0].ID, latest[0].Workspace)
}

// workspacesAround lists a folder and those that it is a part of, the nearest first. A repository
// is part of no other folder, and the home folder and the root hold unrelated ones.
func (e Env) workspacesAround(dir string) []string {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	parent := filepath.Dir(dir)
	if err == nil || parent == filepath.Dir(parent) || sameFolder(parent, e.Home) || sameFolder(dir, e.Home) {
		return []string{dir}
	}
	return append([]string{dir}, e.workspacesAround(parent)...)
}

func sameFolder(a, b string) bool {
	one, oneErr := os.Stat(a)
	other, otherErr := os.Stat(b)
	return oneErr == nil && otherErr == nil && os.SameFile(one, other)
}
