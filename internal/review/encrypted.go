package review

import (
	"cmp"
	"context"
	"fmt"

	"skillrun/internal/sys/git"
)

// encryptedFiles gives the reason for each changed file that is withheld for its git filter.
//
// A snapshot has left out the copies that are in the clear. A commit holds what the filter made, and that
// is reviewed if it is text, unless the commit took the filter away. An attribute that it adds hides nothing.
func (c Comparison) encryptedFiles(ctx context.Context, repo *git.Repo, deltas []git.Delta) (map[string]string, error) {
	reasons := map[string]string{}
	if !repo.Encrypts() {
		return reasons, nil
	}
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.Path(), cmp.Or(d.Old.Path, d.Path()))
	}
	before, beforeErr := repo.EncryptedAt(ctx, c.Base, paths)
	after, afterErr := repo.EncryptedAt(ctx, c.Head, paths)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	for _, d := range deltas {
		filter := c.encrypted[d.Path()]
		if was := before[cmp.Or(d.Old.Path, d.Path())]; filter == "" && was != "" {
			last, err := triage{repo: repo}.read(ctx, cmp.Or(d.New, d.Old))
			if err != nil {
				return nil, err
			}
			if last.binary() || d.New.ID == "" || d.Old.ID != "" && after[d.Path()] == "" {
				filter = was
			}
		}
		if filter != "" {
			reasons[d.Path()] = fmt.Sprintf("the git filter %.100q may encrypt it", filter)
		}
	}
	return reasons, nil
}
