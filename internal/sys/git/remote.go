package git

import (
	"context"
	"strings"
)

// A Remote is a repository that this one fetches from. Its addresses may hold a password.
type Remote struct {
	Name      string
	URL       string // as its settings have it
	Effective string // after the insteadOf settings
}

// Remotes lists the remotes in the order of their settings.
func (r *Repo) Remotes(ctx context.Context) ([]Remote, error) {
	listed, err := r.query(ctx, "config", "-z", "--get-regexp", `^remote\..*\.url$`)
	var remotes []Remote
	for record := range strings.SplitSeq(listed, "\x00") {
		key, url, ok := strings.Cut(record, "\n")
		if !ok {
			continue
		}
		name := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url")
		effective, err := r.Run(ctx, "ls-remote", "--get-url", "--end-of-options", name)
		if err != nil {
			return nil, err
		}
		remotes = append(remotes, Remote{name, url, effective})
	}
	return remotes, err
}
