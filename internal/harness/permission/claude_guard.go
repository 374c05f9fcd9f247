package permission

import (
	"slices"
	"strings"
)

// A Guard is a deny or an ask rule from another program's settings. It can only restrict.
type Guard struct {
	Rule
	Ask  bool   // the person may still permit what it matches
	File string // that holds it, as messages name it
	Root string // the absolute folder in which its paths start, besides the workspace
}

func (g Guard) matches(a operation) bool {
	inHome := strings.HasPrefix(g.pattern, "~/")
	if file, ok := a.(fileAccess); ok && !anchored(g.pattern) && !inHome && !file.mayMatch(g.pattern) {
		return false
	}
	if a.deniedBy(g.Rule) {
		return true
	}
	if g.pattern == "" || inHome || strings.HasPrefix(g.pattern, "//") || !takesPath(g.tool) {
		return false
	}
	return a.deniedBy(Rule{g.tool, absolute(g.Root, atAnyDepth(g.pattern))})
}

// answeredBy reports whether the person's own grants answer an ask rule: the rule itself does, and so do narrower ones.
func (g Guard) answeredBy(grants []Rule, a operation, p *places) bool {
	if slices.Contains(grants, g.Rule) {
		return true
	}
	narrower := slices.DeleteFunc(slices.Clone(grants), func(r Rule) bool {
		if r.pattern == "" {
			return !g.matches(namedUse{tool: r.tool})
		}
		sample := strings.ReplaceAll(r.pattern, "*", "x") // one use that the grant permits
		if r.tool == "WebFetch" {
			sample = "https://" + strings.TrimPrefix(sample, "domain:")
		}
		return !g.matches(p.operation(Request{Tool: r.tool, Subject: sample}, ""))
	})
	return len(narrower) > 0 && a.gap(narrower) == nil
}
