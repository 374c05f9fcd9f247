package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillrun/internal/lang/definition"
	"skillrun/internal/run/store"
	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/extract"
)

// A Revision is a git revision that a project's definitions are read from. It is stored with a run.
type Revision struct {
	Name   string   `json:"name"`            // as it was typed
	Commit string   `json:"commit"`          // what that meant then
	Named  []string `json:"named,omitempty"` // the paths by which definitions are asked for
	Copy   string   `json:"copy,omitempty"`  // the folder that has the definitions, which is kept while the run is stored
}

// extract writes the revision's definitions under the data folder, and fills in its Commit and Copy.
func (r *Revision) extract(ctx context.Context, data, workspace string) (*definition.Revision, error) {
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
	part := extract.Part{Needs: definition.FilesNeededFor}
	for _, named := range r.Named {
		part.Named = append(part.Named, fromRoot(repo.Root(), workspace, named))
	}
	folder, err := extract.Write(ctx, repo, r.Commit, part, filepath.Join(data, revisionsFolder))
	r.Copy = folder
	if len(r.Name) > shortCommit && strings.HasPrefix(r.Commit, r.Name) {
		r.Name = r.Name[:shortCommit]
	}
	return &definition.Revision{Name: r.Name, Root: repo.Root(), Copy: folder}, err
}

const (
	shortCommit     = 10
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

// PruneRevisions removes the copies of revisions that were last used before a time, unless a stored run names one.
func (e Env) PruneRevisions(s *store.Store, before time.Time, pruned *store.Pruned) error {
	parent := filepath.Join(e.Folders.Data, revisionsFolder)
	copies, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	left, err := s.Runs()
	if err != nil {
		return err
	}
	for _, folder := range copies {
		names := func(run store.Info) bool { return bytes.Contains(run.Request, []byte(folder.Name())) }
		if info, err := folder.Info(); err != nil || !info.ModTime().Before(before) || slices.ContainsFunc(left, names) {
			continue
		}
		// It loses its name first, so that half of it is never taken for the whole.
		gone := filepath.Join(parent, "gone-"+folder.Name())
		if err := os.Rename(filepath.Join(parent, folder.Name()), gone); err != nil {
			return err
		}
		if err := pruned.Remove(gone); err != nil {
			return err
		}
	}
	return nil
}
