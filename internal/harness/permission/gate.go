// Package permission is the one gate between what a model asks for and what happens.
//
// A request passes if no denial matches it, it keeps within every limit, and it has a grant or needs none.
// Reading needs none, except for a file that usually holds secrets, and what an ask rule matches always needs one.
// Grants are read narrowly and denials widely: what cannot be understood matches no granted pattern, and is
// refused where a denied one might apply. The gate judges the text of a command, and is no sandbox: a granted
// program does whatever its code and its settings say.
//
// The bash_*.go files analyse command lines, the claude*.go files read the rules of Claude Code's settings, the
// look*.go files find the commands that need no grant, and check.go reports the rules in skills, agents and settings that cannot be read.
package permission

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/git"
	"skillrun/internal/sys/paths"
	"skillrun/internal/text/lazy"
)

// A Request is one thing that is about to be done.
type Request struct {
	// Tool is one of ours, [Hooks], an MCP tool, or "mcp__NAME__*" for starting a project's server.
	Tool string
	// Subject is a command line, a URL, an agent's or skill's name, or a path: from the workspace, or absolute
	// outside it. A reading tool without one asks whether it may run at all. For MCP and hooks it is only shown.
	Subject string
	Aliases []string // an agent's or skill's other names, which a rule may use
	Change  string   // what an edit would do, for the person who is asked
	Values  []string // of a script from script.Compile
	Env     []string // NAME=VALUE, that a command is given; its line and the rules may use them
	Folder  string   // from the workspace, in which a command line starts
	Reach   *Reach   // if set, the commands that only look at it need no grant
	// Listed marks one of many subjects in a listing. Nobody is asked about it.
	Listed bool
	// Committed marks a path as that of a file in a revision, which a git filter has encrypted already.
	Committed bool
}

