package quality

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"skillrun/internal/text/term"
)

// Results are the figures of an evaluation.
type Results struct {
	Model    string           `json:"model"`
	Judge    string           `json:"judge"`
	Scored   int              `json:"scored"` // the requests without a failure
	Totals   map[string]Score `json:"totals"` // over those, by setting
	Requests []SampleResult   `json:"requests"`
}

func total(model, judge string, outcomes []SampleResult) Results {
	r := Results{Model: model, Judge: judge, Totals: map[string]Score{}, Requests: outcomes}
	for _, o := range outcomes {
		if len(o.Failures) > 0 {
			continue
		}
		r.Scored++
		for name, score := range o.Scores {
			score.add(r.Totals[name])
			r.Totals[name] = score
		}
	}
	return r
}

var rows = []struct {
	name string
	cell func(s Score, requests int) string
}{
	{"precision", func(s Score, _ int) string { return percent(s.Matches, s.Findings) }},
	{"recall", func(s Score, _ int) string { return percent(s.Matches, s.Comments) }},
	{"F1", func(s Score, _ int) string { return percent(2*s.Matches, s.Findings+s.Comments) }},
	{"precision, lines only", func(s Score, _ int) string { return percent(s.LineMatches, s.Findings) }},
	{"recall, lines only", func(s Score, _ int) string { return percent(s.LineMatches, s.Comments) }},
	{"F1, lines only", func(s Score, _ int) string { return percent(2*s.LineMatches, s.Findings+s.Comments) }},
	{"findings", func(s Score, _ int) string { return strconv.Itoa(s.Findings) }},
	{"reference comments", func(s Score, _ int) string { return strconv.Itoa(s.Comments) }},
	{"tokens per request", func(s Score, requests int) string { return strconv.Itoa((s.InputTokens + s.OutputTokens) / requests) }},
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// String shows the settings side by side, and then each request that was not scored.
func (r Results) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Scored %d of %d requests. Model: %s. Judge: %s.\n", r.Scored, len(r.Requests), term.Line(r.Model), term.Line(r.Judge))
	if r.Scored > 0 {
		table := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
		fmt.Fprintln(table)
		for _, s := range settings {
			fmt.Fprint(table, "\t", s.label)
		}
		for _, row := range rows {
			fmt.Fprint(table, "\n", row.name)
			for _, s := range settings {
				fmt.Fprint(table, "\t", row.cell(r.Totals[s.label], r.Scored))
			}
		}
		fmt.Fprintln(table)
		table.Flush()
	}
	if left := len(r.Requests) - r.Scored; left > 0 {
		fmt.Fprintf(&b, "\nNot scored, in any setting: %d\n", left)
	}
	for _, o := range r.Requests {
		for _, failure := range o.Failures {
			fmt.Fprintf(&b, "%s: %s\n", o.URL, term.Line(failure))
		}
	}
	return b.String()
}
