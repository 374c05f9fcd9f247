package permission

import (
	"context"
	"path/filepath"
	"sync"

	"skillrun/internal/sys/git"
)

// Committed lists the files that the commits of a change touch, by their absolute paths. It lists none when
// the project's definitions come from another revision. What the person has not committed is their own.
func (s *ClaudeSettings) Committed(ctx context.Context, change Change) ([]string, error) {
	if change.Base == "" || len(s.Projects) > 0 && s.Projects[0] != s.Workspace {
		return nil, nil
	}
	list, _ := s.committed.LoadOrStore(change, sync.OnceValues(func() ([]string, error) {
		return committed(context.WithoutCancel(ctx), s.Workspace, change) // other agents share the outcome
	}))
	return list.(func() ([]string, error))()
}

func committed(ctx context.Context, workspace string, change Change) (files []string, _ error) {
	repo, err := git.Open(ctx, workspace)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	head, err := repo.Commit(ctx, change.Head)
	if err == nil && head == "" {
		head, err = repo.Commit(ctx, "HEAD")
	}
	if err != nil || head == "" {
		return nil, err
	}
	deltas, err := repo.Deltas(ctx, change.Base, head, git.Scope{})
	for _, d := range deltas {
		files = append(files, filepath.Join(repo.Root(), d.Path()))
	}
	return files, err
}