// A Scope is what applies to one agent or command, besides the [Policy].
type Scope struct {
	Grants []Rule // the skill's allowed-tools
	// UserGrants are the user's allow rules for Claude Code. As there, they answer no ask rule and start no server.
	UserGrants []Rule
	// Limits are tool lists, such as an agent's and its callers'. Where one names the tool only with patterns,
	// the request must match one, whatever is granted.
	Limits    [][]Rule
	Denials   []Rule
	Guards    []Guard
	AlwaysAsk bool   // Policy.Yes does not count
	Asker     string // whom a question names
	Scratch   string // a redirection into it needs no grant
	Worktree  string // the folder without links that stands for the workspace, or ""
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

// A Gate decides the requests of one run. It is safe for concurrent use.
type Gate struct {
	policy Policy
	places places
	asking *semaphore.Weighted // held while a question is open

	encryption git.Encryption

	mu         sync.Mutex
	remembered []Rule
	declined   []string // requests, in the order of their answers
}

// NewGate returns the gate for a run.
func NewGate(policy Policy) *Gate {
	p := places{workspace: paths.Real(policy.Workspace), given: policy.Workspace, protected: policy.Protected, resolved: new(lazy.Map[string, string])}
	if home, err := os.UserHomeDir(); err == nil {
		p.home = paths.Real(home)
	}
	return &Gate{policy: policy, places: p, asking: semaphore.NewWeighted(1)}
}

// Check returns nil if the request may go ahead, and otherwise a [*Refusal], or the error of asking.
func (g *Gate) Check(ctx context.Context, request Request, scope Scope) error {
	a := g.places.in(scope.Worktree).operation(request, scope.Scratch)
	if refusal := g.forbid(request, a, scope); refusal != nil {
		return refusal
	}
	return g.checkGrant(ctx, request, a, scope)
}

// forbid returns the refusal of a request that is denied or past a limit, or nil.
func (g *Gate) forbid(request Request, a operation, scope Scope) *Refusal {
	for _, rules := range [][]Rule{g.policy.Deny, scope.Denials} {
		for _, rule := range rules {
			if a.deniedBy(rule) {
				return denial(request, rule, "")
			}
		}
	}
	for _, guard := range scope.Guards {
		if !guard.Ask && guard.matches(a) {
			return denial(request, guard.Rule, " in "+guard.File)
		}
	}
	for _, list := range scope.Limits {
		if patterns := limitingPatterns(list, request.Tool); patterns != nil {
			if gap := a.gap(list); gap != nil {
				return Refuse(request, gap.explain("this agent may use only "+formatRules(patterns), request))
			}
		}
	}
	return nil
}

// denial refuses a request because of a rule. The place names the rule's file, if it has one.
func denial(request Request, rule Rule, place string) *Refusal {
	why := "the rule " + rule.String() + place + " denies it"
	if request.Tool == "Bash" && rule.String() != "Bash" {
		why += ", or what it may turn out to do"
	}
	return Refuse(request, why)
}

// Denies reports whether a rule denies every use of a tool, so that there is no point in offering it.
func (g *Gate) Denies(tool string, scope Scope) bool {
	whole := func(r Rule) bool { return r.pattern == "" && r.covers(tool) }
	return slices.ContainsFunc(slices.Concat(g.policy.Deny, scope.Denials), whole) ||
		slices.ContainsFunc(scope.Guards, func(guard Guard) bool { return !guard.Ask && whole(guard.Rule) })
}

// Matches reports whether a request meets the condition of a hook. A command line does if it may turn out to.
func (g *Gate) Matches(condition Rule, request Request, scope Scope) bool {
	a := g.places.in(scope.Worktree).operation(request, scope.Scratch)
	if file, ok := a.(fileAccess); ok {
		return file.grantedBy(condition)
	}
	return condition.covers(request.Tool) && a.deniedBy(condition)
}

// Names reports whether a grant names this very tool, and not only many at once.
func (g *Gate) Names(tool string, scope Scope) bool {
	return slices.ContainsFunc(slices.Concat(g.policy.Allow, scope.Grants, scope.UserGrants), func(r Rule) bool { return r.tool == tool })
}

// limitingPatterns returns the rules of a list about a tool, if all of them have patterns.
func limitingPatterns(list []Rule, tool string) (patterns []Rule) {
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

// missingGrant returns the refusal of a request for want of a grant, or nil. The person gave the grants in own.
func (g *Gate) missingGrant(ctx context.Context, request Request, a operation, scope Scope, own []Rule) *Refusal {
	var refusal *Refusal
	need := func(why string, rules ...Rule) {
		if refusal == nil {
			refusal = Refuse(request, why)
		}
		refusal.rules = append(refusal.rules, rules...)
		own = slices.Concat(own, rules)
	}
	if !strings.HasSuffix(request.Tool, "*") {
		scope.Grants = slices.Concat(scope.Grants, scope.UserGrants)
	}
	whySecret := func(file fileAccess) string { return g.whySecret(ctx, file, request.Committed) }
	for _, file := range ungrantedSecrets(a, whySecret, own, scope.Grants) {
		switch {
		case slices.ContainsFunc(own, file.namedBy): // the line names the file twice, and its rule is there already
		case request.Tool == "Bash":
			need(filepath.Base(file.abs)+" "+whySecret(file), file.readRule())
		default:
			need("such a file "+whySecret(file), file.readRule())
		}
	}
	for _, guard := range scope.Guards {
		// An ask rule without a path applies to the call that makes a listing or uses an entry, and not to each entry.
		if request.Listed && (guard.pattern == "" || !takesPath(request.Tool)) {
			continue
		}
		if guard.Ask && guard.matches(a) && !guard.answeredBy(own, a, &g.places) {
			need("the rule "+guard.String()+" in "+guard.File+" asks first", guard.Rule)
		}
	}
	if toolname.NeedsGrant(request.Tool) && (!g.policy.Yes || scope.AlwaysAsk) {
		if l, ok := a.(*commandLine); ok {
			looking := *l
			looking.whyNoLook, a = g.looksOnly(ctx, l, request.Reach, scope, own), &looking
		}
		if gap := a.gap(slices.Concat(own, scope.Grants)); gap != nil {
			need(gap.explain(ungranted, request), gap.rules...)
		}
	}
	return refusal
}

// An operation is a request as the rules see it.
type operation interface {
	deniedBy(Rule) bool
	// gap returns nil if the grants permit the operation.
	gap(grants []Rule) *gap
}

func (p *places) operation(request Request, scratch string) operation {
	if request.Tool == "Bash" {
		return newCommandLine(*p, scratch, request)
	}
	if takesPath(request.Tool) {
		return p.file(request.Tool, request.Subject)
	}
	return namedUse{request.Tool, request.Subject, request.Aliases}
}

// A namedUse is the operation of a tool that takes neither a path nor a command.
type namedUse struct {
	tool, subject string
	aliases       []string
}

// deniedBy also serves for grants, since a name either matches or does not.
func (u namedUse) deniedBy(r Rule) bool {
	return r.covers(u.tool) && (r.pattern == "" || r.matchesName(u.subject) || slices.ContainsFunc(u.aliases, r.matchesName))
}

func (u namedUse) gap(grants []Rule) *gap {
	if slices.ContainsFunc(grants, u.deniedBy) {
		return nil
	}
	if u.tool == "WebFetch" {
		return &gap{rules: []Rule{typeable(Rule{u.tool, "domain:" + host(u.subject)})}}
	}
	return &gap{rules: []Rule{{tool: u.tool}}}
}
