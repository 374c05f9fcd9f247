package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// Text shows what went wrong in each trial, then the figures of each case and arm, and last how the arms compare.
func (r *Report) Text(style term.Style) string {
	var b strings.Builder
	for _, arm := range r.Arms {
		for _, c := range arm.Cases {
			for _, t := range c.Results {
				b.WriteString(t.text(arm.Name, c.Name, style))
			}
		}
	}
	heading := r.Skill
	if r.Model != "" {
		heading += " on " + r.Model
	}
	if r.Judge != nil {
		heading += ", judged by " + r.Judge.Model
	}
	b.WriteString(style.Bold(term.Line(heading)) + "\n" + r.table() + "\n")
	for _, line := range r.summary() {
		b.WriteString(term.Line(line) + "\n")
	}
	return b.String()
}

// Label names a trial, with its status.
func (t Trial) Label(arm, caseName string, style term.Style) string {
	mark := style.Yellow(fmt.Sprintf("%-6s", strings.ToUpper(string(t.Status))))
	if t.scored() {
		mark = map[Status]string{Passed: style.Green("ok    "), Failed: style.Red("FAIL  ")}[t.Status]
	}
	return fmt.Sprintf("%s  %s, trial %d (%s)", mark, term.Line(caseName), t.Number, term.Line(arm))
}

// text is empty for a trial of which there is nothing to tell, or that was only cut off.
func (t Trial) text(arm, caseName string, style term.Style) string {
	const maxWidth = 300
	var b strings.Builder
	line := func(format string, args ...any) {
		b.WriteString("    " + term.Shorten(term.Line(fmt.Sprintf(format, args...)), maxWidth) + "\n")
	}
	if t.Status == Errored && !t.CutOff() {
		b.WriteString("    " + term.Line(t.Error) + "\n")
	}
	for _, f := range t.Failures {
		b.WriteString(f.Text(style))
	}
	for _, v := range t.Statements {
		if !v.Holds {
			line("not true: %s", v.Statement)
			line("  %s", v.Evidence)
		}
	}
	if t.Review != nil {
		for _, d := range t.Review.Defects {
			if !d.Found {
				line("missed %s (%s): %s", d.ID, d.Severity, d.Statement)
			}
		}
		for _, f := range t.Review.Findings {
			if len(f.Defects) == 0 && !f.Minor {
				line("matches no defect: %s", f.label())
			}
		}
	}
	if b.Len() == 0 {
		return ""
	}
	for _, warning := range t.Warnings {
		b.WriteString("    warning: " + term.Line(warning) + "\n")
	}
	if t.Run != "" {
		line("skillrun show %s", t.Run)
	}
	if t.Judge.Run != "" && t.Status != Passed {
		line("skillrun show %s   # the judge", t.Judge.Run)
	}
	return t.Label(arm, caseName, style) + "\n" + b.String() + "\n"
}

func (f Finding) label() string {
	if f.Title == "" {
		return f.Detail
	}
	return fmt.Sprintf("%s:%d: %s (%s)", f.Path, f.Line, f.Title, f.Severity)
}

