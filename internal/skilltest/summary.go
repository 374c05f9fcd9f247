package skilltest

import (
	"fmt"
	"slices"

	"skillrun/internal/term"
)

// A Summary is the outcome of several suites, as `test --json` prints it.
type Summary struct {
	Scripted bool     `json:"scripted"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Broken   int      `json:"broken"`
	Skills   []Report `json:"skills"`
}

// Add counts a suite's report in.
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

// Text is the line that closes a test run.
func (s *Summary) Text() string {
	text := term.Count(s.Passed, "case") + " passed"
	if s.Failed > 0 {
		text += fmt.Sprintf(", %d failed", s.Failed)
	}
	if s.Broken > 0 {
		text += fmt.Sprintf(", %d broken", s.Broken)
	}
	return text + ". The answers are scripted: no model was asked.\n"
}
