package permission

import (
	"context"
	"slices"

	"skillrun/internal/sys/paths"
)

// in returns the places for a command in a worktree's counterpart of the workspace, or for "" those of the workspace.
// Its words are looked up there, and the files that they name are judged as the workspace's own.
func (p *places) in(worktree string) *places {
	if worktree == "" {
		return p
	}
	return &places{workspace: worktree, home: p.home, protected: p.protected, resolved: p.resolved, original: p}
}

// WhySecret says what makes the file at an absolute path secret, whatever is granted, or returns "".
func (g *Gate) WhySecret(ctx context.Context, abs string) string {
	return g.whySecret(ctx, g.places.access("Read", abs), false)
}

// WhyWithheld says why the file at an absolute path may not reach a model, or returns "".
func (g *Gate) WhyWithheld(ctx context.Context, abs string, scope Scope) string {
	if filter, err := g.encryption.Filter(ctx, abs); filter != "" || err != nil {
		return g.WhySecret(ctx, abs)
	}
	return g.whyWithheld(ctx, abs, scope)
}

// WhyUnchangeable says why a change that was made to a copy of a file may not be merged into the file, or returns "".
// It asks for no grant, as whatever made the change had one.
func (g *Gate) WhyUnchangeable(ctx context.Context, abs string, scope Scope) string {
	file, rules := g.places.access("Write", abs), slices.Concat(g.policy.Deny, slices.DeleteFunc(slices.Clone(scope.Denials), func(r Rule) bool { return r.pattern == "" }))
	for _, guard := range scope.Guards {
		if !guard.Ask && guard.matches(file) {
			return "the rule " + guard.String() + " in " + guard.File + " denies that"
		}
	}
	if i := slices.IndexFunc(rules, file.deniedBy); i >= 0 {
		return "the rule " + rules[i].String() + " denies that"
	}
	if paths.Exists(abs) { // the copy was of what git stores
		if filter, err := g.encryption.Filter(ctx, abs); filter != "" || err != nil {
			return "that " + g.WhySecret(ctx, abs)
		}
	}
	return ""
}
