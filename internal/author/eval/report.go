package eval

import (
	"cmp"
	"slices"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
)

// A Report is the outcome of an eval, as `eval --json` prints it.
type Report struct {
	Skill      string       `json:"skill"`
	Model      string       `json:"model"`
	Arms       []ArmReport  `json:"arms"` // the working version first
	Judge      *JudgeReport `json:"judge,omitempty"`
	Comparison *Comparison  `json:"comparison,omitempty"`

	noCache bool
}

// An ArmReport is the outcome of one arm.
type ArmReport struct {
	Name string `json:"name"`
	Tally
	Cases []CaseReport `json:"cases"`
}

// A CaseReport is the outcome of one case in one arm. It has no trials if nothing that it checks fits the arm.
type CaseReport struct {
	Name string `json:"name"`
	File string `json:"file"`
	Tally
	LeftOut []int   `json:"left_out,omitempty"` // the lines of the expectations that do not fit the arm
	Results []Trial `json:"results"`
}

// A JudgeReport is what the judge took for all arms.
type JudgeReport struct {
	Model string `json:"model"`
	Judging
}

// A Tally adds up trials.
type Tally struct {
	Passed   int `json:"passed"`
	Failed   int `json:"failed"`
	Unscored int `json:"unscored"`
	Trials   int `json:"trials"`
	Spend
	Paid   engine.Usage `json:"paid"`
	Review *ReviewTally `json:"review,omitempty"`
}

// A ReviewTally adds up the reviews of scored trials, so a defect counts once in each trial.
type ReviewTally struct {
	Found      int             `json:"found"`
	Known      int             `json:"known"`
	Severities []SeverityTally `json:"severities"` // the worst first
	Findings   int             `json:"findings"`
	// Unmatched counts the findings that report no known defect and are not minor, and UnmatchedMinor those that are.
	Unmatched      int `json:"unmatched"`
	UnmatchedMinor int `json:"unmatched_minor"`
}

// A SeverityTally counts the defects of one severity.
type SeverityTally struct {
	Severity string `json:"severity"`
	Found    int    `json:"found"`
	Known    int    `json:"known"`
}

// severities puts the usual words in order, the mildest first. Any other word is listed after them.
var severities = []string{"suggestion", "minor", "low", "warning", "medium", "major", "high", "critical", "blocker"}

func (t *Tally) add(trial Trial) {
	t.Trials++
	t.Spend.add(trial.Spend)
	t.Paid.Add(trial.Paid)
	switch trial.Status {
	case Passed:
		t.Passed++
	case Failed:
		t.Failed++
	default:
		t.Unscored++
	}
	if trial.Review != nil {
		t.Review = cmp.Or(t.Review, &ReviewTally{Severities: []SeverityTally{}})
		t.Review.add(trial.Review)
	}
}

func (t *ReviewTally) add(r *Review) {
	t.Found, t.Known, t.Findings = t.Found+r.found(), t.Known+len(r.Defects), t.Findings+len(r.Findings)
	for _, d := range r.Defects {
		i := slices.IndexFunc(t.Severities, func(s SeverityTally) bool { return s.Severity == d.Severity })
		if i < 0 {
			i, t.Severities = len(t.Severities), append(t.Severities, SeverityTally{Severity: d.Severity})
		}
		if t.Severities[i].Known++; d.Found {
			t.Severities[i].Found++
		}
	}
	slices.SortStableFunc(t.Severities, func(a, b SeverityTally) int {
		return slices.Index(severities, b.Severity) - slices.Index(severities, a.Severity)
	})
	for _, f := range r.Findings {
		switch {
		case len(f.Defects) > 0:
		case f.Minor:
			t.UnmatchedMinor++
		default:
			t.Unmatched++
		}
	}
}

func (e *evaluation) report(arms []*arm, entries []*entry) *Report {
	target := e.Request.Target
	modelName := func(name string) string {
		choice, _ := target.Settings.Run(name, e.Request.BaseURL, e.Request.API) // a skill may need no model
		return choice.Name
	}
	r := &Report{Skill: ir.SkillOf(target.Plan).ID, Model: modelName(e.Request.Model), Arms: make([]ArmReport, len(arms)), noCache: e.Request.NoCache}
	if e.judge != nil {
		r.Judge = &JudgeReport{Model: modelName(e.Judge)}
	}
	for _, entry := range entries {
		arm := &r.Arms[slices.Index(arms, entry.arm)]
		c := CaseReport{Name: entry.Name, File: entry.File.String(), LeftOut: entry.leftOut, Results: append([]Trial{}, entry.trials...)}
		for _, t := range entry.trials {
			c.add(t)
			arm.add(t)
			if r.Judge != nil {
				r.Judge.Usage.Add(t.Judge.Usage)
				r.Judge.Paid.Add(t.Judge.Paid)
			}
		}
		arm.Name, arm.Cases = entry.arm.name, append(arm.Cases, c)
	}
	if len(arms) == 2 {
		r.Comparison = compare(r.Arms[0], r.Arms[1])
	}
	return r
}

// Has reports whether a trial of any arm has a status.
func (r *Report) Has(status Status) bool {
	_, found := r.first(status)
	return found
}

func (r *Report) first(status Status) (Trial, bool) {
	for _, arm := range r.Arms {
		for _, c := range arm.Cases {
			if i := slices.IndexFunc(c.Results, func(t Trial) bool { return t.Status == status }); i >= 0 {
				return c.Results[i], true
			}
		}
	}
	return Trial{}, false
}
