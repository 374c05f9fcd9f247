package review

import "slices"

// Severities are those that a finding may have, the worst first.
var Severities = []string{"critical", "warning", "suggestion"}

// AtLeast reports whether severity is as bad as threshold, or worse. Nothing
// reaches the threshold "none".
func AtLeast(severity, threshold string) bool {
	return severityRank(threshold) > 0 && severityRank(severity) >= severityRank(threshold)
}

// severityRank grows with the severity, and is 0 for any other word.
func severityRank(severity string) int {
	if i := slices.Index(Severities, severity); i >= 0 {
		return len(Severities) - i
	}
	return 0
}
