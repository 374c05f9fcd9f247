// Package report shows runs, results and diagnostics as text and as JSON.
//
// Each view of a run is built from the engine's events alone. The package knows no particular
// type of result: a [Renderer] that the caller passes in shows those.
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

// Message returns a line for stderr: a mark, and then text that is cleaned and wrapped.
func Message(style term.Style, mark, text string) string {
	return withHangingIndent(style, mark+" "+term.Clean(text), "  ")
}

// withHangingIndent indents all lines of a text but the first. It wraps only for
// a terminal: in a log or a pipe, a message stays on the line where grep finds it.
func withHangingIndent(style term.Style, text, indent string) string {
	if style.Width == 0 {
		return strings.ReplaceAll(text, "\n", "\n"+indent) + "\n"
	}
	return strings.TrimPrefix(style.Wrap(text, indent), indent) + "\n"
}

// formatUsage describes a run's usage, or is empty if it asked no model.
func formatUsage(u engine.Usage) string {
	if u.Calls+u.CachedCalls == 0 {
		return ""
	}
	text := term.Count(u.Calls, "model call")
	if u.CachedCalls > 0 {
		text += " and " + term.Count(u.CachedCalls, "cache hit")
	}
	if u.Calls > 0 {
		text += ": " + term.Count(u.InputTokens, "token") + " in"
		if share := CachedShare(u); share != "" {
			text += " (" + share + " cached)"
		}
		text += ", " + term.Count(u.OutputTokens, "token") + " out"
	}
	if cost := Cost(u); cost != "" {
		text += ", " + cost
	}
	if u.RefusedCalls > 0 {
		text += "; " + term.Count(u.RefusedCalls, "tool call") + " refused"
	}
	return text
}

// Cost returns what model calls cost, or "" unless each of them had a price.
func Cost(u engine.Usage) string {
	if u.Calls == 0 || u.PricedCalls != u.Calls {
		return ""
	}
	return fmt.Sprintf("$%.4f", u.Cost)
}

// CachedShare returns the percentage of the input that was read from a provider's cache, or "" if none was.
func CachedShare(u engine.Usage) string {
	if u.CachedTokens == 0 {
		return ""
	}
	return fmt.Sprintf("%d%%", 100*u.CachedTokens/max(u.InputTokens, u.CachedTokens))
}

func formatDuration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func itemName(name string) string {
	const maxWidth = 48
	return term.Shorten(term.Line(term.Cut(name, maxWidth*utf8.UTFMax)), maxWidth)
}
