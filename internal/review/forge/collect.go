package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
func (f *Forges) Collect(ctx context.Context, target string) (change review.Change, _ error) {
	target = withoutUser(target)
	defer func() { change.Args = target }()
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
func (w workspace) shortest(a requestRef) string {
	if home, err := w.defaultRepository(); err == nil && home.is(a.repository) {
		return a.short()
	}
	return a.url()
}

// fetch brings a request's commits here, and returns it with their merge base as its base.
func (w workspace) fetch(ctx context.Context, a requestRef) (pullRequest, error) {
	c, err := connect(a.repository)
	if err != nil {
		return pullRequest{}, err
	}
	r, err := c.request(ctx, a.number)
	if err != nil {
		return pullRequest{}, a.explain(err, "read "+a.name())
	}
	if r.base == "" || r.head == "" {
		return pullRequest{}, fmt.Errorf("%s has no commits to compare yet: if it is new, try again in a moment", a.name())
	}
	source := git.Source{URL: w.localCopy(a.repository)}
	// If the repository was renamed, the request's URL has the new name. Git needs that,
	// as it follows no redirect with a token.
	if now, err := parseRequestURL([]server{a.server}, r.url); err == nil && now.server == a.server {
		a.path = now.path
	}
	if source.URL == "" {
		source = git.Source{URL: a.repository.url() + ".git", Authorization: a.gitAuthorization()}
	}
	// Asking for the commits, not for the request's ref, leaves no room for a push in between.
	base, err := w.repo.FetchMergeBase(ctx, source, r.base, r.head)
	switch {
	case ctx.Err() != nil:
		return pullRequest{}, ctx.Err()
	case err != nil:
		return pullRequest{}, fmt.Errorf("cannot fetch %s: %s\nCheck that %s may read the repository's contents, or fetch it yourself and run again: git fetch origin %s %s",
			a.name(), a.redact(err.Error()), a.kind.tokenVariable, r.base, r.head)
	case base == "":
		return pullRequest{}, fmt.Errorf("%s shares no commit with the branch that it is for: rebase it on that branch", a.name())
	}
	r.url, r.base = a.url(), base
	return r, nil
}

// Targets returns each word as a target, without repeats. The word "open" stands
// for every open request, oldest first. A word that names nothing is kept, so that
// it fails alone when it is collected.
func (f *Forges) Targets(ctx context.Context, words []string) ([]string, error) {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.TrimSpace(word) == "" })
	if len(words) == 0 {
		return nil, errors.New(`there is nothing to review: name requests or ranges, as in --args "12 15 main..topic", or give --args open for every open request`)
	}
	if slices.Contains(words, "--") {
		return nil, errors.New(`paths belong to one target: quote them with it, as in --args "'12 -- src' 15"`)
	}
	w, err := f.openWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	defer w.repo.Close()
	targets, seen := []string{}, map[string]bool{}
	for _, word := range words {
		named := []string{withoutUser(word)}
		if word == "open" {
			if named, err = w.open(ctx); err != nil {
				return nil, err
			}
		}
		for _, target := range named {
			key := target
			if a, err := w.locate(target); err == nil && !strings.Contains(target, " ") {
				key = strings.ToLower(a.url())
			}
			if !seen[key] {
				seen[key] = true
				targets = append(targets, target)
			}
		}
	}
	return targets, nil
}

func (w workspace) open(ctx context.Context) ([]string, error) {
	home, err := w.defaultRepository()
	if err != nil {
		return nil, err
	}
	c, err := connect(home)
	if err != nil {
		return nil, err
	}
	numbers, err := c.open(ctx)
	if err != nil {
		return nil, home.explain(err, "list the "+home.kind.noun+"s of "+home.path)
	}
	slices.Sort(numbers)
	targets := make([]string, len(numbers))
	for i, number := range numbers {
		targets[i] = requestRef{home, number}.short()
	}
	return targets, nil
}
