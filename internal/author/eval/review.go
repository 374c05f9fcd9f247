package eval

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/author/skilltest"
	"skillrun/internal/lang/shape"
)

// A Review sets a trial's findings against the known defects.
type Review struct {
	Defects  []Defect  `json:"defects"`
	Findings []Finding `json:"findings"` // those that were not refuted
}

// A Defect is a known one, with the judge's answer.
type Defect struct {
	skilltest.Defect
	Found    bool   `json:"found"`
	Evidence string `json:"evidence,omitempty"`
}

// A Finding is one of a reviewer's, with the ids of the defects that it reports.
type Finding struct {
	claim
	Severity string   `json:"severity"`
	Minor    bool     `json:"minor"`
	Defects  []string `json:"defects"`
}

// A claim is what a judge sees of a finding: nothing that only some reviewers add.
type claim struct {
	Number int    `json:"number"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

// A match is the judge's answer on one defect.
type match struct {
	Defect, Evidence string
	Findings         []int
}

// newReview reads the findings of a run's result. No defect is found yet.
func newReview(known []skilltest.Defect, result any) *Review {
	r := &Review{Defects: []Defect{}, Findings: []Finding{}}
	for _, d := range known {
		r.Defects = append(r.Defects, Defect{Defect: d})
	}
	report, _ := result.(map[string]any)
	findings, _ := report["findings"].([]any)
	for _, value := range findings {
		if fields, _ := value.(map[string]any); fields["refuted"] == true {
			continue
		}
		var f Finding
		if json.Unmarshal(encode(value), &f) != nil || f.Title == "" || f.Detail == "" { // it has a shape of the skill's own
			f.Detail = shape.Text(value)
		}
		f.Number, f.Defects = len(r.Findings)+1, []string{}
		r.Findings = append(r.Findings, f)
	}
	return r
}

func (r *Review) claims() (claims []claim) {
	for _, f := range r.Findings {
		claims = append(claims, f.claim)
	}
	return claims
}

// take applies the judge's matches, of which each defect must have one.
func (r *Review) take(matches []match) error {
	for i := range r.Defects {
		d := &r.Defects[i]
		at := slices.IndexFunc(matches, func(m match) bool { return strings.TrimSpace(m.Defect) == d.ID })
		if at < 0 {
			return fmt.Errorf("it says nothing of defect %s", d.ID)
		}
		for _, number := range slices.Compact(slices.Sorted(slices.Values(matches[at].Findings))) {
			if number < 1 || number > len(r.Findings) {
				return fmt.Errorf("it matches defect %s to finding %d, and there is none such", d.ID, number)
			}
			d.Found, r.Findings[number-1].Defects = true, append(r.Findings[number-1].Defects, d.ID)
		}
		d.Evidence = matches[at].Evidence
	}
	if len(matches) != len(r.Defects) {
		return fmt.Errorf("it has %d entries for %d defects", len(matches), len(r.Defects))
	}
	return nil
}

// passes reports whether all defects were found, or for a change that has none, that no alarm was raised.
func (r *Review) passes() bool {
	if len(r.Defects) == 0 {
		return !slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Minor && f.Severity != "suggestion" })
	}
	return r.found() == len(r.Defects)
}

func (r *Review) found() (n int) {
	for _, d := range r.Defects {
		if d.Found {
			n++
		}
	}
	return n
}
