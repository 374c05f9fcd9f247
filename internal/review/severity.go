package review

import "slices"

// AtLeast reports whether severity is as bad as threshold, or worse. Nothing
// reaches the threshold "none".
func AtLeast(severity, threshold string) bool {
	return severityRank(threshold) > 0 && severityRank(severity) >= severityRank(threshold)
}

// severityRank grows with the severity, and is 0 for any other word.
func severityRank(severity string) int {
	return slices.Index([]string{"suggestion", "warning", "critical"}, severity) + 1
}
