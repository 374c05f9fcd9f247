package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"skillrun/agents"
	"skillrun/internal/cli/mcpserver"
	"skillrun/internal/harness/rulecheck"
	"skillrun/internal/text/term"
	"skillrun/skill"
)

func mcpCommand() command {
	return command{
		name: "mcp", arguments: "mcp [SKILL…] [flags]", summary: "serve skills as MCP tools, over stdio",
		examples: "skillrun mcp --model ollama/qwen3:8b          all the skills that are found\n" +
			"skillrun mcp code-review -C ~/shop            one skill, in another folder\n" +
			"skillrun mcp ./fix --allow 'Bash(go test *)'  with a grant for every call",
		flags: sharedFlags(resultFormats, "C", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost", "no-cache",
			"allow", "deny", "yes", "pass-env", "answer", "format", "quiet"),
		run: serveMCP,
	}
}

func serveMCP(ctx context.Context, inv *invocation) error {
	if inv.flags.IsSet("args") || inv.flags.IsSet("set") {
		return errors.New("mcp takes neither --args nor --set, as each call brings its own arguments and inputs")
	}
	h := &host{invocation: inv}
	current, err := h.fresh(ctx)
	if err != nil {
		return err
	}
	for _, name := range inv.operands {
		if _, err := current.workspace.library.Skill(name, nil); err != nil {
			return err
		}
	}
	skills := h.Skills(ctx)
	if err := h.check(skills); err != nil {
		return err
	}
	if term.IsTerminal(inv.in) {
		fmt.Fprintln(inv.err, "Waiting for an MCP client on stdin. Name this command in your editor's MCP settings; Ctrl-C ends it.")
	}
	return failure(mcpserver.Serve(ctx, h, skills, version(), inv.in, inv.out))
}

// A host finds and runs skills for the MCP server. It reads their files afresh each time.
type host struct {
	*invocation
	warned sync.Map
}

// fresh returns an invocation with a library of its own, which cannot touch the protocol's streams.
func (h *host) fresh(ctx context.Context) (*invocation, error) {
	inv := *h.invocation
	inv.in, inv.out = strings.NewReader(""), h.err
	from := h.workspace.revision
	if from != nil {
		from = new(*from) // opening writes to it
	}
	w, err := inv.open(ctx, h.workspace.library.Workspace(), from)
	inv.workspace = w
	return &inv, err
}

// check refuses a command line with which no call could run.
func (h *host) check(skills []mcpserver.Skill) error {
	if len(skills) == 0 {
		return errors.New("there is no skill left to serve; `skillrun list` shows those that were found")
	}
	r, err := h.newRequest(&runnable{workspace: h.workspace, plan: skills[0].Plan}, nil)
	if err != nil {
		return err
	}
	runner, err := agents.NewRunner(h.newSitting(r).config) // which reads the rules and the settings
	if err != nil {
		return err
	}
	return runner.Close()
}

func (h *host) warnOnce(message string) {
	if _, said := h.warned.LoadOrStore(message, true); !said {
		h.warn(message)
	}
}

func (h *host) Skills(ctx context.Context) (skills []mcpserver.Skill) {
	inv, err := h.fresh(ctx)
	if err != nil {
		h.warnOnce("no skills are served: " + err.Error())
		return nil
	}
	named := len(h.operands) > 0
	names := h.operands
	if !named {
		names = unshadowedIDs(inv.workspace.library)
	}
	taken := map[string]bool{}
	for _, name := range names {
		what, err := inv.workspace.compileForModel(name)
		if err != nil {
			if named || !errors.Is(err, errManual) {
				h.warnOnce(fmt.Sprintf("%s is not served: %v", name, err))
			}
			continue
		}
		id := name
		if named { // perhaps by its path
			id = what.plan.Skill.ID
		}
		if taken[strings.ToLower(id)] {
			h.warnOnce(fmt.Sprintf("%s is not served: a skill before it is called %s too", name, id))
			continue
		}
		taken[strings.ToLower(id)] = true
		skills = append(skills, mcpserver.Skill{ID: id, Name: name, Plan: what.plan})
	}
	return skills
}

func unshadowedIDs(library *skill.Library) (ids []string) {
	seen := map[string]bool{}
	for _, s := range library.Skills() {
		if key := strings.ToLower(s.ID); !seen[key] {
			seen[key] = true
			ids = append(ids, s.ID)
		}
	}
	return ids
}

var errManual = errors.New("it sets disable-model-invocation, so only a person may start it")

// compileForModel is compileSkill for a skill that a model is to start.
func (w *workspace) compileForModel(name string) (*runnable, error) {
	if s, err := w.library.Skill(name, nil); err == nil && s.Manual {
		return nil, errManual
	}
	what, err := w.compileSkill(name)
	if err != nil {
		return nil, err
	}
	if problems := rulecheck.Skill(what.plan.Skill); problems.Failed() {
		return nil, problems
	}
	return what, nil
}
