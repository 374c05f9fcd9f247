package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"skillrun/internal/git"
	"skillrun/internal/review"
)

// Posted says what became of a report's findings.
type Posted struct {
	URL      string `json:"url"`      // of the review, or of the last one if there was nothing new
	Inline   int    `json:"inline"`   // comments on their lines
	InBody   int    `json:"in_body"`  // findings that could not be pinned
	Repeated int    `json:"repeated"` // left out, as they had been posted before
}

// Post publishes a report on its request as one review, without the findings that
// the same account has posted there before. If none is left, and the files that
// could not be reviewed are the same as last time, it posts nothing.
func (f *Forges) Post(ctx context.Context, r review.Report) (Posted, error) {
	if r.URL == "" {
		return Posted{}, fmt.Errorf("cannot post: %s is a local change, not a pull or merge request: give the request's number or URL as the target, or leave out --post", r.Target)
	}
	a, err := parseRequestURL(f.sites, r.URL)
	if err != nil {
		return Posted{}, err
	}
	if a.token.secret == "" || a.token.job {
		return Posted{}, fmt.Errorf("cannot post on %s without a token: %s", a.name(), a.howToSetToken())
	}
	files, err := f.readFiles(ctx, r)
	if err != nil {
		return Posted{}, err
	}
	if err := f.posting.take(ctx); err != nil {
		return Posted{}, err
	}
	defer f.posting.give()
	c, err := connect(a.repository)
	if err != nil {
		return Posted{}, err
	}
	posted, err := post(ctx, c, a, r, files)
	if err != nil {
		return Posted{}, a.explain(err, "post on "+a.name())
	}
	return posted, nil
}

func post(ctx context.Context, c client, a address, r review.Report, files map[string]sourceFile) (Posted, error) {
	account, err := c.account(ctx)
	if err != nil {
		return Posted{}, err
	}
	comments, err := c.comments(ctx, a.number)
	if err != nil {
		return Posted{}, err
	}
	s := signer{account, a}
	before := s.history(comments)
	d := newDraft(s, r, files, before.marks)
	if len(d.entries) == 0 && d.state == before.state {
		return d.outcome(before.url), nil
	}
	shown, err := c.diff(ctx, a.number, r.Head)
	if err != nil {
		return Posted{}, err
	}
	d.pin(shown, files)
	url, err := c.publish(ctx, a.number, d)
	if refused, ok := errors.AsType[*refusal](err); err != nil && (!ok || refused.status >= http.StatusInternalServerError) {
		// It may be only the answer that was lost. Sending it again could post it twice.
		comments, checkErr := c.comments(ctx, a.number)
		if after := s.history(comments); checkErr == nil && after.state == d.state && after.url != before.url {
			return d.outcome(after.url), nil
		}
	}
	return d.outcome(url), err
}

// readFiles reads the files that have findings, as they were reviewed.
func (f *Forges) readFiles(ctx context.Context, r review.Report) (map[string]sourceFile, error) {
	repo, err := git.Open(ctx, f.dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	if id, err := repo.Commit(ctx, r.Head); err != nil {
		return nil, err
	} else if id == "" {
		return nil, fmt.Errorf("cannot post: the commit that was reviewed is not in this repository: fetch it with `git fetch origin %s`", r.Head)
	}
	tree, err := repo.Tree(ctx, r.Head)
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, finding := range r.Findings {
		wanted[finding.Path] = true
	}
	files := map[string]sourceFile{}
	for _, entry := range tree {
		if wanted[entry.Path] && entry.Kind != git.Submodule && !entry.Huge() {
			text, err := repo.Blob(ctx, entry.ID)
			if err != nil {
				return nil, err
			}
			files[entry.Path] = newSourceFile(strings.ReplaceAll(string(text), "\r\n", "\n"))
		}
	}
	return files, nil
}
