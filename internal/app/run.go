package app

import (
	"errors"
	"fmt"

	"skillrun/internal/report"
	"skillrun/planner"
)

func runCommand() command {
	return command{
		name: "run", arguments: "run SKILL [--args TEXT] [flags]", summary: "run a skill, by name or path; `run` may be left out",
		examples: "skillrun run code-review --args staged --fail-on critical\nskillrun run ./my-skill --set depth=2 --json",
		flags:    sharedFlags(report.Formats), takesSkill: true,
		run: func(inv *invocation) error {
			if err := inv.needSkill(); err != nil {
				return err
			}
			r, err := inv.request(inv.operands)
			if err != nil {
				return err
			}
			return inv.start(r)
		},
	}
}

func agentCommand() command {
	return command{
		name: "agent", arguments: "agent AGENT [--args TEXT] [flags]", summary: "run one agent",
		examples: "skillrun agent explore --args 'where are sessions checked?'\nskillrun agent verification --args 'try my change' --allow 'Bash(go test *)'",
		flags:    sharedFlags(report.Formats), takesAgent: true,
		run: func(inv *invocation) error {
			if len(inv.operands) == 0 {
				return fmt.Errorf("name an agent, as in `skillrun agent explore --args TEXT`; `skillrun agents` shows them")
			}
			name := inv.operands[0]
			if err := inv.loadAgent(name); err != nil {
				return err
			}
			inv.showWarnings()
			r, err := inv.request(inv.operands[1:])
			if err != nil {
				return err
			}
			r.Agent = name
			return inv.start(r)
		},
	}
}

func (inv *invocation) loadAgent(name string) error {
	agent, err := inv.library.Agent(name, nil)
	if err == nil {
		inv.plan, inv.warnings = planner.CompileAgent(agent, nil, inv.library, nil), agent.Problems
	}
	return err
}

// A request is all that a run was asked to do, and so all that a resume needs. It is stored, and holds no key.
type request struct {
	Skill        string            `json:"skill,omitempty"` // its address
	Agent        string            `json:"agent,omitempty"`
	SkillsFrom   *source           `json:"skills_from,omitempty"`
	Fingerprints map[string]string `json:"fingerprints"`
	Untrusted    bool              `json:"untrusted,omitempty"`
	Arguments    string            `json:"arguments"`
	Inputs       map[string]any    `json:"inputs"`

	Model       string            `json:"model,omitempty"`
	BaseURL     string            `json:"base_url,omitempty"`
	PrivateURL  bool              `json:"private_url,omitempty"` // the base URL may have held a key, and is left out
	Concurrency int               `json:"concurrency"`
	NoCache     bool              `json:"no_cache,omitempty"`
	Allow       []string          `json:"allow,omitempty"`
	Deny        []string          `json:"deny,omitempty"`
	Yes         bool              `json:"yes,omitempty"`
	Answers     map[string]string `json:"-"`
	Format      string            `json:"format"`

	scripted bool
}

// request reads a new run's request from the flags and the words after the skill's name.
func (inv *invocation) request(words []string) (r request, err error) {
	r = request{Skill: inv.plan.Skill.Address(), SkillsFrom: inv.source, Untrusted: inv.shadows, Arguments: arguments(inv.String("args"), words)}
	r.Model, r.BaseURL = inv.String("model"), inv.String("base-url")
	if r.Inputs, err = inv.inputs(); err != nil {
		return r, err
	}
	return r, inv.amend(&r)
}

// amend lays the flags over a request. Those that are not set leave a stored one as it is.
func (inv *invocation) amend(r *request) (err error) {
	if r.Concurrency == 0 || inv.IsSet("concurrency") {
		if r.Concurrency = inv.Int("concurrency"); r.Concurrency < 1 {
			return fmt.Errorf("--concurrency takes a number from 1 up, not %d", r.Concurrency)
		}
	}
	if r.Format == "" || inv.IsSet("format") {
		if r.Format, err = inv.format(); err != nil {
			return err
		}
	}
	if err := report.CheckFormat(r.Format, inv.plan.Root.Type); err != nil {
		return err
	}
	if r.Format == githubFormat {
		inv.guard() // a resume's format may be the stored one
	}
	if inv.IsSet("skills-from") && r.SkillsFrom == nil {
		return errors.New("this run takes its skill from the working tree; for --skills-from, start a new one with `skillrun run`")
	}
	r.NoCache, r.Yes = r.NoCache || inv.Bool("no-cache"), inv.Bool("yes") || r.Yes && !inv.IsSet("yes")
	r.Allow, r.Deny = append(r.Allow, inv.StringSlice("allow")...), append(r.Deny, inv.StringSlice("deny")...)
	r.Answers, err = inv.pairs("answer", "PATH=VALUE")
	return err
}
