package ir

import (
	"iter"
	"strings"

	"skillrun/internal/text/lazy"
)

// IsTask reports whether a step of the kind does work of its own, which takes time.
func (k Kind) IsTask() bool { return k == Prompt || k == Run || k == Uses || k == Ask }

var itemsAndRounds = lazy.Regexp(`\[\d+\]|#\d+`)

// PlanPath turns a path of a run, such as reviews[2].fix#1, into that of its step in the plan: reviews.fix.
func PlanPath(path string) string { return itemsAndRounds().ReplaceAllString(path, "") }

// Around yields the paths that a path of a run may lie in, from the inside out: for a[2].b, a[2] and a.
// Not each is a step's, as a delegate's path has the number of its call and the name of its agent.
func Around(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			end := strings.LastIndexAny(path, ".[#/")
			if end < 0 {
				return
			}
			if path = path[:end]; !yield(path) {
				return
			}
		}
	}
}
