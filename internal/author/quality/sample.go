// Package quality measures code-review against the reference comments of
// AACR-Bench (https://github.com/alibaba/aacr-bench), in several settings side by side.
//
// A request that could not be reviewed or judged is named and left out of every
// setting's figures, so that all are measured on the same requests. Every model
// call is stored, and an evaluation that is run again pays only for what is left.
package quality

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"skillrun/internal/sys/git"
	"skillrun/internal/text/plaintext"
)

// A Sample is one pull request of the benchmark.
type Sample struct {
	URL      string    `json:"githubPrUrl"`
	Base     string    `json:"source_commit"`
	Head     string    `json:"target_commit"`
	Comments []Comment `json:"comments"`
}

// A Comment is a problem that a review should find.
type Comment struct {
	Note string `json:"note"`
	Path string `json:"path"`
	Side string `json:"side"` // "left" for lines of the old version
	From int    `json:"from_line"`
	To   int    `json:"to_line"`
}

var (
	requestURL = regexp.MustCompile(`^https://[^/]+/(\w[\w.-]*)/(\.?[\w-][\w.-]*)/pull/\d+$`)
	commitID   = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// Load reads a file in the format of the benchmark's dataset/positive_samples.json.
func Load(file string) ([]Sample, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var samples []Sample
	if err := json.Unmarshal(plaintext.Decode(content), &samples); err != nil {
		return nil, fmt.Errorf("%s is not a list of samples like AACR-Bench's dataset/positive_samples.json: %w", file, err)
	}
	seen := map[string]bool{}
	for i, s := range samples {
		switch {
		case !requestURL.MatchString(s.URL):
			return nil, fmt.Errorf("%s: sample %d needs a githubPrUrl that ends in OWNER/NAME/pull/NUMBER, not %q", file, i+1, s.URL)
		case !commitID.MatchString(s.Base) || !commitID.MatchString(s.Head):
			return nil, fmt.Errorf("%s: sample %d needs full commit ids as source_commit and target_commit", file, i+1)
		case seen[s.URL+s.target()]:
			return nil, fmt.Errorf("%s: sample %d repeats an earlier one; remove it", file, i+1)
		}
		seen[s.URL+s.target()] = true
	}
	return samples, nil
}

func (s Sample) target() string { return s.Base + "..." + s.Head }

// clone returns the sample's repository in the folder of clones, if it has both commits.
func (s Sample) clone(ctx context.Context, clones string) (string, error) {
	m := requestURL.FindStringSubmatch(s.URL)
	places := []string{filepath.Join(clones, m[1], m[2]), filepath.Join(clones, m[2])}
	for _, dir := range places {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir, s.checkCommits(ctx, dir)
		}
	}
	return "", fmt.Errorf("there is no clone at %s or %s", places[0], places[1])
}

func (s Sample) checkCommits(ctx context.Context, dir string) error {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	for _, commit := range []string{s.Base, s.Head} {
		id, err := repo.Commit(ctx, commit)
		if err != nil {
			return err
		}
		if id == "" {
			return fmt.Errorf("%s lacks a commit: fetch it there with `git fetch origin %s`", dir, commit)
		}
	}
	return nil
}
