package permission

import (
	"strings"

	"skillrun/internal/lang/script"
	"skillrun/internal/text/term"
)

// A Refusal is a request that may not go ahead.
type Refusal struct {
	Request
	rules []Rule // that would permit it; none if it is denied or past a limit
	why   string
	held  bool // no rule would permit it, but the person can
}

// Error is for the model. It is told how a file can be had, so that it can tell the person.
func (r *Refusal) Error() string {
	why := r.why
	if flag := r.flag(); flag != "" && r.rules[0].tool == "Read" {
		why += " (the person can add " + flag + ")"
	}
	return brief(r.String()) + " is not permitted: " + why + "; go on with what is permitted, or say what you could not do"
}

// Grantable reports whether a grant, or another step of the person's, would permit the request.
func (r *Refusal) Grantable() bool { return len(r.rules) > 0 || r.held }

// Notice is for the person.
func (r *Refusal) Notice() string {
	notice := "refused " + brief(r.String()) + ": " + r.why
	if flag := r.flag(); flag != "" {
		notice += "; to permit it, add " + flag
	}
	return notice
}

func brief(text string) string {
	const longest = 200
	return term.Cut(text, longest)
}

// flag returns the flag that would permit the request, quoted for a shell, or "" if none would.
func (r *Refusal) flag() string {
	if len(r.rules) == 0 {
		return ""
	}
	return "--allow " + script.Quote(join(r.rules))
}

// String shows the request as in Bash(git diff), with its values in their places. It is a model's text, to be
// cleaned before a terminal gets it.
func (r Request) String() string {
	return Rule{r.Tool, script.Filled(r.Subject, r.Values)}.String()
}

func join(rules []Rule) string {
	texts := make([]string, len(rules))
	for i, rule := range rules {
		texts[i] = rule.String()
	}
	return strings.Join(texts, ", ")
}
