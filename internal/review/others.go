package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// othersBudget bounds the list of other files, at about a thousand tokens.
const othersBudget = 4 << 10

// OtherFiles lists the changed files that are not among files, a line each, those
// that share the most folders with one of files first. It holds no sizes or counts
// of lines, so that editing one file leaves the other groups' requests as they were.
func OtherFiles(files []File, change Change) string {
	type other struct {
		path, status string
		nearness     int
	}
	own, above := map[string]bool{}, foldersAbove(files)
	for _, f := range files {
		own[f.Path] = true
	}
	others := make([]other, 0, len(change.Files)+len(change.Skipped))
	add := func(path, status string) {
		if !own[path] {
			others = append(others, other{path, status, nearness(path, above)})
		}
	}
	for _, f := range change.Files {
		add(f.Path, showStatus(f))
	}
	for _, s := range change.Skipped {
		add(s.Path, "not reviewed") // its reason may tell of its content
	}
	if len(others) == 0 {
		return "(none)"
	}
	slices.SortFunc(others, func(a, b other) int {
		return cmp.Or(cmp.Compare(b.nearness, a.nearness), cmp.Compare(a.path, b.path))
	})
	var lines []string
	room := othersBudget
	for _, o := range others {
		line := fmt.Sprintf("%s (%s)", showPath(o.path), o.status)
		room -= len(line) + 1
		if room < 0 {
			lines = append(lines, "and more") // a count would change every group's request when one file is added
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// nearness is twice the number of folders that lead to path and are in above, and
// one more if path lies directly in the last of them.
func nearness(path string, above map[string]bool) int {
	n := 0
	for i, c := range path {
		if c == '/' {
			if !above[path[:i+1]] {
				return n
			}
			n += 2
		}
	}
	return n + 1
}
