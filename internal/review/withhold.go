package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"skillrun/internal/harness/guard"
	"skillrun/internal/sys/git"
)

// A screen says why a file may not reach a model, by its path from the root, or "" if it may.
type screen func(path string) string

// reason holds for both names of a file, as a diff shows both of its sides. How is "renamed" or "copied".
func (withheld screen) reason(path, how, from string) string {
	if why := withheld(path); why != "" || from == "" || from == path {
		return why
	}
	if why := withheld(from); why != "" {
		return how + " from " + pathText(from) + ": " + why
	}
	return ""
}

// origins maps each renamed file to its old path. A narrowed comparison takes a file that came from
// outside its paths for a new one, so the whole change is compared if a withheld file has gone.
func (c Comparison) origins(ctx context.Context, base tree, deltas []git.Delta, scope git.Scope, withheld screen) (map[string]string, error) {
	if len(scope.Paths) > 0 && slices.ContainsFunc(deltas, func(d git.Delta) bool { return d.Old.ID == "" }) {
		deleted, err := base.repo.Deleted(ctx, c.Base, c.Head)
		if slices.ContainsFunc(deleted, func(path string) bool { return withheld(path) != "" }) {
			deltas, err = base.repo.Deltas(ctx, c.Base, c.Head, git.Scope{})
		}
		if err != nil {
			return nil, err
		}
	}
	origins := map[string]string{}
	for _, d := range deltas {
		origins[d.Path()] = d.Old.Path
	}
	return origins, nil
}

// withhold puts the deltas that may not reach a model in Skipped, and returns the others.
func (c *Change) withhold(deltas []git.Delta, origins map[string]string, base tree, withheld screen) []git.Delta {
	sources := map[string]string{} // by the content of a changed file, a withheld file of the base that has it too
	for _, d := range deltas {
		if d.New.Size > 0 && d.New.ID != d.Old.ID {
			sources[d.New.ID] = ""
		}
	}
	for _, e := range base.entries {
		if source, changed := sources[e.ID]; changed && source == "" && withheld(e.Path) != "" {
			sources[e.ID] = e.Path
		}
	}
	return slices.DeleteFunc(deltas, func(d git.Delta) bool {
		reason := withheld.reason(d.Path(), "renamed", cmp.Or(d.Old.Path, origins[d.Path()]))
		if source := sources[d.New.ID]; reason == "" && source != "" {
			reason = withheld.reason(d.Path(), "copied", source)
		}
		if reason != "" {
			// A change must not hide new code by writing it into a secret file that it renames.
			_, program := languageOf(d.New.Path)
			unreviewed := program && withheld(d.Path()) == "" && sources[d.New.ID] == "" && d.New.ID != d.Old.ID
			c.Skipped = append(c.Skipped, Skipped{Path: pathText(d.Path()), Reason: reason, Withheld: true, Failed: unreviewed})
		}
		return reason != ""
	})
}

// Rescreen takes out of a change that was collected earlier what may no longer reach a model.
func Rescreen(ctx context.Context, dir string, c Change) (Change, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return c, err
	}
	defer repo.Close()
	withheld, err := guard.Withheld(ctx, repo.Root(), guard.Change{Base: c.Base, Head: c.Head})
	if err != nil {
		return c, err
	}
	c.Skipped = slices.Clone(c.Skipped)
	c.Files = slices.DeleteFunc(slices.Clone(c.Files), func(f File) bool {
		reason := screen(withheld).reason(f.Path, "renamed", f.OldPath)
		if reason != "" {
			c.Skipped = append(c.Skipped, Skipped{Path: f.Path, Reason: reason, Withheld: true})
		}
		return reason != ""
	})
	slices.SortFunc(c.Skipped, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	base, err := listTree(ctx, repo, c.Base)
	if err != nil {
		return c, err
	}
	c.Folders = []Folder{}
	err = c.collectGuidelines(ctx, base, withheld)
	return c, err
}
