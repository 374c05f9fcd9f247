package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/git"
	"skillrun/internal/lazy"
	"skillrun/internal/review"
	"skillrun/internal/term"
)

// A request's title and description go into every reviewer's prompt.
const (
	maxTitle       = 300 // bytes
	maxDescription = 8000
)

var onlyPaths = lazy.Regexp(`^(\s*$|\s+--(\s|$))`)

// Collect gathers the change that target names. 123, #123, !123 and a URL name a
// request, which is fetched and compared with its merge base; paths after "--"
// narrow it. Any other target is as for [review.Collect].
func (f *Forges) Collect(ctx context.Context, target string) (review.Change, error) {
	// A few at a time, so that the first reviews of a batch start while the others are collected.
	if err := f.reading.take(ctx); err != nil {
		return review.Change{}, err
	}
	defer f.reading.give()
	word, paths, ok := cutRequest(target)
	if !ok {
		return review.Collect(ctx, f.dir, target)
	}
	if !onlyPaths().MatchString(paths) {
		return review.Change{}, fmt.Errorf("%q is more than one target: review several with batch-review, and put paths after `--`", withoutUser(target))
	}
	w, err := f.openWorkspace(ctx)
	if err != nil {
		return review.Change{}, err
	}
	if w.isCommit(ctx, word) {
		return review.Collect(ctx, f.dir, target)
	}
	a, err := w.locate(word)
	if err != nil {
		return review.Change{}, err
	}
	r, err := w.fetch(ctx, a)
	if err != nil {
		return review.Change{}, err
	}
	change, err := review.Collect(ctx, f.dir, r.base+"..."+r.head+paths)
	if err != nil {
		return review.Change{}, err
	}

	change.Request = review.Request{URL: r.url, Number: a.number, Title: term.Cut(r.title, maxTitle), Description: term.Cut(r.description, maxDescription)}
	_, narrowed, isNarrowed := strings.Cut(change.Target, " -- ")
	change.Target = w.shortest(a)
	change.Summary = fmt.Sprintf("%s%s (%.7s..%.7s)", strings.ToUpper(a.name()[:1]), a.name()[1:], r.base, r.head)
	if isNarrowed {
		change.Target += " -- " + narrowed
		change.Summary += ", in " + narrowed
	}
	if len(change.Files)+len(change.Skipped) == 0 {
		change.Summary += ": no file changed"
	}
	return change, nil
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
	// A repository that was renamed says so here, and git follows no redirect with a token.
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
	home, err := w.home()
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
		targets[i] = address{home, number}.short()
	}
	return targets, nil
}
