package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
)

// Progress writes a line for each thing worth knowing while a run goes on.
type Progress struct {
	w       io.Writer
	style   term.Style
	quiet   bool   // only failures, warnings and the skill's own messages
	terse   bool   // no line for a step that goes well
	leftOut string // of the start of each path

	began     time.Time
	tasks     map[string]task   // that are under way
	items     map[string][]any  // of each loop that is under way
	explained map[string]string // the path at which each error was first shown
	usage     engine.Usage
	anyFailed bool
}

type task struct {
	started time.Time
	kept    bool // its outcome comes from before a resume
}

// NewProgress starts the clock.
func NewProgress(w io.Writer, style term.Style, quiet bool) *Progress {
	return &Progress{
		w: w, style: style, quiet: quiet, terse: quiet, began: time.Now(),
		tasks: map[string]task{}, items: map[string][]any{}, explained: map[string]string{},
	}
}

// LeaveOutSteps is for a run whose steps are shown in another way.
func (p *Progress) LeaveOutSteps() { p.terse = true }

// LeaveOutPath is for a run of one step, whose path means nothing to the person.
func (p *Progress) LeaveOutPath(path string) { p.leftOut = path }

// Observe folds an event in.
func (p *Progress) Observe(e engine.Event) {
	if !p.terse {
		p.followSteps(e)
	}
	switch e.Kind {
	case engine.StepFinished:
		if e.Status == engine.Failed && e.Cause == e.Path {
			p.anyFailed = true
			p.explain(p.style.Red("✗"), "failed", e)
		} else if e.FellShort() && e.Cause == e.Path {
			p.explain(p.style.Yellow("!"), "fell short", e)
		}
	case engine.Retried:
		p.say(p.style.Yellow("↻"), e.Path, fmt.Sprintf("attempt %d failed, trying again: %s", e.Count, e.Message))
	case engine.Noticed:
		p.write(p.style.Bold(term.Clean(e.Message)), "")
	case engine.Warned:
		p.say(p.style.Yellow("warning:"), e.Path, e.Message)
	case engine.Steered:
		if !p.quiet {
			p.say(p.style.Cyan("»"), e.Path, "got your message: "+e.Message)
		}
	case engine.ModelCalled, engine.Refused:
		p.usage.Add(e.Usage)
	}
}

// followSteps writes the lines for what goes well.
func (p *Progress) followSteps(e engine.Event) {
	note := func(mark, detail string) {
		fmt.Fprintf(p.w, "%s %s  %s\n", mark, term.Line(e.Title), p.style.Dim(strings.TrimSpace(term.Line(e.Path)+"  "+detail)))
	}
	switch t, isTask := p.tasks[e.Path]; e.Kind {
	case engine.StepStarted:
		if kind := ir.Kind(e.Step); !e.Loop && kind.IsTask() && kind != ir.Ask {
			p.tasks[e.Path] = task{started: e.Time}
			if kind != ir.Uses {
				note(p.style.Dim("·"), p.itemAt(e.Path))
			}
		}
	case engine.FannedOut:
		p.items[e.Path], _ = e.Value.([]any)
		if e.Count > 0 {
			note(p.style.Cyan("»"), term.Count(e.Count, "item"))
		}
	case engine.Recalled, engine.Retried:
		if isTask {
			p.tasks[e.Path] = task{t.started, e.Kind == engine.Recalled}
		}
	case engine.StepFinished:
		delete(p.tasks, e.Path)
		delete(p.items, e.Path)
		switch {
		case !isTask || e.Status != engine.OK || e.FellShort():
		case t.kept:
			note(p.style.Green("✓"), "kept")
		default:
			note(p.style.Green("✓"), elapsed(e.Time.Sub(t.started)))
		}
	}
}

// itemAt names the innermost item that a path lies in, if it can.
func (p *Progress) itemAt(path string) string {
	if loop, i, inItem := ir.CutItem(path); inItem && i < len(p.items[loop]) {
		return itemName(shape.NameOf(p.items[loop][i]))
	}
	return ""
}

// explain gives each error in full only once.
func (p *Progress) explain(mark, verb string, e engine.Event) {
	message := e.Message
	if first := p.explained[message]; first != "" {
		message = verb + " as " + p.place(first) + " did"
	} else {
		p.explained[message] = e.Path
	}
	p.say(mark, e.Path, message)
}

func (p *Progress) place(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, p.leftOut), "/")
}

func (p *Progress) say(mark, path, message string) {
	if place := p.place(path); place != "" {
		mark += " " + p.style.Bold(term.Line(place)+":")
	}
	p.write(mark+" "+term.Clean(message), "  ")
}

func (p *Progress) write(text, deeper string) {
	p.style.Width = cmp.Or(term.StyleFor(p.w).Width, p.style.Width) // a terminal may have been resized
	fmt.Fprint(p.w, hanging(p.style, text, deeper))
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
	ending := endings[result.Status]
	if result.Status == engine.Partial && !p.anyFailed {
		ending = "Partly done, as some steps fell short, in"
	}
	summary := ending + " " + elapsed(time.Since(p.began))
	if spent := spending(p.usage); spent != "" {
		summary += ", with " + spent
	}
	atTerminal := p.style.Width > 0
	if atTerminal && !p.terse && result.Status == engine.Interrupted {
		fmt.Fprintln(p.w) // past the echo of ^C
	}
	p.write(p.style.Dim(summary+"."), "  ")
	if atTerminal && result.HasValue {
		fmt.Fprintln(p.w) // the result follows
	}
}

var endings = map[engine.Status]string{
	engine.OK: "Done in", engine.Failed: "Failed after", engine.Partial: "Partly done, as some steps failed, in",
	engine.Rejected: "Rejected after", engine.Paused: "Paused after", engine.Interrupted: "Interrupted after",
}
