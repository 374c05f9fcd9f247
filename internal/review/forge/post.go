package forge

import (
	"context"
	"errors"
	"net/http"

	"skillrun/internal/review"
	"skillrun/internal/sys/git"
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
	a, err := f.destination(r.Target, r.URL)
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
	c, err := connect(a.repository)
	if err != nil {
		return Posted{}, err
	}
	posted, err := post(ctx, c, a, repo, r, files)
	if err != nil {
		return Posted{}, a.explain(err, "post on "+a.name())
	}
	return posted, nil
}

func post(ctx context.Context, c client, a address, repo *git.Repo, r review.Report, files map[string]sourceFile) (Posted, error) {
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
	shown, err := c.diff(ctx, a.number)
	if withheld(err) {
		shown, err = localDiff(ctx, repo, r, files)
	}
	if err != nil {
		return Posted{}, err
	}
	// This comes after the diff, so that a push in between shows.
	if d.current, err = c.request(ctx, a.number); err != nil {
		return Posted{}, err
	}
	if !d.outdated() {
		d.pin(shown, files)
	}
	url, err := c.publish(ctx, a.number, d)
	if mayHaveArrived(err) {
		// Sending it again could post it twice.
		comments, checkErr := c.comments(ctx, a.number)
		if after := s.history(comments); checkErr == nil && after.state == d.state && after.url != before.url {
			return d.outcome(after.url), nil
		}
	}
	return d.outcome(url), err
}

// mayHaveArrived reports whether a write failed in a way that may have lost only its answer.
func mayHaveArrived(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status >= http.StatusInternalServerError
	}
	return err != nil
}
