package app

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"skillrun/agents"
	"skillrun/internal/ir"
	"skillrun/internal/report"
)

// A request is all that a run was asked to do, and so all that a resume needs. Its exported
// fields are stored, and hold no key.
type request struct {
	Skill        string            `json:"skill,omitempty"` // its address
	Agent        string            `json:"agent,omitempty"`
	SkillsFrom   *revision         `json:"skills_from,omitempty"`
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
	PassEnv     []string          `json:"pass_env,omitempty"` // names, never values
	Answers     map[string]string `json:"-"`
	Format      string            `json:"format"`

	what     *runnable
	budget   agents.Budget // each sitting gets a fresh one
	unstored bool
	scripted bool
}

// newRequest reads a new run's request from the flags and the words after the name.
func (inv *invocation) newRequest(what *runnable, words []string) (r request, err error) {
	r = request{
		what: what, Skill: what.plan.Skill.Address(), Agent: what.agent, SkillsFrom: what.revision, Untrusted: what.shadows,
		Arguments: arguments(inv.flags.String("args"), words), Model: inv.flags.String("model"), BaseURL: inv.flags.String("base-url"),
	}
	if r.Inputs, err = inputsFrom(inv.flags, what.plan); err != nil {
		return r, err
	}
	err = inv.amend(&r)
	return r, err
}

// amend lays the flags over a request. Those that are not set leave a stored one as it is.
func (inv *invocation) amend(r *request) (err error) {
	flags := inv.flags
	if r.Concurrency == 0 || flags.IsSet("concurrency") {
		r.Concurrency = flags.Int("concurrency")
	}
	if r.Concurrency < 1 {
		return fmt.Errorf("--concurrency takes a number from 1 up, not %d", r.Concurrency)
	}
	if r.Format == "" || flags.IsSet("format") {
		if r.Format, err = inv.format(); err != nil {
			return err
		}
	}
	if err := report.CheckFormat(r.Format, ir.Root(r.what.plan).Type); err != nil {
		return err
	}
	if flags.IsSet("skills-from") && r.SkillsFrom == nil {
		return errors.New("this run takes its skill from the working tree; for --skills-from, start a new one with `skillrun run`")
	}
	r.budget = agents.Budget{Calls: flags.Int("max-calls"), Tokens: flags.Int("max-tokens"), Cost: flags.Float64("max-cost")}
	if r.budget.Calls < 0 || flags.IsSet("max-tokens") && r.budget.Tokens < 1 || flags.IsSet("max-cost") && !(r.budget.Cost > 0) {
		return errors.New("--max-calls takes a number from 0 up, and --max-tokens and --max-cost one above 0")
	}
	r.budget.Calls = cmp.Or(r.budget.Calls, agents.NoCalls)
	if flags.IsSet("yes") {
		r.Yes = flags.Bool("yes")
	}
	r.NoCache = r.NoCache || flags.Bool("no-cache")
	r.Allow = append(r.Allow, flags.StringSlice("allow")...)
	r.Deny = append(r.Deny, flags.StringSlice("deny")...)
	passed, err := inv.passEnv()
	if err != nil {
		return err
	}
	r.PassEnv = append(r.PassEnv, passed...)
	r.Answers, err = pairsFrom(flags, "answer", "PATH=VALUE")
	return err
}

// arguments are the text of --args, followed by any other words after the skill's name.
func arguments(text string, words []string) string {
	if text == "" && len(words) == 1 {
		return words[0]
	}
	for _, word := range words {
		if text != "" {
			text += " "
		}
		switch {
		case !strings.ContainsAny(word, " \t\n"):
			text += word
		case strings.Contains(word, `"`):
			text += "'" + word + "'"
		default:
			text += `"` + word + `"`
		}
	}
	return text
}
