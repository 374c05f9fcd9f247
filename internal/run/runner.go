package run

import (
	"errors"

	"skillrun/agents"
	"skillrun/internal/harness/settings"
	"skillrun/internal/lang/handle"
	"skillrun/skill"
)

// NewRunner returns the runner for a request's tasks, and refuses a request that it could not do.
// A Session makes its own. A worker, which does single tasks, needs only this.
func NewRunner(r Request, o Options) (*agents.Runner, error) {
	runner, err := newUncheckedRunner(r, o)
	if err != nil {
		return nil, err
	}
	return runner, r.explain(runner.Check(r.Target.Plan, r.Inputs), "this skill")
}

// CheckRules refuses a request whose permission rules, or those of the settings, cannot be read.
func CheckRules(r Request) error {
	_, err := newUncheckedRunner(r, Options{})
	return err
}

func newUncheckedRunner(r Request, o Options) (*agents.Runner, error) {
	w := r.Target.Workspace
	config := agents.Config{
		Library: handle.Wrap[skill.Library](w.Library), Vocabulary: w.Vocabulary, Model: r.Model, BaseURL: r.BaseURL, Budget: r.Budget,
		Allow: r.Allow, Deny: r.Deny, Yes: r.Yes, PassEnv: r.PassEnv, Untrusted: r.Untrusted,
		Protected: append([]string{w.env.Folders.Config, w.env.Folders.Data}, o.Protected...),
		Ask:       o.Ask, Attended: o.Attended,
	}
	if !o.Isolated {
		config.Home = w.env.Home
		settings.Provide(&config, w.Settings)
	}
	return agents.NewRunner(config)
}

// explain says how to name a model, if err is that the subject has none.
func (r Request) explain(err error, subject string) error {
	switch {
	case !errors.Is(err, agents.ErrNoModel):
		return err
	case r.BaseURL != "":
		return errors.New(subject + " needs a model, and a base URL names none; add --model NAME, with the name that it has on that server")
	}
	return errors.New(subject + ` needs a model, and none is ever chosen for you. Name one:
--model ollama/qwen3:8b for a local model,
--model openai/NAME, or anthropic/, gemini/, deepseek/ or openrouter/,
--base-url URL --model NAME for any OpenAI-compatible endpoint.
SKILLRUN_MODEL does the same as --model, and ` + "`skillrun demo` needs no model")
}
