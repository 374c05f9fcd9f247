package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var errNoCommits = errors.New("there are no commits yet: give no target to review the files as they are")

func (t targetResolver) find(ctx context.Context, name string) (revision, error) {
	if name == "HEAD" || name == "@" {
		if t.head.id == "" {
			return revision{}, errNoCommits
		}
		return t.head, nil
	}
	ref := t.refs.expand(name)
	id, err := t.repo.Commit(ctx, cmp.Or(ref, name))
	switch {
	case err != nil:
		return revision{}, err
	case id == "":
		return revision{}, t.notFound(ctx, name)
	case ref == "" && commitIDPattern().MatchString(name):
		name = id[:7]
	}
	return revision{name, id, ref}, nil
}

func (t targetResolver) notFound(ctx context.Context, name string) error {
	problem := fmt.Sprintf("%q is not a branch, tag or commit", name)
	if _, err := os.Lstat(filepath.Join(t.scope.Dir, name)); err == nil {
		return fmt.Errorf("%s: to review a path, put it after `--`, as in `-- %s`", problem, quoteTargetPaths([]string{name}))
	}
	if strings.ContainsAny(name, "~^{:") || commitIDPattern().MatchString(name) {
		return t.unlessShallow(ctx, problem, ": `git log --oneline` lists the commits")
	}
	if near := t.refs.nearest(name); near != "" {
		return fmt.Errorf("%s: did you mean %q?", problem, near)
	}
	return fmt.Errorf("%s: `git branch --all` lists the branches, and `git fetch origin %s:%[2]s` fetches one", problem, name)
}

// unlessShallow gives a problem its cure, which in a shallow clone is to fetch the rest.
func (t targetResolver) unlessShallow(ctx context.Context, problem, cure string) error {
	shallow, err := t.repo.Shallow(ctx)
	if shallow {
		cure = " in this shallow clone: fetch the history with `git fetch --unshallow` (with actions/checkout, set fetch-depth: 0)"
	}
	return cmp.Or(err, errors.New(problem+cure))
}
