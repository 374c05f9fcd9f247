package skilltest

import (
	"slices"

	"skillrun/internal/lang/syntax"
)

// A Verdict is what became of a case.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	Failed Verdict = "failed" // the skill did not do what the case expects
	Broken Verdict = "broken" // the case or the skill has an error
)

// A Report is the outcome of a Suite.
type Report struct {
	Skill string       `json:"skill"`
	Cases []CaseReport `json:"cases"`
	Gates []Gate       `json:"gates"`
	// Diagnostics are the skill's own. With an error among them, no case ran.
	Diagnostics syntax.Diagnostics `json:"diagnostics"`
}

// A CaseReport is the outcome of one case.
type CaseReport struct {
	Name        string             `json:"name"`
	File        string             `json:"file"`
	Status      Verdict            `json:"status"`
	Failures    []Failure          `json:"failures,omitempty"`
	Diagnostics syntax.Diagnostics `json:"diagnostics,omitempty"`
}

// A Failure is an expectation that the run did not meet.
type Failure struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Message  string `json:"message"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

func failureAt(at syntax.Text, message, expected, actual string) Failure {
	place := at.Place()
	return Failure{place.File, place.Line, message, expected, actual}
}

// A Summary is the outcome of several suites, as `test --json` prints it.
type Summary struct {
	Scripted bool     `json:"scripted"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Broken   int      `json:"broken"`
	Skills   []Report `json:"skills"`
}

// Add adds a suite's report.
func (s *Summary) Add(r Report) {
	s.Skills = append(s.Skills, r)
	for _, c := range r.Cases {
		switch c.Status {
		case Passed:
			s.Passed++
		case Failed:
			s.Failed++
		case Broken:
			s.Broken++
		}
	}
}

// AnyBroken reports whether a case or a skill has an error.
func (s *Summary) AnyBroken() bool {
	return s.Broken > 0 || slices.ContainsFunc(s.Skills, func(r Report) bool { return r.Diagnostics.Failed() })
}
