// Package permission is the one gate between what a model asks for and what happens.
//
// A request passes if no denial matches it, it keeps within every limit, and it has a grant or needs none.
// Reading needs none, except for a file that usually holds secrets, and what an ask rule matches always needs one.
// Grants are read narrowly and denials widely: what cannot be understood matches no granted pattern, and is
// refused where a denied one might apply. The gate judges the text of a command, and is no sandbox: a granted
// program does whatever its code and its settings say.
package permission

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/git"
)

// A Request is one thing that is about to be done.
type Request struct {
	// Tool is one of ours, [Hooks], an MCP tool, or "mcp__NAME__*" for starting a project's server.
	Tool string
	// Subject is a command line, a URL, an agent's or skill's name, or a path: from the workspace, or absolute
	// outside it. A reading tool without one asks whether it may run at all. That of MCP and hooks is only shown.
	Subject string
	Aliases []string // an agent's or skill's other names, which a rule may use
	Change  string   // what an edit would do, for the person who is asked
	Values  []string // of a script from script.Compile
	Env     []string // NAME=VALUE, that a command is given; its line and the rules may use them
	// Listed marks one of many subjects in a listing. Nobody is asked about it.
	Listed bool
	// Committed marks a path as that of a file in a revision, which a git filter has encrypted already.
	Committed bool
}

// A Scope is what applies to one agent or command, besides the [Policy].
type Scope struct {
	Grants []Rule // the skill's allowed-tools
	// Limits are tool lists, such as an agent's and its callers'. Where one names the tool only with patterns,
	// the request must match one, whatever is granted.
	Limits    [][]Rule
	Denials   []Rule
	Guards    []Guard
	AlwaysAsk bool   // Policy.Yes does not count
	Asker     string // whom a question names
	Scratch   string // a redirection into it needs no grant
}

// A Policy is what the person said about the whole run, and where that runs.
type Policy struct {
	Allow, Deny []Rule
	Yes         bool
	// Ask is nil without a terminal. It is called for one question at a time.
	Ask func(context.Context, Question) (Answer, error)

	Workspace string   // where commands and paths start
	Protected []string // folders, besides .git, in which no Edit grant permits a redirection
}

// A Question asks the person about a request that has no grant.
type Question struct {
	Request
	Asker string
	Why   string // if there is more to it than a missing grant
	Rules []Rule // what [Always] would grant
}

// An Answer is the person's reply to a [Question].
type Answer int

// The answers.
const (
	No     Answer = iota
	Once          // for this call alone
	Always        // the question's rules are granted for the rest of the run
)

// A Gate decides the requests of one run. It is safe for concurrent use.
type Gate struct {
	policy Policy
	places places
	asking chan struct{} // holds a token while a question is open

	encryption git.Encryption

	mu         sync.Mutex
	remembered []Rule
	declined   []string // requests, in the order of their answers
}

// NewGate returns the gate for a run.
func NewGate(policy Policy) *Gate {
	return &Gate{policy: policy, places: newPlaces(policy), asking: make(chan struct{}, 1)}
}

// Check returns nil if the request may go ahead, and otherwise a [*Refusal], or the error of asking.
func (g *Gate) Check(ctx context.Context, request Request, scope Scope) error {
	a := g.understand(request, scope)
	for _, rules := range [][]Rule{g.policy.Deny, scope.Denials} {
		for _, rule := range rules {
			if a.deniedBy(rule) {
				return &Refusal{Request: request, why: denial(rule, "", request)}
			}
		}
	}
	for _, guard := range scope.Guards {
		if !guard.Ask && guard.matches(a) {
			return &Refusal{Request: request, why: denial(guard.Rule, " in "+guard.File, request)}
		}
	}
	for _, list := range scope.Limits {
		if patterns := confining(list, request.Tool); patterns != nil {
			if gap := a.gap(list); gap != nil {
				return &Refusal{Request: request, why: gap.explain("this agent may use only "+join(patterns), request)}
			}
		}
	}
	return g.seekGrant(ctx, request, a, scope)
}

// Withholds says why a revision's file, by its absolute path, may not reach a model, with the cure, or returns "" if it may.
// It gives the verdict of the Read tool to what reads without one, and asks nobody.
func (g *Gate) Withholds(ctx context.Context, abs string, scope Scope) string {
	// A definition that leaves the tool out has said nothing about any file.
	scope.Denials = slices.DeleteFunc(slices.Clone(scope.Denials), func(r Rule) bool { return r.pattern == "" })
	scope.Limits = nil
	request := Request{Tool: "Read", Subject: g.places.access("Read", abs).name, Listed: true, Committed: true}
	refusal, refused := errors.AsType[*Refusal](g.Check(ctx, request, scope))
	switch {
	case !refused:
		return ""
	case refusal.flag() == "":
		return refusal.why + "; to send it, take that rule out"
	}
	return refusal.why + "; to send it, add " + refusal.flag()
}

func denial(rule Rule, place string, request Request) string {
	why := "the rule " + rule.String() + place + " denies it"
	if request.Tool == "Bash" && rule.String() != "Bash" {
		why += ", or what it may turn out to do"
	}
	return why
}

