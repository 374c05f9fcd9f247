package permit

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ReadingCommands returns rules for the commands that only look, such as ls and git log. Claude Code runs them
// without a grant, so the commands that a skill's author puts in its text count on them.
func ReadingCommands() (rules []Rule) {
	const commands = "basename *,cat *,cut *,date,date +*,date -u *,diff *,dirname *,du *,echo *,file *,find *,grep *,head *," +
		"jq *,ls *,printf *,pwd,realpath *,rg *,sort *,stat *,tail *,test *,[ *,tr *,tree *,uname *,uniq *,wc *,which *,whoami," +
		"git blame *,git branch,git branch -a,git branch -r,git branch -v,git branch -vv,git branch --show-current," +
		"git describe *,git diff *,git grep *,git log *,git ls-files *,git ls-tree *,git merge-base *,git remote,git remote -v," +
		"git remote get-url *,git rev-list *,git rev-parse *,git shortlog *,git show *,git stash list *,git status *,git tag"
	for pattern := range strings.SplitSeq(commands, ",") {
		rules = append(rules, Rule{"Bash", pattern})
	}
	return rules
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
		if found.note = cmp.Or(found.note, note); !slices.Contains(found.rules, rule) {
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
	for _, target := range l.writes {
		abs := l.destination(target)
		if _, ok := below(l.scratch, abs); ok {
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

const mostSuggested = 8

// whole is the gap that only a rule for the whole line, or for all of Bash, can close.
func (l *line) whole(note string) *gap {
	rule := spelled(Rule{"Bash", strings.ReplaceAll(strings.TrimSpace(l.text), "*", `\*`)})
	if !l.isLine(rule) {
		rule.pattern = ""
	}
	return &gap{[]Rule{rule}, note}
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

var idle = set("true false :")

// lack says what keeps the patterns from permitting a command, or nothing.
func (c command) lack(patterns []pattern, depth int) string {
	if len(c.assigns) == 0 && (len(c.args) == 0 || idle[c.args[0].text]) {
		return ""
	}
	note := "no rule covers " + show(slices.Concat(c.assigns, c.args)...)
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

// verbs is how many words after a program's name say what it does. For other programs, such as rm and python,
// all of the arguments do.
var verbs = map[string]int{
	"git": 1, "go": 1, "cargo": 1, "make": 1, "just": 1, "dotnet": 1, "mvn": 1, "gradle": 1, "kubectl": 1,
	"gh": 2, "glab": 2, "npm": 2, "pnpm": 2, "yarn": 2, "pytest": 0, "cd": 0,
}

var verb = regexp.MustCompile(`^[a-z][\w:-]*$`)

// ruleFor returns a rule that permits a command, and its like where that is no leap.
func (l *line) ruleFor(c command) (Rule, pattern, bool) {
	c = c.withoutPager()
	var candidates []string
	if len(c.args) > 0 {
		n, ok := verbs[c.args[0].text]
		start := 1
		for start <= n && start < len(c.args) && verb.MatchString(c.args[start].text) {
			start++
		}
		if ok && (n == 0 || start > 1) || slices.Contains(ReadingCommands(), Rule{"Bash", c.args[0].text + " *"}) {
			candidates = append(candidates, spell(c.assigns, c.args[:start])+" *")
		}
	}
	if i := slices.IndexFunc(c.args, func(w word) bool { return !w.known() }); i < 0 {
		candidates = append(candidates, spell(c.assigns, c.args))
	} else if i > 1 {
		candidates = append(candidates, spell(c.assigns, c.args[:i])+" *")
	}
	for _, text := range candidates {
		rule := Rule{"Bash", text}
		if p, ok := l.pattern(rule); ok && spelled(rule) == rule && c.lack([]pattern{p}, 0) == "" {
			return rule, p, true
		}
	}
	return Rule{}, pattern{}, false
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./^-][\w@%+=:,./^~-]*$`)

// spell writes words as a rule's pattern.
func spell(assigns, args []word) string {
	var texts []string
	for _, w := range slices.Concat(assigns, args) {
		text := w.text
		if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil && !plainWord.MatchString(text) {
			text = quoted
		}
		texts = append(texts, strings.ReplaceAll(text, "*", `\*`))
	}
	return strings.Join(texts, " ")
}

// show writes words for a message.
func show(words ...word) string {
	return brief(strings.NewReplacer(separator, " ", unknown, "…").Replace(joined(words)))
}
