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
	// HideSteps drops the lines for steps that go well, when those are shown in another way.
	HideSteps bool
	// HideWaits drops the lines that say what a slow request waits for.
	HideWaits bool
	// PathPrefix is left out of each path, as that of a run's only step means nothing to the person.
	PathPrefix string

	w     io.Writer
	style term.Style
	quiet bool // only failures, warnings and the skill's own messages

	began      time.Time
	tasks      map[string]openTask  // the tasks under way, by path
	items      map[string][]any     // the items of each loop under way, by its path
	firstShown map[string]string    // the path at which each error was first shown
	waitsShown map[string]time.Time // when each kind of wait was last shown
	usage      engine.Usage
	anyFailed  bool
}

type openTask struct {
	started  time.Time
	recalled bool // its result comes from the journal of an earlier run
}

// NewProgress returns a Progress, and starts the clock for the run's duration.
func NewProgress(w io.Writer, style term.Style, quiet bool) *Progress {
	return &Progress{
		w: w, style: style, quiet: quiet, HideSteps: quiet, HideWaits: quiet, began: time.Now(),
		tasks: map[string]openTask{}, items: map[string][]any{}, firstShown: map[string]string{}, waitsShown: map[string]time.Time{},
	}
}

// Observe writes the line for an event, if it has one.
func (p *Progress) Observe(e engine.Event) {
	p.usage.Add(e.Usage)
	if !p.HideSteps {
		p.followSteps(e)
	}
	switch e.Kind {
	case engine.StepFinished:
		if e.Status == engine.Failed && e.Cause == e.Path {
			p.anyFailed = true
			p.writeError(p.style.Red("✗"), "failed", e)
		} else if e.FellShort() && e.Cause == e.Path {
			p.writeError(p.style.Yellow("!"), "fell short", e)
		}
	case engine.Retried:
		p.writeAt(p.style.Yellow("↻"), e.Path, fmt.Sprintf("attempt %d failed, trying again: %s", e.Count, e.Message))
	case engine.Waiting:
		// Parallel steps all wait for the same thing, and again for each retry.
		if e.Title != "" && !p.HideWaits && e.Time.Sub(p.waitsShown[e.Title]) >= time.Minute {
			p.waitsShown[e.Title] = e.Time
			p.writeAt(p.style.Yellow("…"), e.Path, e.Title+": "+e.Message)
		}
	case engine.Noticed:
		p.write(p.style.Bold(term.Clean(e.Message)), "")
	case engine.Warned:
		p.writeAt(p.style.Yellow("warning:"), e.Path, e.Message)
	case engine.Steered:
		if !p.quiet {
			p.writeAt(p.style.Cyan("»"), e.Path, "got your message: "+e.Message)
		}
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
			p.tasks[e.Path] = openTask{started: e.Time}
			if kind != ir.Uses {
				note(p.style.Dim("·"), p.itemAt(e.Path))
			}
		}
	case engine.FannedOut:
		p.items[e.Path], _ = e.Value.([]any)
		if e.Count > 0 {
			note(p.style.Cyan("»"), term.Count(e.Count, "item")+"  "+e.Message)
		}
	case engine.Patched:
		if e.Message != "" {
			p.writeAt(p.style.Cyan("»"), e.Path, e.Message)
		}
	case engine.Recalled, engine.Retried:
		if isTask {
			p.tasks[e.Path] = openTask{t.started, e.Kind == engine.Recalled}
		}
	case engine.StepFinished:
		delete(p.tasks, e.Path)
		delete(p.items, e.Path)
		switch {
		case !isTask || e.Status != engine.OK || e.FellShort():
		case t.recalled:
			note(p.style.Green("✓"), "kept")
		default:
			note(p.style.Green("✓"), formatDuration(e.Time.Sub(t.started)))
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

// writeError writes an error in full the first time, and later only refers to that.
func (p *Progress) writeError(mark, verb string, e engine.Event) {
	message := e.Message
	if first := p.firstShown[message]; first != "" {
		message = verb + " as " + p.shortPath(first) + " did"
	} else {
		p.firstShown[message] = e.Path
	}
	p.writeAt(mark, e.Path, message)
}

func (p *Progress) shortPath(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, p.PathPrefix), "/")
}

func (p *Progress) writeAt(mark, path, message string) {
	if place := p.shortPath(path); place != "" {
		mark += " " + p.style.Bold(term.Line(place)+":")
	}
	p.write(mark+" "+term.Clean(message), "  ")
}

func (p *Progress) write(text, indent string) {
	p.style.Width = cmp.Or(term.StyleFor(p.w).Width, p.style.Width) // a terminal may have been resized
	fmt.Fprint(p.w, withHangingIndent(p.style, text, indent))
}

// Close says how the run ended, and why, unless that has been said.
func (p *Progress) Close(result engine.Result) {
	step, inStep := errors.AsType[*engine.StepError](result.Err)
	if inStep && p.firstShown[step.Err.Error()] == "" {
		mark := p.style.Red("✗")
		if result.Status == engine.Paused {
			mark = p.style.Yellow("?")
		}
		p.writeAt(mark, step.Path, step.Err.Error())
	}
	if p.quiet {
		return
	}
	ending := statusWords[result.Status]
	if result.Status == engine.Partial && !p.anyFailed {
		ending = "Partly done, as some steps fell short, in"
	}
	summary := ending + " " + formatDuration(time.Since(p.began))
	if spent := formatUsage(p.usage); spent != "" {
		summary += ", with " + spent
	}
	atTerminal := p.style.Width > 0
	if atTerminal && !p.HideSteps && result.Status == engine.Interrupted {
		fmt.Fprintln(p.w) // past the echo of ^C
	}
	p.write(p.style.Dim(summary+"."), "  ")
	if atTerminal && result.HasValue {
		fmt.Fprintln(p.w) // the result follows
	}
}

var statusWords = map[engine.Status]string{
	engine.OK: "Done in", engine.Failed: "Failed after", engine.Partial: "Partly done, as some steps failed, in",
	engine.Rejected: "Rejected after", engine.Paused: "Paused after", engine.Interrupted: "Interrupted after",
}