// Denies reports whether a rule denies every use of a tool, so that there is no point in offering it.
func (g *Gate) Denies(tool string, scope Scope) bool {
	whole := func(r Rule) bool { return r.pattern == "" && r.covers(tool) }
	return slices.ContainsFunc(slices.Concat(g.policy.Deny, scope.Denials), whole) ||
		slices.ContainsFunc(scope.Guards, func(guard Guard) bool { return !guard.Ask && whole(guard.Rule) })
}

// confining returns the rules of a list about a tool, if all of them have patterns.
func confining(list []Rule, tool string) (patterns []Rule) {
	for _, rule := range list {
		if rule.covers(tool) {
			if rule.pattern == "" {
				return nil
			}
			patterns = append(patterns, rule)
		}
	}
	return patterns
}

const ungranted = "it has not been granted"

// lacks returns the refusal of a request for want of a grant, or nil. Own are the grants that the person gave.
func (g *Gate) lacks(ctx context.Context, request Request, a action, scope Scope, own []Rule) *Refusal {
	var refusal *Refusal
	need := func(why string, rules ...Rule) {
		if refusal == nil {
			refusal = &Refusal{Request: request, why: why}
		}
		refusal.rules = append(refusal.rules, rules...)
		own = slices.Concat(own, rules)
	}
	secrecy := func(file access) string { return g.secrecy(ctx, file, request.Committed) }
	for _, file := range secrets(a, secrecy, own, scope.Grants) {
		switch {
		case slices.ContainsFunc(own, file.namedBy): // it is named twice
		case request.Tool == "Bash":
			need(filepath.Base(file.abs)+" "+secrecy(file), file.readRule())
		default:
			need("such a file "+secrecy(file), file.readRule())
		}
	}
	for _, guard := range scope.Guards {
		// The call that makes a listing, or that uses an entry of it, is asked about.
		if request.Listed && (guard.pattern == "" || !takesPath(request.Tool)) {
			continue
		}
		if guard.Ask && guard.matches(a) && !guard.liftedBy(own, a, &g.places) {
			need("the rule "+guard.String()+" in "+guard.File+" asks first", guard.Rule)
		}
	}
	if toolname.NeedsGrant(request.Tool) && (!g.policy.Yes || scope.AlwaysAsk) {
		if gap := a.gap(slices.Concat(own, scope.Grants)); gap != nil {
			need(gap.explain(ungranted, request), gap.rules...)
		}
	}
	return refusal
}

// seekGrant looks for a grant, and then asks the person for one.
func (g *Gate) seekGrant(ctx context.Context, request Request, a action, scope Scope) error {
	own, declined := g.state()
	refusal := g.lacks(ctx, request, a, scope, own)
	if refusal == nil {
		return nil
	}
	if g.policy.Ask == nil || request.Listed {
		return refusal
	}
	select {
	case g.asking <- struct{}{}:
		defer func() { <-g.asking }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// An answer that came while this request waited may settle it too.
	own, since := g.state()
	if refusal = g.lacks(ctx, request, a, scope, own); refusal == nil {
		return nil
	}
	question := Question{Request: request, Asker: scope.Asker, Rules: refusal.rules}
	if !strings.HasPrefix(refusal.why, ungranted) {
		question.Why = refusal.why
	}
	refusal.why = "the person said no"
	if slices.Contains(since[len(declined):], request.String()) { // an earlier no was for an earlier call
		return refusal
	}
	answer, err := g.policy.Ask(ctx, question)
	if err != nil || answer == Once {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if answer == Always {
		g.remembered = append(g.remembered, refusal.rules...)
		return nil
	}
	g.declined = append(g.declined, request.String())
	return refusal
}

func (g *Gate) state() (own []Rule, declined []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Concat(g.policy.Allow, g.remembered), g.declined
}

// An action is a request as the rules see it.
type action interface {
	deniedBy(Rule) bool
	// gap returns nil if the grants permit the action.
	gap(grants []Rule) *gap
}

func (g *Gate) understand(request Request, scope Scope) action {
	if request.Tool == "Bash" {
		return newLine(g.places.with(scope.Scratch), request)
	}
	if takesPath(request.Tool) {
		return g.places.file(request.Tool, request.Subject)
	}
	return use{request.Tool, request.Subject, request.Aliases}
}

// A use is the action of a tool that takes neither a path nor a command.
type use struct {
	tool, subject string
	aliases       []string
}

// deniedBy and gap match a rule alike: a name has no narrow or wide reading.
func (u use) deniedBy(r Rule) bool {
	return r.covers(u.tool) && (r.pattern == "" || r.matchesName(u.subject) || slices.ContainsFunc(u.aliases, r.matchesName))
}

func (u use) gap(grants []Rule) *gap {
	if slices.ContainsFunc(grants, u.deniedBy) {
		return nil
	}
	if u.tool == "WebFetch" {
		return &gap{rules: []Rule{spelled(Rule{u.tool, "domain:" + host(u.subject)})}}
	}
	return &gap{rules: []Rule{{tool: u.tool}}}
}
