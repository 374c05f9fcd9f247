package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/git"
	"skillrun/internal/text/lazy"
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
	case "uncommitted":
		return t.noteSameName(t.uncommitted(ctx, t.head.id))
	case "staged":
		return t.noteSameName(t.staged(ctx))
	}
	if from, to, ok := strings.Cut(name, ".."); ok && !strings.HasPrefix(to, "/") {
		return t.resolveRange(ctx, cmp.Or(from, "HEAD"), cmp.Or(strings.TrimPrefix(to, "."), "HEAD"))
	}
	return t.resolveName(ctx, name)
}

// workInProgress is all that the branch adds to the default branch, committed or not. If
// there is no telling what that is it fails, or a stray file would be the whole review.
func (t targetResolver) workInProgress(ctx context.Context) (Comparison, error) {
	if t.head.id == "" {
		return t.uncommitted(ctx, "")
	}
	branch, err := t.againstDefault(ctx, t.head)
	if err != nil {
		return Comparison{}, fmt.Errorf("%w. For only the uncommitted work, give the target `uncommitted`", err)
	}
	work, err := t.uncommitted(ctx, branch.Base)
	if err != nil {
		return Comparison{}, err
	}
	work.Tip = branch.Tip
	switch edits, err := t.repo.Deltas(ctx, work.Base, work.Head, t.scope); {
	case err != nil:
		return Comparison{}, err
	case len(edits) == 0:
		branch.WhyEmpty = "there is no uncommitted work, and " + branch.WhyEmpty
		return branch, nil
	case branch.Base == t.head.id:
		return work, nil
	}
	work.Base, work.Target, work.What = branch.Base, branch.Target+" and uncommitted", branch.What+", and the uncommitted work"
	work.WhyEmpty = "the uncommitted work undoes all that " + t.head.name + " adds"
	return work, nil
}

// uncommitted compares the work tree with HEAD. Files that were encrypted at the commit base stay out of it.
func (t targetResolver) uncommitted(ctx context.Context, base string) (Comparison, error) {
	withheld, err := permission.AlwaysWithheld(ctx, t.repo.Root())
	if err != nil {
		return Comparison{}, err
	}
	s, err := t.repo.SnapshotWorkTree(ctx, base, func(path string) bool { return withheld(path) != "" })
	if err != nil {
		return Comparison{}, err
	}
	why := "there is no uncommitted work. Give no target for all that the branch adds"
	if t.head.id == "" {
		why = "there are no commits and no files yet"
	}
	return t.againstHead(ctx, s, Comparison{Target: "uncommitted", What: "Uncommitted work", WhyEmpty: why})
}

func (t targetResolver) staged(ctx context.Context) (Comparison, error) {
	s, err := t.repo.SnapshotIndex(ctx)
	if err != nil {
		return Comparison{}, err
	}
	const why = "nothing is staged. Stage files with `git add`, or give the target `uncommitted`"
	return t.againstHead(ctx, s, Comparison{Target: "staged", What: "Staged changes", WhyEmpty: why})
}

// againstHead gives c its sides: HEAD and a snapshot.
func (t targetResolver) againstHead(ctx context.Context, s git.Snapshot, c Comparison) (_ Comparison, err error) {
	c.Base, c.Head, c.snapshot = t.head.id, s.Tree, s
	if c.Base == "" {
		c.What += " before the first commit"
		c.Base, err = t.repo.EmptyTree(ctx)
		return c, err
	}
	c.What += fmt.Sprintf(" on %s (%.7s)", t.head.name, t.head.id)
	return c, nil
}

// noteSameName says how to name a branch or tag that is called like the target.
func (t targetResolver) noteSameName(c Comparison, err error) (Comparison, error) {
	if ref := t.refs.expand(c.Target); ref != "" {
		note := fmt.Sprintf(" (not %s, which is a target under that full name)", ref)
		c.What, c.WhyEmpty = c.What+note, c.WhyEmpty+note
	}
	return c, err
}

func (t targetResolver) resolveRange(ctx context.Context, from, to string) (Comparison, error) {
	base, baseErr := t.find(ctx, from)
	head, headErr := t.find(ctx, to)
	if err := cmp.Or(baseErr, headErr); err != nil {
		return Comparison{}, err
	}
	return t.sinceMergeBase(ctx, head, base)
}

// resolveName resolves a single name, whose kind says what it is compared with.
func (t targetResolver) resolveName(ctx context.Context, name string) (Comparison, error) {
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
	return t.sinceMergeBase(ctx, t.head, rev)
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
		return Comparison{}, errNoDefaultBranch(head)
	}
	// A clone of one branch, as CI makes it, says nothing of which is the default.
	if t.refs.namedDefault() == "" {
		if shallow, err := t.repo.Shallow(ctx); shallow || err != nil {
			return Comparison{}, cmp.Or(err, errNoDefaultBranch(head))
		}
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
		c, err := t.sinceMergeBase(ctx, head, base)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if best.Base == "" {
			best = c
			continue
		}
		// An older or equal merge base is an ancestor of the best so far, and so is an older tip.
		common, baseErr := t.repo.MergeBase(ctx, c.Base, best.Base)
		commonTip, tipErr := t.repo.MergeBase(ctx, c.Tip, best.Tip)
		switch {
		case baseErr != nil || tipErr != nil:
			return Comparison{}, cmp.Or(baseErr, tipErr)
		case common != c.Base:
			best = c
		case commonTip == best.Tip:
			best.Tip = c.Tip
		}
	}
	if best.Base == "" {
		return Comparison{}, firstErr
	}
	return best, nil
}

func errNoDefaultBranch(head revision) error {
	return fmt.Errorf("there is no default branch to compare %s with: name a base, as in `BASE..%[1]s`, or fetch one with `git fetch origin main:main`", head.name)
}

// sinceMergeBase compares head with its merge base with base.
func (t targetResolver) sinceMergeBase(ctx context.Context, head, base revision) (Comparison, error) {
	common, err := t.repo.MergeBase(ctx, base.id, head.id)
	if err != nil {
		return Comparison{}, err
	}
	if common == "" {
		return Comparison{}, t.historyError(ctx, fmt.Sprintf("%s and %s share no commit", base.name, head.name), ": their histories are unrelated, so name a base that "+head.name+" grew from")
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
		Tip:      base.id,
		What:     fmt.Sprintf("What %s adds %s %s (%.7s..%.7s)", head.name, relation, base.name, common, head.id),
		WhyEmpty: why + ". Try `HEAD` for the last commit, `HEAD~3` for the last three, or another branch",
	}, nil
}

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
		return t.historyError(ctx, problem, ": `git log --oneline` lists the commits")
	}
	if near := t.refs.nearest(name); near != "" {
		return fmt.Errorf("%s: did you mean %q?", problem, near)
	}
	return fmt.Errorf("%s: `git branch --all` lists the branches, and `git fetch origin %s:%[2]s` fetches one", problem, name)
}

// historyError returns an error that ends with advice. In a shallow clone, the advice is to fetch the rest.
func (t targetResolver) historyError(ctx context.Context, problem, advice string) error {
	shallow, err := t.repo.Shallow(ctx)
	if shallow {
		advice = " in this shallow clone: fetch the history with `git fetch --unshallow` (with actions/checkout, set fetch-depth: 0)"
	}
	return cmp.Or(err, errors.New(problem+advice))
}
