package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/term"
	"skillrun/planner"
)

// Progress writes a line for each thing worth knowing while a run goes on.
type Progress struct {
	w     io.Writer
	style term.Style
	quiet bool // only failures, warnings and the skill's own messages

	began     time.Time
	started   map[string]time.Time
	explained map[string]string // the path at which each error was first shown
	usage     engine.Usage
}

// NewProgress starts the clock.
func NewProgress(w io.Writer, quiet bool) *Progress {
	return &Progress{
		w: w, style: term.StyleFor(w), quiet: quiet, began: time.Now(),
		started: map[string]time.Time{}, explained: map[string]string{},
	}
}

// Observe folds an event in.
func (p *Progress) Observe(e engine.Event) {
	switch e.Kind {
	case engine.StepStarted:
		if kind := planner.Kind(e.Step); !e.Loop && (kind == planner.Prompt || kind == planner.Run || kind == planner.Uses) {
			p.started[e.Path] = e.Time
			if kind != planner.Uses {
				p.note(p.style.Dim("·"), e.Path, e.Title, "")
			}
		}
	case engine.FannedOut:
		if e.Count > 0 {
			p.note(p.style.Cyan("»"), e.Path, e.Title, Count(e.Count, "item"))
		}
	case engine.StepFinished:
		p.finished(e)
	case engine.Retried:
		p.say(p.style.Yellow("↻"), e.Path, fmt.Sprintf("attempt %d failed, trying again: %s", e.Count, e.Message))
	case engine.Noticed:
		fmt.Fprint(p.w, hanging(p.style, "", p.style.Bold(term.Clean(e.Message)), ""))
	case engine.Warned:
		p.say(p.style.Yellow("warning:"), e.Path, e.Message)
	case engine.ModelCalled:
		p.usage.Add(e.Usage)
	}
}

func (p *Progress) finished(e engine.Event) {
	started, shown := p.started[e.Path]
	delete(p.started, e.Path)
	switch {
	case e.Status == engine.OK && shown:
		p.note(p.style.Green("✓"), e.Path, e.Title, elapsed(e.Time.Sub(started)))
	case e.Status != engine.Failed || e.Cause != e.Path:
	case p.explained[e.Message] != "":
		p.say(p.style.Red("✗"), e.Path, "failed as "+p.explained[e.Message]+" did")
	default:
		p.explained[e.Message] = e.Path
		p.say(p.style.Red("✗"), e.Path, e.Message)
	}
}

func (p *Progress) note(mark, path, title, detail string) {
	if !p.quiet {
		fmt.Fprintf(p.w, "%s %s  %s\n", mark, term.Line(title), p.style.Dim(strings.TrimSpace(term.Line(path)+"  "+detail)))
	}
}

func (p *Progress) say(mark, path, message string) {
	if path != "" {
		mark += " " + p.style.Bold(term.Line(path)+":")
	}
	fmt.Fprint(p.w, hanging(p.style, "", mark+" "+term.Clean(message), "  "))
}

// Close says how the run ended, and why, unless that has been said.
func (p *Progress) Close(result engine.Result) {
	step, inStep := errors.AsType[*engine.StepError](result.Err)
	if inStep && p.explained[step.Err.Error()] == "" {
		mark := p.style.Red("✗")
		if result.Status == engine.Paused {
			mark = p.style.Yellow("?")
		}
		p.say(mark, step.Path, step.Err.Error())
	}
	if p.quiet {
		return
	}
	summary := endings[result.Status] + " " + elapsed(time.Since(p.began))
	if p.usage.Calls > 0 {
		summary += fmt.Sprintf(", with %s: %s in, %s out",
			Count(p.usage.Calls, "model call"), Count(p.usage.InputTokens, "token"), Count(p.usage.OutputTokens, "token"))
	}
	atTerminal := p.style.Width > 0
	if atTerminal && result.Status == engine.Interrupted {
		fmt.Fprintln(p.w) // past the echo of ^C
	}
	fmt.Fprint(p.w, hanging(p.style, "", p.style.Dim(summary+"."), "  "))
	if atTerminal && result.HasValue {
		fmt.Fprintln(p.w) // the result follows
	}
}

var endings = map[engine.Status]string{
	engine.OK: "Done in", engine.Failed: "Failed after", engine.Partial: "Partly done, as some steps failed, in",
	engine.Rejected: "Rejected after", engine.Paused: "Paused after", engine.Interrupted: "Interrupted after",
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
