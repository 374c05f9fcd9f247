package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"skillrun/engine"
	"skillrun/internal/ir"
	"skillrun/internal/shape"
	"skillrun/internal/term"
)

// Progress writes a line for each thing worth knowing while a run goes on.
type Progress struct {
	w     io.Writer
	style term.Style
	quiet bool // only failures, warnings and the skill's own messages
	terse bool // no line for a step that goes well

	began     time.Time
	started   map[string]time.Time
	explained map[string]string // the path at which each error was first shown
	kept      map[string]bool   // the steps whose outcome comes from before a resume
	items     map[string][]any  // of each loop that is under way
	usage     engine.Usage
}

// NewProgress starts the clock.
func NewProgress(w io.Writer, style term.Style, quiet bool) *Progress {
	return &Progress{
		w: w, style: style, quiet: quiet, terse: quiet, began: time.Now(),
		started: map[string]time.Time{}, explained: map[string]string{}, kept: map[string]bool{}, items: map[string][]any{},
	}
}

// LeaveOutSteps is for a run whose steps are shown in another way.
func (p *Progress) LeaveOutSteps() { p.terse = true }

// Observe folds an event in.
func (p *Progress) Observe(e engine.Event) {
	switch e.Kind {
	case engine.StepStarted:
		if kind := ir.Kind(e.Step); !e.Loop && (kind == ir.Prompt || kind == ir.Run || kind == ir.Uses) {
			p.started[e.Path] = e.Time
			if kind != ir.Uses {
				p.note(p.style.Dim("·"), e.Path, e.Title, p.itemAt(e.Path))
			}
		}
	case engine.FannedOut:
		p.items[e.Path], _ = e.Value.([]any)
		if e.Count > 0 {
			p.note(p.style.Cyan("»"), e.Path, e.Title, term.Count(e.Count, "item"))
		}
	case engine.StepFinished:
		p.finished(e)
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
	case engine.Recalled:
		p.kept[e.Path] = true
	case engine.ModelCalled:
		p.usage.Add(e.Usage)
	}
}

// itemAt names the innermost item that a path lies in, if it can.
func (p *Progress) itemAt(path string) string {
	open, end := strings.LastIndexByte(path, '['), strings.LastIndexByte(path, ']')
	if p.terse || open < 0 || end < open {
		return ""
	}
	items := p.items[path[:open]]
	if i, err := strconv.Atoi(path[open+1 : end]); err == nil && i < len(items) {
		return itemName(shape.NameOf(items[i]))
	}
	return ""
}

func itemName(name string) string {
	const longest = 48
	return term.Shorten(term.Line(term.Cut(name, longest*utf8.UTFMax)), longest)
}

func (p *Progress) finished(e engine.Event) {
	started, shown := p.started[e.Path]
	kept := p.kept[e.Path]
	delete(p.started, e.Path)
	delete(p.kept, e.Path)
	delete(p.items, e.Path)
	switch {
	case e.Status == engine.OK && shown && kept:
		p.note(p.style.Green("✓"), e.Path, e.Title, "kept")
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
	if !p.terse {
		fmt.Fprintf(p.w, "%s %s  %s\n", mark, term.Line(title), p.style.Dim(strings.TrimSpace(term.Line(path)+"  "+detail)))
	}
}

func (p *Progress) say(mark, path, message string) {
	if path != "" {
		mark += " " + p.style.Bold(term.Line(path)+":")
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
	summary := endings[result.Status] + " " + elapsed(time.Since(p.began))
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

// spending words a run's usage, or is empty if it asked no model. A cost is given only if it is the whole cost.
func spending(u engine.Usage) string {
	if u.Calls+u.CachedCalls == 0 {
		return ""
	}
	text := term.Count(u.Calls, "model call")
	if u.CachedCalls > 0 {
		text += " and " + term.Count(u.CachedCalls, "cache hit")
	}
	if u.Calls > 0 {
		text += ": " + term.Count(u.InputTokens, "token") + " in, " + term.Count(u.OutputTokens, "token") + " out"
	}
	if u.Calls > 0 && u.PricedCalls == u.Calls {
		text += fmt.Sprintf(", $%.4f", u.Cost)
	}
	return text
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
