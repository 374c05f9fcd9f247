package forge

import (
	"context"
	"fmt"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/sys/git"
	"skillrun/internal/text/term"
)

// A request's title and description go into every reviewer's prompt.
const (
	maxTitle       = 300 // bytes
	maxDescription = 8000
)

// Collect gathers the change that target names. 123, #123, !123 and a URL name a
// request, which is fetched and compared with its merge base; paths after "--"
// narrow it. Any other target is as for [review.Collect].
func (f *Forges) Collect(ctx context.Context, target string) (review.Change, error) {
	target = withoutUser(target)
	change, err := f.collect(ctx, target)
	change.Args = target
	return change, err
}

func (f *Forges) collect(ctx context.Context, target string) (review.Change, error) {
	if err := f.reading.Acquire(ctx, 1); err != nil {
		return review.Change{}, err
	}
	defer f.reading.Release(1)
	name, paths, err := review.ParseTarget(target)
	if err != nil {
		return review.Change{}, err
	}
	if looksLikeRequest(name) {
		w, err := f.openWorkspace(ctx)
		if err != nil {
			return review.Change{}, err
		}
		defer w.repo.Close()
		if !w.isCommit(ctx, name) {
			return w.collect(ctx, name, git.Scope{Dir: f.dir, Paths: paths})
		}
	}
	return review.Collect(ctx, f.dir, target)
}

func (w workspace) collect(ctx context.Context, name string, scope git.Scope) (review.Change, error) {
	a, err := w.locate(name)
	if err != nil {
		return review.Change{}, err
	}
	r, err := w.fetch(ctx, a)
	if err != nil {
		return review.Change{}, err
	}
	c := review.Comparison{
		Target: w.shortest(a), Base: r.base, Head: r.head,
		What:     fmt.Sprintf("%s%s (%.7s..%.7s)", strings.ToUpper(a.name()[:1]), a.name()[1:], r.base, r.head),
		WhyEmpty: a.name() + " changes no files",
	}
	change, err := c.Collect(ctx, w.repo, scope)
	change.Request = review.Request{URL: r.url, Number: a.number, Title: term.Cut(r.title, maxTitle), Description: term.Cut(r.description, maxDescription)}
	return change, err
}

// shortest returns the shortest target that names a.
func (w workspace) shortest(a address) string {
	if home, err := w.home(); err == nil && home.is(a.repository) {
		return a.short()
	}
	return a.url()
}

// fetch brings a request's commits here, and returns it with their merge base as its base.
func (w workspace) fetch(ctx context.Context, a address) (request, error) {
	c, err := connect(a.repository)
	if err != nil {
		return request{}, err
	}
	r, err := c.request(ctx, a.number)
	if err != nil {
		return request{}, a.explain(err, "read "+a.name())
	}
	if r.base == "" || r.head == "" {
		return request{}, fmt.Errorf("%s has no commits to compare yet: if it is new, try again in a moment", a.name())
	}
	source := git.Source{URL: w.localCopy(a.repository)}
	// If the repository was renamed, the request's URL has the new name. Git needs that,
	// as it follows no redirect with a token.
	if now, err := parseRequestURL([]site{a.site}, r.url); err == nil && now.site == a.site {
		a.path = now.path
	}
	if source.URL == "" {
		source = git.Source{URL: a.repository.url() + ".git", Authorization: a.gitAuthorization()}
	}
	// Asking for the commits, not for the request's ref, leaves no room for a push in between.
	base, err := w.repo.FetchMergeBase(ctx, source, r.base, r.head)
	switch {
	case ctx.Err() != nil:
		return request{}, ctx.Err()
	case err != nil:
		return request{}, fmt.Errorf("cannot fetch %s: %s\nCheck that %s may read the repository's contents, or fetch it yourself and run again: git fetch origin %s %s",
			a.name(), a.redact(err.Error()), a.kind.tokenVariable, r.base, r.head)
	case base == "":
		return request{}, fmt.Errorf("%s shares no commit with the branch that it is for: rebase it on that branch", a.name())
	}
	r.url, r.base = a.url(), base
	return r, nil
}
