package review

import (
	"slices"
	"strings"
)

// mergeDuplicates folds each finding into the first that reports the same defect at the same place.
func mergeDuplicates(findings []TracedFinding) []TracedFinding {
	type place struct {
		path  string
		line  int
		quote string // stands in for a line that was not found
	}
	merged := []TracedFinding{}
	seen := map[place][]int{}
	for _, f := range findings {
		at := place{path: f.Path, line: f.Line}
		if f.Line == 0 {
			at.quote = spaceTokens(f.Quote)
		}
		if i := slices.IndexFunc(seen[at], func(i int) bool { return sameDefect(merged[i].Title, f.Title) }); i >= 0 {
			first := &merged[seen[at][i]]
			*first = combineFindings(*first, f)
			continue
		}
		seen[at] = append(seen[at], len(merged))
		merged = append(merged, f)
	}
	return merged
}

// sameDefect reports whether one title says all that the other does. Mere likeness is
// not enough: "id is not escaped" and "name is not escaped" are two defects, and
// it is better to show one twice than to lose one.
func sameDefect(titleA, titleB string) bool {
	a, b := titleWords(titleA), titleWords(titleB)
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) == 0 {
		return titleA == titleB
	}
	return !slices.ContainsFunc(a, func(word string) bool { return !slices.Contains(b, word) })
}

var titleFillers = []string{"the", "an", "is", "are", "of", "in", "on", "to", "for"}

func titleWords(title string) []string {
	return slices.DeleteFunc(strings.Fields(spaceTokens(strings.ToLower(title))), func(word string) bool {
		return !strings.ContainsFunc(word, isAlphanumeric) || slices.Contains(titleFillers, word)
	})
}

// combineFindings returns the more severe of two duplicates, with what only the other knew.
func combineFindings(a, b TracedFinding) TracedFinding {
	if severityRank(b.Severity) > severityRank(a.Severity) {
		a, b = b, a
	}
	a.CrossFile = a.CrossFile || b.CrossFile
	a.RelatedFiles = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.RelatedFiles, b.RelatedFiles))))
	if a.Category == "" {
		a.Category = b.Category
	}
	if a.Suggestion == "" && b.Suggestion != "" {
		a.Suggestion, a.EndLine = b.Suggestion, b.EndLine
	}
	if analysisRank(b) > analysisRank(a) {
		a.Traced, a.Analysis = b.Traced, b.Analysis
	}
	return a
}

// analysisRank grows with what is known about a finding's root cause.
func analysisRank(f TracedFinding) int {
	progress := []string{"blocked", "failed", "ok"}
	if f.Analysis.Determined {
		return len(progress)
	}
	return slices.Index(progress, f.Traced)
}
