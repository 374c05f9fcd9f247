package ir

import (
	"iter"
	"strconv"
	"strings"

	"skillrun/internal/text/lazy"
)

// A path names one run of a step. This file builds paths and takes them apart.
//
//	reviews.found   a step inside another
//	reviews[2]      an item of a `for`, from 0
//	fix#1           a round of an `until`, from 1
//	notes!1         a command in a step's text, from 1
//	ask/1.explore   a step of the first plan that the job of ask called, such as a delegate

// StepPath returns the path of a step inside outer, which is "" for the skill itself.
func StepPath(outer, id string) string {
	if outer == "" {
		return id
	}
	return outer + "." + id
}

// ItemPath returns the path of an item of a loop.
func ItemPath(loop string, index int) string { return loop + "[" + strconv.Itoa(index) + "]" }

// RoundPath returns the path of a round of a step.
func RoundPath(step string, number int) string { return step + "#" + strconv.Itoa(number) }

// InlinePath returns the path of a command in a step's text.
func InlinePath(step string, number int) string { return step + "!" + strconv.Itoa(number) }

// CallPath returns the path of a plan that a job calls.
func CallPath(job string, number int) string { return job + "/" + strconv.Itoa(number) }

// CutItem finds the innermost item that a path is or lies in: for a[1].b[2].c, item 2 of a[1].b.
func CutItem(path string) (loop string, index int, found bool) { return cutLast(path, '[') }

// CutRound finds the innermost round that a path is or lies in.
func CutRound(path string) (step string, number int, found bool) { return cutLast(path, '#') }

// CutInline returns the step whose text has the command at a path. Any other path comes back whole.
func CutInline(path string) (step string, found bool) {
	step, _, found = strings.Cut(path, "!")
	return step, found
}

// Caller returns the path of the innermost job that called the plan of a step, or "" if no job did.
func Caller(path string) string {
	job, _, _ := cutLast(path, '/')
	return job
}

// cutLast returns what comes before the last such mark, and the number after it.
func cutLast(path string, mark byte) (before string, number int, found bool) {
	i := strings.LastIndexByte(path, mark)
	if i < 0 {
		return "", 0, false
	}
	after := path[i+1:]
	number, _ = strconv.Atoi(strings.TrimSuffix(after, strings.TrimLeft(after, "0123456789")))
	return path[:i], number, true
}

// LastStep returns the id of the last step in a path, with its item and round.
func LastStep(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// IsItem reports whether a path ends in an item.
func IsItem(path string) bool { return strings.HasSuffix(path, "]") }

// InItem reports whether a path is an item or lies in one.
func InItem(path string) bool { return strings.Contains(path, "[") }

// IsRound reports whether a path ends in a round.
func IsRound(path string) bool { return strings.Contains(LastStep(path), "#") }

var items, rounds = lazy.Regexp(`\[\d+\]`), lazy.Regexp(`#\d+`)

// WithoutItems turns reviews[2].fix#3 into reviews.fix#3.
func WithoutItems(path string) string { return items().ReplaceAllString(path, "") }

// PlanPath turns reviews[2].fix#3 into the path of its step in the plan, reviews.fix.
func PlanPath(path string) string { return rounds().ReplaceAllString(WithoutItems(path), "") }

// FirstPath turns reviews[2].fix#3 into the path of its step's first run, reviews[0].fix#1.
func FirstPath(path string) string {
	return rounds().ReplaceAllString(items().ReplaceAllString(path, "[0]"), "#1")
}

var counters = lazy.Regexp(`\[\d+\]|[#!]\d+`)

// Counters turns reviews[2].fix#3 into [2]#3, which tells a step's tasks apart whatever it is called.
func Counters(path string) string { return strings.Join(counters().FindAllString(path, -1), "") }

// separators begin a step, an item, a round or a call.
const separators = ".[#/"

// Under reports whether a path is that of a step, or of one of its items, rounds, steps or delegates.
func Under(path, step string) bool {
	rest, ok := strings.CutPrefix(path, step)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], separators))
}

// Around yields the paths that a path lies in, from the inside out: for a[2].b, a[2] and a.
// One that ends in the number of a call is no step's.
func Around(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := len(path) - 1; i >= 0; i-- {
			if strings.IndexByte(separators, path[i]) >= 0 && !yield(path[:i]) {
				return
			}
		}
	}
}
