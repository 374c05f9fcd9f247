// Package permit is the one gate between what a model asks for and what happens.
//
// A request passes if no denial matches it, it keeps within every limit, and it has a grant or needs none.
// Grants are read narrowly and denials widely: what cannot be understood matches no granted pattern, and is
// refused where a denied one might apply. The gate judges the text of a command, and is no sandbox: a granted
// program does whatever its code and its settings say.
package permit

import (
	"context"
	"slices"
	"sync"

	"skillrun/internal/toolname"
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
	Values  []string // of a script from shell.Compile
	Env     []string // NAME=VALUE, that a command is given; its line and the rules may use them
}

// A Scope is what applies to one agent or command, besides the [Policy].
type Scope struct {
	Grants []Rule // the skill's allowed-tools
	// Limits are tool lists, such as an agent's and its callers'. Where one names the tool only with patterns,
	// the request must match one, whatever is granted.
	Limits    [][]Rule
	Denials   []Rule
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
				return &Refusal{Request: request, why: denial(rule, request)}
			}
		}
	}
	for _, list := range scope.Limits {
		if patterns := confining(list, request.Tool); patterns != nil {
			if gap := a.gap(list); gap != nil {
				return &Refusal{Request: request, why: gap.explain("this agent may use only "+join(patterns), request)}
			}
		}
	}
	if !toolname.NeedsGrant(request.Tool) || g.policy.Yes && !scope.AlwaysAsk {
		return nil
	}
	return g.seekGrant(ctx, request, a, scope)
}

func denial(rule Rule, request Request) string {
	if request.Tool == "Bash" && rule.String() != "Bash" {
		return "the rule " + rule.String() + " denies it, or what it may turn out to do"
	}
	return "the rule " + rule.String() + " denies it"
}

// Denies reports whether a rule denies every use of a tool, so that there is no point in offering it.
func (g *Gate) Denies(tool string, scope Scope) bool {
	return slices.ContainsFunc(slices.Concat(g.policy.Deny, scope.Denials), func(r Rule) bool { return r.pattern == "" && r.covers(tool) })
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

// seekGrant looks for a grant, and then asks the person for one.
func (g *Gate) seekGrant(ctx context.Context, request Request, a action, scope Scope) error {
	grants, declined := g.state(scope)
	gap := a.gap(grants)
	if gap == nil {
		return nil
	}
	if g.policy.Ask == nil {
		return &Refusal{request, gap.rules, gap.explain("it has not been granted", request)}
	}
	select {
	case g.asking <- struct{}{}:
		defer func() { <-g.asking }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// An answer that came while this request waited may settle it too.
	grants, since := g.state(scope)
	if gap = a.gap(grants); gap == nil {
		return nil
	}
	refusal := &Refusal{request, gap.rules, "the person said no"}
	if slices.Contains(since[len(declined):], request.String()) { // an earlier no was for an earlier call
		return refusal
	}
	answer, err := g.policy.Ask(ctx, Question{request, scope.Asker, gap.rules})
	if err != nil || answer == Once {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if answer == Always {
		g.remembered = append(g.remembered, gap.rules...)
		return nil
	}
	g.declined = append(g.declined, request.String())
	return refusal
}

func (g *Gate) state(scope Scope) (grants []Rule, declined []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Concat(g.policy.Allow, scope.Grants, g.remembered), g.declined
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
		return access{&g.places, request.Tool, request.Subject}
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
