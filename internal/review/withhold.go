package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillrun/internal/sys/git"
)

// gitCryptFilter is the name of git-crypt's filter, or its start if the key has a name.
const gitCryptFilter = "git-crypt"

// A withholdRule says why a file may not reach a model, by its path from the root, or "" if it may.
type withholdRule func(path string) string

// reason covers both names of a file, as a diff shows both of its sides. How is "renamed" or "copied".
func (withheld withholdRule) reason(path, how, from string) string {
	if why := withheld(path); why != "" || from == "" || from == path {
		return why
	}
	if why := withheld(from); why != "" {
		return how + " from " + pathText(from) + ": " + why
	}
	return ""
}

// withhold puts the deltas that may not reach a model in Skipped, and returns the others.
func (c *collector) withhold(ctx context.Context, deltas []git.Delta, snapshot git.Snapshot, narrowed bool) ([]git.Delta, error) {
	filters, filtersErr := c.encryptingFilters(ctx, deltas)
	oldPaths, err := c.oldPaths(ctx, deltas, narrowed)
	copied := c.copiedFrom(deltas)
	return slices.DeleteFunc(deltas, func(d git.Delta) bool {
		reason := cmp.Or(
			c.withheld.reason(d.Path(), "renamed", cmp.Or(d.Old.Path, oldPaths[d.Path()])),
			c.withheld.reason(d.Path(), "copied", copied[d.New.ID]),
		)
		// A change must not hide new code by writing it into a secret file that it renames.
		_, program := languageOf(d.New.Path)
		failed := reason != "" && program && c.withheld(d.Path()) == "" && copied[d.New.ID] == "" && d.New.ID != d.Old.ID
		if filter := cmp.Or(snapshot.Encrypted[d.Path()], filters[d.Path()]); reason == "" && filter != "" {
			reason = fmt.Sprintf("the git filter %.100q may encrypt it", filter)
		}
		if reason != "" {
			c.Skipped = append(c.Skipped, Skipped{Path: pathText(d.Path()), Reason: reason, Withheld: true, Failed: failed})
		}
		return reason != ""
	}), cmp.Or(filtersErr, err)
}

// copiedFrom maps the id of each new content to a withheld file of the base that has it too, or to "".
func (c *collector) copiedFrom(deltas []git.Delta) map[string]string {
	sources := map[string]string{}
	for _, d := range deltas {
		if d.New.Size > 0 && d.New.ID != d.Old.ID {
			sources[d.New.ID] = ""
		}
	}
	for _, e := range c.base.Listing {
		if source, changed := sources[e.ID]; changed && source == "" && c.withheld(e.Path) != "" {
			sources[e.ID] = e.Path
		}
	}
	return sources
}

// oldPaths maps the renamed files of the whole change to their old paths, if a withheld file may be among
// those. A narrowed comparison takes a file that came from outside its paths for a new one.
func (c *collector) oldPaths(ctx context.Context, deltas []git.Delta, narrowed bool) (map[string]string, error) {
	if !narrowed || !slices.ContainsFunc(deltas, func(d git.Delta) bool { return d.Old.ID == "" }) {
		return nil, nil
	}
	deleted, err := c.repo.Deleted(ctx, c.Base, c.Head)
	if err != nil || all(deleted, func(path string) bool { return c.withheld(path) == "" }) {
		return nil, err
	}
	whole, err := c.repo.Deltas(ctx, c.Base, c.Head, git.Scope{})
	old := map[string]string{}
	for _, d := range whole {
		old[d.Path()] = d.Old.Path
	}
	return old, err
}

// encryptingFilters maps each changed file that is withheld for a filter that the base gives it to that filter.
// A commit holds what the filter made, and that is reviewed if it is text, unless the commit took the
// filter away. An attribute that the change adds hides nothing.
func (c *collector) encryptingFilters(ctx context.Context, deltas []git.Delta) (map[string]string, error) {
	if gitCrypt, err := usesGitCrypt(ctx, c.base); err != nil || !gitCrypt && !c.repo.Encrypts() {
		return nil, err
	}
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.Path(), cmp.Or(d.Old.Path, d.Path()))
	}
	before, beforeErr := c.repo.EncryptedAt(ctx, c.Base, paths)
	after, afterErr := c.repo.EncryptedAt(ctx, c.Head, paths)
	filters := map[string]string{}
	for _, d := range deltas {
		if filter := before[cmp.Or(d.Old.Path, d.Path())]; filter != "" {
			last, err := c.read(ctx, cmp.Or(d.New, d.Old))
			if err != nil {
				return nil, err
			}
			// git-crypt never makes text, so text under it was committed in the clear.
			if last.isBinary() || strings.HasPrefix(filter, gitCryptFilter) || d.New.ID == "" || d.Old.ID != "" && after[d.Path()] == "" {
				filters[d.Path()] = filter
			}
		}
	}
	return filters, cmp.Or(beforeErr, afterErr)
}

// usesGitCrypt reports whether the attributes in a tree name git-crypt, of which a locked clone's settings say nothing.
func usesGitCrypt(ctx context.Context, t tree) (bool, error) {
	for _, e := range t.Listing {
		if path.Base(e.Path) == ".gitattributes" && e.Size > 0 {
			if text, err := t.read(ctx, e); err != nil || strings.Contains(text, "filter="+gitCryptFilter) {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// Recheck takes out of a change that was collected earlier what may no longer reach a model.
func Recheck(ctx context.Context, dir string, change Change) (Change, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return change, err
	}
	defer repo.Close()
	c, err := newCollector(ctx, repo, change)
	if err != nil {
		return change, err
	}
	c.Skipped, c.Folders, c.Rules = slices.Clone(c.Skipped), []Folder{}, c.Rules[:0:0]
	c.Files = slices.DeleteFunc(slices.Clone(c.Files), func(f File) bool {
		reason := c.withheld.reason(f.Path, "renamed", f.OldPath)
		if reason != "" {
			c.Skipped = append(c.Skipped, Skipped{Path: f.Path, Reason: reason, Withheld: true})
		}
		return reason != ""
	})
	return c.finish(ctx)
}
