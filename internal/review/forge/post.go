package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"skillrun/internal/review"
	"skillrun/internal/sys/git"
)

// Posted says what became of a report's findings.
type Posted struct {
	URL      string `json:"url"`      // of the review, or of the last one if there was nothing new
	Inline   int    `json:"inline"`   // comments on their lines
	InBody   int    `json:"in_body"`  // findings that have no comment on their line
	Repeated int    `json:"repeated"` // left out, as they had been posted before
}

// Post publishes a report on its request as one review, without the findings that
// the same account has posted there before. If none is left, and the files that
// could not be reviewed are the same as last time, it posts nothing.
func (f *Forges) Post(ctx context.Context, r review.Report) (Posted, error) {
	ref, err := f.destination(r.Target, r.URL)
	if err != nil {
		return Posted{}, err
	}
	repo, err := git.Open(ctx, f.dir)
	if err != nil {
		return Posted{}, err
	}
	defer repo.Close()
	files, err := readFiles(ctx, repo, r)
	if err != nil {
		return Posted{}, err
	}
	if err := f.posting.Acquire(ctx, 1); err != nil {
		return Posted{}, err
	}
	defer f.posting.Release(1)
	c, err := connect(ref.repository)
	if err != nil {
		return Posted{}, err
	}
	posted, err := post(ctx, c, ref, repo, r, files)
	if err != nil {
		return Posted{}, ref.explain(err, "post on "+ref.name())
	}
	return posted, nil
}

func post(ctx context.Context, c client, ref requestRef, repo *git.Repo, r review.Report, files map[string]sourceFile) (Posted, error) {
	account, err := c.account(ctx)
	if err != nil {
		return Posted{}, err
	}
	comments, err := c.comments(ctx, ref.number)
	if err != nil {
		return Posted{}, err
	}
	s := signer{account, ref}
	before := s.history(comments)
	d := newDraft(s, r, files, before.fingerprints)
	if len(d.findings) == 0 && d.state == before.state {
		return d.result(before.url), nil
	}
	shown, err := c.diff(ctx, ref.number)
	if neverAllowed(err) {
		shown, err = localDiff(ctx, repo, r, files)
	}
	if err != nil {
		return Posted{}, err
	}
	// This comes after the diff, so that a push in between shows.
	if d.current, err = c.request(ctx, ref.number); err != nil {
		return Posted{}, err
	}
	if !d.outdated() {
		d.placeComments(shown, files)
	}
	url, err := c.publish(ctx, ref.number, d)
	if mayHaveArrived(err) {
		// Sending it again could post it twice.
		comments, checkErr := c.comments(ctx, ref.number)
		if after := s.history(comments); checkErr == nil && after.state == d.state && after.url != before.url {
			return d.result(after.url), nil
		}
	}
	return d.result(url), err
}

// mayHaveArrived reports whether a write failed in a way that may have lost only its answer.
func mayHaveArrived(err error) bool {
	if refused, ok := errors.AsType[*statusError](err); ok {
		return refused.status >= http.StatusInternalServerError
	}
	return err != nil
}

// CheckPost says why a review of target could not be posted, as far as that is known without
// asking the forge. The url is that of the target's request, or "" for a local change.
func (f *Forges) CheckPost(target, url string) error {
	_, err := f.destination(target, url)
	return err
}

func (f *Forges) destination(target, url string) (requestRef, error) {
	if url == "" {
		return requestRef{}, fmt.Errorf("cannot post: %s is a local change, not a pull or merge request: give the request's number or URL as the target, or leave out --post", target)
	}
	ref, err := parseRequestURL(f.servers, url)
	if err != nil {
		return requestRef{}, err
	}
	return ref, ref.checkToken()
}

// CheckTokens returns an error if one of the targets is a request that no token can post on.
// It passes over local changes, and over targets that will fail when they are collected.
func (f *Forges) CheckTokens(ctx context.Context, targets []string) error {
	w, err := f.openWorkspace(ctx)
	if err != nil {
		return err
	}
	defer w.repo.Close()
	for _, target := range targets {
		name, _, _ := review.ParseTarget(target)
		ref, err := w.locate(name)
		if err != nil || w.isCommit(ctx, name) {
			continue
		}
		if err := ref.checkToken(); err != nil {
			return err
		}
	}
	return nil
}

func (ref requestRef) checkToken() error {
	if ref.token.secret == "" || ref.token.job {
		return fmt.Errorf("cannot post on %s without a token: %s", ref.name(), ref.howToSetToken())
	}
	return nil
}
