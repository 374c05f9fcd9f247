// Package report shows runs, plans and results to people and to scripts.
//
// Each view of a run folds the engine's events, and computes nothing of its own.
// Text from a skill, a repository or a model is cleaned before it is written, so that
// it cannot drive a terminal.
package report

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"skillrun/engine"
	"skillrun/internal/text/term"
)

// Message is a line for stderr: a mark, and text that is cleaned and wrapped.
func Message(style term.Style, mark, text string) string {
	return hanging(style, mark+" "+term.Clean(text), "  ")
}

// hanging writes text with its further lines under an indent. It wraps only for
// a terminal: in a log or a pipe, a message stays on the line where grep finds it.
func hanging(style term.Style, text, indent string) string {
	if style.Width == 0 {
		return strings.ReplaceAll(text, "\n", "\n"+indent) + "\n"
	}
	return strings.TrimPrefix(style.Wrap(text, indent), indent) + "\n"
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
	if u.RefusedCalls > 0 {
		text += "; " + term.Count(u.RefusedCalls, "tool call") + " refused"
	}
	return text
}

func elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func itemName(name string) string {
	const longest = 48
	return term.Shorten(term.Line(term.Cut(name, longest*utf8.UTFMax)), longest)
}
