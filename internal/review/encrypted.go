package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"skillrun/internal/sys/git"
)

// encryptedFiles gives the reason for each changed file that is withheld for its git filter.
//
// A snapshot has left out the copies that are in the clear. A commit holds what the filter made, and that
// is reviewed if it is text, unless the commit took the filter away. An attribute that it adds hides nothing.
func (c Comparison) encryptedFiles(ctx context.Context, base tree, deltas []git.Delta) (map[string]string, error) {
	gitCrypt, err := usesGitCrypt(ctx, base)
	if err != nil {
		return nil, err
	}
	var paths []string // stays empty, and so starts no git, where nothing can be encrypted
	if gitCrypt || base.repo.Encrypts() {
		for _, d := range deltas {
			paths = append(paths, d.Path(), cmp.Or(d.Old.Path, d.Path()))
		}
	}
	before, beforeErr := base.repo.EncryptedAt(ctx, c.Base, paths)
	after, afterErr := base.repo.EncryptedAt(ctx, c.Head, paths)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return nil, err
	}
	reasons := map[string]string{}
	for _, d := range deltas {
		filter := c.encrypted[d.Path()]
		if was := before[cmp.Or(d.Old.Path, d.Path())]; filter == "" && was != "" {
			last, err := triage{repo: base.repo}.read(ctx, cmp.Or(d.New, d.Old))
			if err != nil {
				return nil, err
			}
			// git-crypt never makes text, so text under it was committed in the clear.
			if last.binary() || strings.HasPrefix(was, gitCryptFilter) || d.New.ID == "" || d.Old.ID != "" && after[d.Path()] == "" {
				filter = was
			}
		}
		if filter != "" {
			reasons[d.Path()] = fmt.Sprintf("the git filter %.100q may encrypt it", filter)
		}
	}
	return reasons, nil
}

// gitCryptFilter is the name of git-crypt's filter, or its start if the key has a name.
const gitCryptFilter = "git-crypt"

// usesGitCrypt reports whether the attributes in a tree name git-crypt, of which a locked clone's settings say nothing.
func usesGitCrypt(ctx context.Context, t tree) (bool, error) {
	for _, e := range t.entries {
		if path.Base(e.Path) == ".gitattributes" && e.Size > 0 {
			if text, err := t.read(ctx, e); err != nil || strings.Contains(text, "filter="+gitCryptFilter) {
				return err == nil, err
			}
		}
	}
	return false, nil
}
