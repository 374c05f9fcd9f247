package permission

import (
	"context"
	"slices"
)

// Refuse returns a refusal that has another cause than the rules, such as a hook. The grants would lift it.
func Refuse(request Request, why string, grants ...Rule) *Refusal {
	return &Refusal{Request: request, rules: grants, why: why}
}

// Hold returns the refusal of a request that nobody has forbidden, and that waits for the person all the same.
func Hold(request Request, why string) *Refusal {
	return &Refusal{Request: request, why: why, held: true}
}

// HooksGrant is the rule that lets a project's hooks run.
var HooksGrant = Rule{tool: Hooks}

// Matches reports whether a request meets the condition of a hook. A command line does if it may.
func (g *Gate) Matches(condition Rule, request Request, scope Scope) bool {
	a := g.understand(request, scope)
	if file, ok := a.(access); ok {
		return file.grantedBy(condition)
	}
	return condition.covers(request.Tool) && a.deniedBy(condition)
}

// Names reports whether a grant names this very tool, and not only many at once.
func (g *Gate) Names(tool string, scope Scope) bool {
	return slices.ContainsFunc(slices.Concat(g.policy.Allow, scope.Grants), func(r Rule) bool { return r.tool == tool })
}

// Confirm has the person decide about one request, whatever is granted. Without a terminal it is refused.
func (g *Gate) Confirm(ctx context.Context, request Request, scope Scope, why string) error {
	if g.policy.Ask == nil {
		return Hold(request, "it needs a yes at a terminal, because "+why)
	}
	select {
	case g.asking <- struct{}{}:
		defer func() { <-g.asking }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	answer, err := g.policy.Ask(ctx, Question{Request: request, Asker: scope.Asker, Why: why})
	if err == nil && answer == No {
		return Refuse(request, "the person said no")
	}
	return err
}
