package forge

import (
	"context"
	"errors"
	"slices"
	"strings"
)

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
