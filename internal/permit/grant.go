package permit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/paths"
)

// WithReadingGit adds the git commands that only look, if the grants name git at all. Claude Code runs those
// unasked, so a skill that grants itself `git commit` counts on them for the commands in its text.
func WithReadingGit(grants []Rule) []Rule {
	if !slices.ContainsFunc(grants, func(r Rule) bool { return r.tool == "Bash" && strings.HasPrefix(r.pattern, "git ") }) {
		return grants
	}
	const commands = "branch,branch -a,branch -r,branch --show-current,describe *,diff *,log *,ls-files *,merge-base *," +
		"remote -v,rev-parse *,show *,status *"
	grants = slices.Clip(grants)
	for command := range strings.SplitSeq(commands, ",") {
		grants = append(grants, Rule{"Bash", "git " + command})
	}
	return grants
}

func (l *line) gap(grants []Rule) *gap {
	var patterns []pattern
	for _, r := range grants {
		if r.tool != "Bash" {
			continue
		}
		if r.pattern == "" || l.isLine(r) {
			return nil
		}
		if p, ok := l.pattern(r); ok {
			patterns = append(patterns, p)
		}
	}
	if l.obscure != "" {
		return l.whole(l.obscure)
	}
	var found gap
	lacks := func(note string, rule Rule) {
		found.note = cmp.Or(found.note, note)
		if !slices.Contains(found.rules, rule) {
			found.rules = append(found.rules, rule)
		}
	}
	for _, c := range l.commands {
		note := c.lack(patterns, 0)
		if note == "" {
			continue
		}
		rule, p, ok := l.ruleFor(c)
		if !ok || len(found.rules) == mostSuggested {
			return l.whole(cmp.Or(found.note, note))
		}
		lacks(note, rule)
		patterns = append(patterns, p)
	}
	if patterns == nil { // even a line that runs nothing needs some grant
		return l.whole("")
	}
	for _, target := range l.writes {
		abs := l.destination(target)
		if _, ok := paths.Below(l.scratch, abs); ok {
			continue
		}
		note := "a redirection writes to " + show(target)
		if abs == "" || l.guarded(abs) || len(found.rules) == mostSuggested {
			return l.whole(cmp.Or(found.note, note))
		}
		a := l.access("Write", abs)
		// Edit alone is about the workspace, and a redirection can lead anywhere.
		if !slices.ContainsFunc(grants, func(r Rule) bool { return a.grantedBy(r) && (r.pattern != "" || a.name != abs) }) {
			if spelled(a.rule()) != a.rule() {
				return l.whole(cmp.Or(found.note, note))
			}
			lacks(note, a.rule())
		}
	}
	if found.rules == nil {
		return nil
	}
	return &found
}

// destination is the absolute path that a word leads to, or "" if that cannot be told.
func (l *line) destination(w word) string {
	switch {
	case !w.known():
		return ""
	case filepath.IsAbs(w.text):
		return leadsTo(w.text)
	case l.moves:
		return ""
	}
	return leadsTo(l.workspace + string(filepath.Separator) + w.text) // not cleaned: link/.. is where the link leads
}

const uncovered = "no rule covers "

var idle = set("true false :")

// lack says what keeps the patterns from permitting a command, or nothing.
func (c command) lack(patterns []pattern, depth int) string {
	if len(c.assigns) == 0 && (len(c.args) == 0 || idle[c.args[0].text]) {
		return ""
	}
	note := uncovered + show(slices.Concat(c.assigns, c.args)...)
	if depth > deepestWrapping {
		return note
	}
	inner, wraps := c.unwrap()
	if wraps && inner.args != nil && transparent[c.args[0].text] && inner.lack(patterns, depth+1) == "" {
		return ""
	}
	for _, p := range patterns {
		if !p.matches(c) && !p.matches(c.withoutPager()) {
			continue
		}
		why := p.hazard(c)
		switch {
		case !wraps || len(p.args) > 1 && !p.open && !strings.Contains(joined(p.args), star):
		case inner.args == nil:
			why = "it is unclear what " + show(c.args...) + " would run"
		case p.names(inner):
			why = p.hazard(inner)
		default: // a grant for xargs is none for whatever it runs
			why = inner.lack(patterns, depth+1)
		}
		if why == "" {
			return ""
		}
		note = why
	}
	return note
}

// names reports whether a pattern for a wrapper goes on to the command that is wrapped.
func (p pattern) names(inner command) bool {
	return slices.Contains(p.args[1:], inner.args[0])
}

func (c command) withoutPager() command {
	if len(c.args) > 2 && c.args[0].text == "git" && c.args[1].text == "--no-pager" {
		c.args = slices.Concat(c.args[:1], c.args[2:])
	}
	return c
}

// show writes words for a message.
func show(words ...word) string {
	return brief(strings.NewReplacer(separator, " ", unknown, "…").Replace(joined(words)))
}
