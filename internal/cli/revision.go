package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/extract"
	"skillrun/skill"
)

// A revision is that of --skills-from. It is stored with a run.
type revision struct {
	Name   string   `json:"name"`            // as it was typed
	Commit string   `json:"commit"`          // what that meant then
	Named  []string `json:"named,omitempty"` // the paths by which the line names definitions
	Copy   string   `json:"copy,omitempty"`  // the folder that has the definitions, which prune leaves while the run is stored
}

// revisionOf returns the line's --skills-from, or nil.
func revisionOf(l line) (*revision, error) {
	if !l.has("skills-from") {
		return nil, nil
	}
	// In a script it is a variable that is not set, and the working tree is what must not be read.
	if l.value("skills-from") == "" {
		return nil, errors.New("--skills-from is empty; name a revision, such as origin/main")
	}
	words := slices.Clone(l.afterNames())
	if l.command.takesSkill || l.command.takesAgent {
		words = words[:min(1, len(words))] // the others are its arguments
	}
	if len(words) == 0 {
		for _, d := range l.doubtful {
			words = append(words, d.word)
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsAny(word, `/\.`) })
	return &revision{Name: l.value("skills-from"), Named: words}, nil
}

// copyInto writes the definitions that the revision has under the data folder.
func (r *revision) copyInto(ctx context.Context, data, workspace string) (*skill.Revision, error) {
	if data == "" {
		return nil, errors.New("there is no folder to copy its skills to; set SKILLRUN_HOME")
	}
	repo, err := git.Open(ctx, workspace)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	name := cmp.Or(r.Commit, r.Name)
	if r.Commit, err = repo.Commit(ctx, name); err != nil {
		return nil, err
	} else if r.Commit == "" {
		return nil, fmt.Errorf("this repository has no commit %q; check the name, or fetch it first, as a shallow clone has only its own branch", name)
	}
	part := extract.Part{Needs: skill.Material}
	for _, named := range r.Named {
		part.Named = append(part.Named, fromRoot(repo.Root(), workspace, named))
	}
	folder, err := extract.Write(ctx, repo, r.Commit, part, filepath.Join(data, revisionsFolder))
	r.Copy = folder
	if len(r.Name) > shortID && strings.HasPrefix(r.Commit, r.Name) {
		r.Name = r.Name[:shortID]
	}
	return &skill.Revision{Name: r.Name, Root: repo.Root(), Copy: folder}, err
}

const (
	shortID         = 10
	revisionsFolder = "revisions"
)

// fromRoot returns a path as git knows it. One from elsewhere starts with "..", or is empty.
func fromRoot(root, workspace, path string) string {
	workspace, _ = filepath.Abs(workspace) // git has just run in it
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(workspace, path)
	}
	workspace, _ = filepath.EvalSymlinks(workspace)
	path, _ = filepath.Rel(root, filepath.Join(workspace, path))
	return filepath.ToSlash(path)
}