func (r *Report) table() string {
	reviews := slices.ContainsFunc(r.Arms, func(arm ArmReport) bool { return arm.Review != nil })
	rows := [][]string{{"case", "arm", "passed", "defects", "unmatched", "tokens in", "out", "cost", "time"}}
	add := func(name, arm string, t Tally) {
		passed, defects, unmatched := fmt.Sprintf("%d/%d", t.Passed, t.Passed+t.Failed), "-", "-"
		if t.Unscored > 0 {
			passed += fmt.Sprintf(", %d unscored", t.Unscored)
		}
		if t.Review != nil {
			defects, unmatched = fmt.Sprintf("%d/%d", t.Review.Found, t.Review.Known), fmt.Sprintf("%d + %d minor", t.Review.Unmatched, t.Review.UnmatchedMinor)
		}
		took := time.Duration(t.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
		rows = append(rows, []string{
			term.Line(name), term.Line(arm), passed, defects, unmatched,
			tokensIn(t.Usage), term.Number(t.Usage.OutputTokens), cmp.Or(report.Cost(t.Usage), "-"), took.String(),
		})
	}
	for i := range r.Arms[0].Cases {
		for _, arm := range r.Arms {
			add(arm.Cases[i].Name, arm.Name, arm.Cases[i].Tally)
		}
	}
	for _, arm := range r.Arms {
		add("(all)", arm.Name, arm.Tally)
	}
	for i := range rows {
		if !reviews {
			rows[i] = slices.Delete(rows[i], 3, 5)
		}
		if len(r.Arms) == 1 {
			rows[i] = slices.Delete(rows[i], 1, 2)
		}
	}
	return term.Table(rows)
}

// tokensIn names the share that a provider's cache served.
func tokensIn(u engine.Usage) string {
	if share := report.CachedShare(u); share != "" {
		return fmt.Sprintf("%s (%s cached)", term.Number(u.InputTokens), share)
	}
	return term.Number(u.InputTokens)
}

func usageText(u engine.Usage) string {
	if u.Calls == 0 {
		return "no model call"
	}
	text := fmt.Sprintf("%s: %s tokens in, %s out, %s", term.Count(u.Calls, "model call"), tokensIn(u), term.Number(u.OutputTokens), report.Cost(u))
	return strings.TrimSuffix(text, ", ")
}

func (r *Report) summary() (lines []string) {
	var paid engine.Usage
	unscored := 0
	for _, arm := range r.Arms {
		paid.Add(arm.Paid)
		unscored += arm.Unscored
		if arm.Review != nil && arm.Review.Known > 0 {
			var counts []string
			for _, s := range arm.Review.Severities {
				counts = append(counts, fmt.Sprintf("%s %d/%d", s.Severity, s.Found, s.Known))
			}
			lines = append(lines, fmt.Sprintf("Defects found (%s): %s.", arm.Name, strings.Join(counts, ", ")))
		}
		for _, c := range arm.Cases {
			if c.LeftOut != nil {
				lines = append(lines, fmt.Sprintf("Not compared, as it does not fit %s: %s of %s.", arm.Name, term.Count(len(c.LeftOut), "expectation"), c.Name))
			}
		}
	}
	if r.Comparison != nil {
		lines = append(lines, r.Comparison.lines(r.Arms[1].Name)...)
	}
	if r.Judge != nil {
		paid.Add(r.Judge.Paid)
		lines = append(lines, "The judge takes "+usageText(r.Judge.Usage)+".")
	}
	lines = append(lines, fmt.Sprintf("This eval paid for %s. It reused %s.", usageText(paid), term.Count(paid.CachedCalls, "stored call")))
	if t, paused := r.first(Paused); paused {
		lines = append(lines, "The eval is "+t.Error+".")
	}
	if unscored > 0 {
		again := "again"
		if r.noCache {
			again = "without --no-cache"
		}
		lines = append(lines, fmt.Sprintf("Unscored, and so neither passed nor failed: %s. To go on, run the same command %s.", term.Count(unscored, "trial"), again))
	}
	return lines
}

func (c *Comparison) lines(against string) (lines []string) {
	for _, change := range c.Better {
		lines = append(lines, "Better: "+change.text())
	}
	for _, change := range c.Worse {
		lines = append(lines, "Worse: "+change.text())
	}
	if c.Passes.Pairs == 0 {
		return []string{"No trial could be compared with " + against + "."}
	}
	overall := func(d Difference, measure string) {
		lines = append(lines, fmt.Sprintf("Compared with %s, in %s of trials: %s", against, term.Count(d.Pairs, "pair"), d.text(measure)))
	}
	if overall(c.Passes, "passes"); c.Defects != nil {
		overall(*c.Defects, "defects")
	}
	return lines
}

func (c CaseChange) text() string { return c.Case + ", " + c.Difference.text(c.Measure) }

func (d Difference) text(measure string) string {
	verdict := "more than chance"
	if d.WithinChance {
		verdict = "within chance"
	}
	return fmt.Sprintf("%s %d against %d, %s (p = %.2g).", measure, d.Working, d.Against, verdict, d.P)
}
