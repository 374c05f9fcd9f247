package quality

import (
	"slices"

	"skillrun/internal/review"
)

// lineSlack is how far apart the lines of a finding and of a comment may be.
const lineSlack = 1

// A Score counts what one setting achieved, on one request or summed over many.
type Score struct {
	Findings     int `json:"findings"`
	Comments     int `json:"comments"`
	LineMatches  int `json:"line_matches"` // by path and lines alone
	Matches      int `json:"matches"`      // by those, and by the judge
	InputTokens  int `json:"input_tokens"` // of the review, without the judge's
	OutputTokens int `json:"output_tokens"`
}

func (s *Score) add(more Score) {
	s.Findings += more.Findings
	s.Comments += more.Comments
	s.LineMatches += more.LineMatches
	s.Matches += more.Matches
	s.InputTokens += more.InputTokens
	s.OutputTokens += more.OutputTokens
}

// A pair is a finding and a comment, by their indexes.
type pair struct{ finding, comment int }

// nearPairs returns the pairs that agree in path and lines, ordered by finding and then by comment.
func nearPairs(findings []review.TracedFinding, comments []Comment) (pairs []pair) {
	for i, f := range findings {
		for j, c := range comments {
			if near(f.Finding, c) {
				pairs = append(pairs, pair{i, j})
			}
		}
	}
	return pairs
}

// near is false for a finding without a line, and for a comment on the old version.
func near(f review.Finding, c Comment) bool {
	return f.Path == c.Path && f.Line > 0 && c.Side != "left" &&
		f.Line <= max(c.From, c.To)+lineSlack && min(c.From, c.To) <= max(f.Line, f.EndLine)+lineSlack
}

// countMatches gives each finding in turn the first of its comments that is still free.
func countMatches(pairs []pair) int {
	var matched []pair
	for _, p := range pairs {
		if !slices.ContainsFunc(matched, func(m pair) bool { return m.finding == p.finding || m.comment == p.comment }) {
			matched = append(matched, p)
		}
	}
	return len(matched)
}
