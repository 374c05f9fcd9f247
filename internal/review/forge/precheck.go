package forge

import (
	"context"
	"fmt"

	"skillrun/internal/review"
)

// CheckPost says why a review of target could not be posted, as far as that is known without
// asking the forge. The url is that of the target's request, or "" for a local change.
func (f *Forges) CheckPost(target, url string) error {
	_, err := f.destination(target, url)
	return err
}

func (f *Forges) destination(target, url string) (address, error) {
	if url == "" {
		return address{}, fmt.Errorf("cannot post: %s is a local change, not a pull or merge request: give the request's number or URL as the target, or leave out --post", target)
	}
	a, err := parseRequestURL(f.sites, url)
	if err != nil {
		return address{}, err
	}
	return a, a.checkToken()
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
		a, err := w.locate(name)
		if err != nil || w.isCommit(ctx, name) {
			continue
		}
		if err := a.checkToken(); err != nil {
			return err
		}
	}
	return nil
}

func (a address) checkToken() error {
	if a.token.secret == "" || a.token.job {
		return fmt.Errorf("cannot post on %s without a token: %s", a.name(), a.howToSetToken())
	}
	return nil
}
