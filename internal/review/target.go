package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"skillrun/internal/git"
	"skillrun/internal/lazy"
)

// A targetResolver turns the name of a target into a Comparison.
type targetResolver struct {
	repo  *git.Repo
	scope git.Scope
	refs  branchSet
	head  revision // its id is empty before the first commit
}

// A revision is a commit under the name that the user knows it by.
type revision struct {
	name, id string
	ref      string // in full, if the name is a branch or tag
}

var commitIDPattern = lazy.Regexp(`^[0-9a-fA-F]{4,64}$`)

func resolveTarget(ctx context.Context, repo *git.Repo, name string, scope git.Scope) (Comparison, error) {
	refs, refsErr := repo.Refs(ctx)
	branch, branchErr := repo.Branch(ctx)
	id, idErr := repo.Commit(ctx, "HEAD")
	if err := cmp.Or(refsErr, branchErr, idErr); err != nil {
		return Comparison{}, err
	}
	t := targetResolver{repo, scope, refs, revision{name: "HEAD", id: id}}
	if branch != "" {
		t.head.name, t.head.ref = branch, "refs/heads/"+branch
	}

	switch name {
	case "":
		return t.workInProgress(ctx)
	case "staged":
		return t.staged(ctx)
	}
	if from, to, ok := strings.Cut(name, ".."); ok && !strings.HasPrefix(to, "/") {
		return t.between(ctx, cmp.Or(from, "HEAD"), cmp.Or(strings.TrimPrefix(to, "."), "HEAD"))
	}
	return t.named(ctx, name)
}

func (t targetResolver) workInProgress(ctx context.Context) (Comparison, error) {
	c, err := t.snapshot(ctx, "uncommitted", "Uncommitted work", t.repo.SnapshotWorkTree)
	if err != nil {
		return Comparison{}, err
	}
	if t.head.id == "" {
		c.WhyEmpty = "there are no commits and no files yet"
		return c, nil
	}
	if deltas, err := t.repo.Deltas(ctx, c.Base, c.Head, t.scope); err != nil || len(deltas) > 0 {
		return c, err
	}
	c, err = t.againstDefault(ctx, t.head)
	c.WhyEmpty = "there is no uncommitted work, and " + c.WhyEmpty
	return c, err
}

func (t targetResolver) staged(ctx context.Context) (Comparison, error) {
	c, err := t.snapshot(ctx, "staged", "Staged changes", t.repo.SnapshotIndex)
	c.WhyEmpty = "nothing is staged. Stage files with `git add`, or give no target for all uncommitted work"
	return c, err
}

func (t targetResolver) snapshot(ctx context.Context, target, what string, take func(context.Context) (string, error)) (c Comparison, err error) {
	c = Comparison{Target: target, Base: t.head.id, What: fmt.Sprintf("%s on %s (%.7s)", what, t.head.name, t.head.id)}
	if c.Base == "" {
		c.What = what + " before the first commit"
		if c.Base, err = t.repo.EmptyTree(ctx); err != nil {
			return Comparison{}, err
		}
	}
	c.Head, err = take(ctx)
	return c, err
}

func (t targetResolver) between(ctx context.Context, from, to string) (Comparison, error) {
	base, baseErr := t.find(ctx, from)
	head, headErr := t.find(ctx, to)
	if err := cmp.Or(baseErr, headErr); err != nil {
		return Comparison{}, err
	}
	return t.added(ctx, head, base)
}

// named resolves a single name, whose kind says what it is compared with.
func (t targetResolver) named(ctx context.Context, name string) (Comparison, error) {
	rev, err := t.find(ctx, name)
	switch {
	case err != nil:
		return Comparison{}, err
	case name == "HEAD", name == "@", rev.ref == "" && commitIDPattern().MatchString(name):
		return t.commit(ctx, rev)
	case branchOfRef(rev.ref) != "" && !t.refs.isDefault(rev.ref), name == "FETCH_HEAD", strings.HasPrefix(name, "refs/pull/"):
		return t.againstDefault(ctx, rev)
	case t.head.id == "":
		return Comparison{}, errNoCommits
	case name == t.refs.defaultName():
		return t.againstDefault(ctx, t.head)
	}
	return t.added(ctx, t.head, rev)
}

func (t targetResolver) commit(ctx context.Context, rev revision) (Comparison, error) {
	c := Comparison{Target: fmt.Sprintf("%.7s", rev.id), Head: rev.id}
	c.WhyEmpty = fmt.Sprintf("commit %s changes no files", c.Target)
	parent, err := t.repo.FirstParent(ctx, rev.id)
	if err != nil {
		return Comparison{}, err
	}
	if parent == "" {
		c.What = fmt.Sprintf("Commit %s, which has no parent", c.Target)
		c.Base, err = t.repo.EmptyTree(ctx)
		return c, err
	}
	c.What = fmt.Sprintf("Commit %s against its first parent, %.7s", c.Target, parent)
	if c.Base, err = t.repo.Commit(ctx, parent); err == nil && c.Base == "" {
		err = fmt.Errorf("this shallow clone lacks the parent of commit %s: fetch it with `git fetch --deepen=1` (with actions/checkout, set fetch-depth: 2)", c.Target)
	}
	return c, err
}

// againstDefault compares head with the default branch. Of its copies, such as main and
// origin/main, it takes the one with the newest merge base: against a stale copy, other
// people's commits would count as head's.
func (t targetResolver) againstDefault(ctx context.Context, head revision) (Comparison, error) {
	copies := t.refs.defaultCopies()
	if len(copies) == 0 {
		return Comparison{}, fmt.Errorf("there is no default branch to compare %s with: name a base, as in `BASE..%[1]s`, or fetch one with `git fetch origin main:main`", head.name)
	}
	var best Comparison
	var firstErr error
	for _, ref := range copies {
		if ref == head.ref && len(copies) > 1 {
			continue // on the default branch, what is not pushed is the change
		}
		base, err := t.find(ctx, ref)
		if err != nil {
			return Comparison{}, err
		}
		base.name = shortRef(ref)
		c, err := t.added(ctx, head, base)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if best.Base == "" {
			best = c
			continue
		}
		// An older or equal merge base is an ancestor of the best so far.
		common, err := t.repo.MergeBase(ctx, c.Base, best.Base)
		if err != nil {
			return Comparison{}, err
		}
		if common != c.Base {
			best = c
		}
	}
	if best.Base == "" {
		return Comparison{}, firstErr
	}
	return best, nil
}

// added compares head with its merge base with base.
func (t targetResolver) added(ctx context.Context, head, base revision) (Comparison, error) {
	common, err := t.repo.MergeBase(ctx, base.id, head.id)
	if err != nil {
		return Comparison{}, err
	}
	if common == "" {
		return Comparison{}, t.unlessShallow(ctx, fmt.Sprintf("%s and %s share no commit", base.name, head.name), ": their histories are unrelated, so name a base that "+head.name+" grew from")
	}
	relation := "since"
	if branchOfRef(base.ref) != "" {
		relation = "to"
	}
	why := fmt.Sprintf("%s adds nothing %s %s", head.name, relation, base.name)
	if head.ref == base.ref && t.refs.isDefault(head.ref) {
		why = head.name + " is the default branch"
	}
	return Comparison{
		Target:   base.name + "..." + head.name,
		Base:     common,
		Head:     head.id,
		What:     fmt.Sprintf("What %s adds %s %s (%.7s..%.7s)", head.name, relation, base.name, common, head.id),
		WhyEmpty: why + ". Try `HEAD` for the last commit, `HEAD~3` for the last three, or another branch",
	}, nil
}
