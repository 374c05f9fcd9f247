package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"skillrun/agents"
	"skillrun/internal/lang/ir"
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
	Budget      agents.Budget     `json:"budget"` // each sitting may spend all of it
	NoCache     bool              `json:"no_cache,omitempty"`
	Allow       []string          `json:"allow,omitempty"`
	Deny        []string          `json:"deny,omitempty"`
	Yes         bool              `json:"yes,omitempty"`
	PassEnv     []string          `json:"pass_env,omitempty"` // names, never values
	Answers     map[string]string `json:"-"`
	Format      string            `json:"format"`

	what     *runnable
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
	if err := renderers.CheckFormat(r.Format, ir.Root(r.what.plan).Type.Name); err != nil {
		return err
	}
	if flags.IsSet("skills-from") && r.SkillsFrom == nil {
		return errors.New("this run takes its skill from the working tree; for --skills-from, start a new one with `skillrun run`")
	}
	if err := inv.amendBudget(&r.Budget); err != nil {
		return err
	}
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

// amendBudget changes the limits that flags name, and keeps the others.
func (inv *invocation) amendBudget(b *agents.Budget) error {
	flags := inv.flags
	calls, tokens, cost := flags.Int("max-calls"), flags.Int("max-tokens"), flags.Float64("max-cost")
	if calls < 0 || flags.IsSet("max-tokens") && tokens < 1 || flags.IsSet("max-cost") && !(cost > 0) {
		return errors.New("--max-calls takes a number from 0 up, and --max-tokens and --max-cost one above 0")
	}
	if b.Calls == 0 || flags.IsSet("max-calls") {
		b.Calls = cmp.Or(calls, agents.NoCalls)
	}
	b.Tokens, b.Cost = cmp.Or(tokens, b.Tokens), cmp.Or(cost, b.Cost)
	if math.IsInf(b.Cost, 1) {
		b.Cost = 0
	}
	return nil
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
