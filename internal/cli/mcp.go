package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"skillrun/internal/cli/mcpserver"
	"skillrun/internal/harness/rulecheck"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run"
	"skillrun/internal/text/term"
)

func mcpCommand(shared *options) command {
	return command{
		name: "mcp", arguments: "mcp [SKILL…] [flags]", summary: "serve skills as MCP tools, over stdio",
		examples: "skillrun mcp --model ollama/qwen3:8b          all the skills that are found\n" +
			"skillrun mcp code-review -C ~/shop            one skill, in another folder\n" +
			"skillrun mcp ./fix --allow 'Bash(go test *)'  with a grant for every call",
		flags: shared.flags("C", "skills-from", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost", "no-cache",
			"allow", "deny", "yes", "pass-env", "answer", "format", "quiet"),
		run: serveMCP,
	}
}

func serveMCP(ctx context.Context, a *app) error {
	if a.opts.givesInputs() {
		return errors.New("mcp takes neither --args nor --set, as each call brings its own arguments and inputs")
	}
	for _, name := range a.operands {
		if _, err := a.workspace.Library.Skill(name, nil); err != nil {
			return err
		}
	}
	h := &host{app: a}
	skills := h.skillsIn(a.workspace)
	if err := h.check(skills); err != nil {
		return err
	}
	if term.IsTerminal(a.in) {
		fmt.Fprintln(a.err, "Waiting for an MCP client on stdin. Name this command in your editor's MCP settings; Ctrl-C ends it.")
	}
	return failure(mcpserver.Serve(ctx, h, skills, version(), a.in, a.out))
}

// A host finds and runs skills for the MCP server. It reads their files afresh each time.
type host struct {
	*app
	warned sync.Map
}

// reload returns a copy of the app that has read the settings and the skills again, and cannot touch the protocol's streams.
func (h *host) reload(ctx context.Context) (a *app, err error) {
	a = new(*h.app)
	a.in, a.out, a.env = strings.NewReader(""), h.err, h.env.Reload()
	a.workspace, err = a.env.Open(ctx, h.workspace.Library.Workspace(), h.workspace.Revision)
	return a, err
}

// check refuses a command line with which no call could run.
func (h *host) check(skills []mcpserver.Skill) error {
	if len(skills) == 0 {
		return errors.New("there is no skill left to serve; `skillrun list` shows those that were found")
	}
	r, err := h.newRequest(&run.Target{Workspace: h.workspace, Plan: skills[0].Plan}, nil)
	if err != nil {
		return err
	}
	return run.CheckRules(r)
}

func (h *host) warnOnce(message string) {
	if _, said := h.warned.LoadOrStore(message, true); !said {
		h.warn(message)
	}
}

func (h *host) Skills(ctx context.Context) []mcpserver.Skill {
	a, err := h.reload(ctx)
	if err != nil {
		h.warnOnce("no skills are served: " + err.Error())
		return nil
	}
	return h.skillsIn(a.workspace)
}

func (h *host) skillsIn(w *run.Workspace) (skills []mcpserver.Skill) {
	named := len(h.operands) > 0
	names := h.operands
	if !named {
		names = unshadowedIDs(w.Library)
	}
	taken := map[string]bool{}
	for _, name := range names {
		target, err := compileForModel(w, name)
		if err != nil {
			if named || !errors.Is(err, errManual) {
				h.warnOnce(fmt.Sprintf("%s is not served: %v", name, err))
			}
			continue
		}
		id := name
		if named { // perhaps by its path
			id = ir.SkillOf(target.Plan).ID
		}
		if taken[strings.ToLower(id)] {
			h.warnOnce(fmt.Sprintf("%s is not served: a skill before it is called %s too", name, id))
			continue
		}
		taken[strings.ToLower(id)] = true
		skills = append(skills, mcpserver.Skill{ID: id, Name: name, Plan: target.Plan})
	}
	return skills
}

func unshadowedIDs(library *definition.Library) (ids []string) {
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

// compileForModel is CompileSkill for a skill that a model is to start.
func compileForModel(w *run.Workspace, name string) (*run.Target, error) {
	if s, err := w.Library.Skill(name, nil); err == nil && s.Manual {
		return nil, errManual
	}
	target, err := w.CompileSkill(name)
	if err != nil {
		return nil, err
	}
	if problems := rulecheck.Skill(ir.SkillOf(target.Plan)); problems.Failed() {
		return nil, problems
	}
	return target, nil
}
