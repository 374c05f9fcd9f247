package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/report"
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
			return inv.run(runOptions{arguments: inv.arguments(), model: inv.String("model"), baseURL: inv.String("base-url")})
		},
	}
}

type runOptions struct {
	arguments      string
	model, baseURL string
	scripted       bool
}

var errNoModel = errors.New(`this skill needs a model, and none is ever chosen for you. Name one:
  --model ollama/qwen3:8b          a local model
  --model openai/NAME              with OPENAI_API_KEY; also anthropic/, gemini/, deepseek/, openrouter/
  --base-url URL --model NAME      any OpenAI-compatible endpoint
SKILLRUN_MODEL does the same as --model, and ` + "`skillrun demo` needs no model")

// run runs the loaded skill, and prints its progress and its result.
func (inv *invocation) run(options runOptions) error {
	format, err := inv.format(report.Formats)
	if err != nil {
		return err
	}
	inputs, err := inv.inputs()
	if err != nil {
		return err
	}
	if options.model == "" && inv.plan.NeedsModel(inputs) {
		return errNoModel
	}
	record := report.NewRecord(newRunID(), inv.plan.Skill.Name)
	progress := report.NewProgress(inv.err, inv.Bool("quiet"))
	result, err := inv.drive(agents.Config{Model: options.model, BaseURL: options.baseURL}, engine.Options{
		Arguments: options.arguments, Inputs: inputs,
		Observe: func(e engine.Event) {
			if progress.Observe(e); inv.Bool("json") {
				record.Observe(e)
			}
		},
	})
	if err != nil {
		return err
	}
	progress.Close(result)

	shown := report.NewResult(result.Value, inv.plan.Root.Type)
	if inv.Bool("json") {
		record.Scripted = options.scripted
		record.Close(result, shown)
		err = report.WriteJSON(inv.out, record)
	} else if result.HasValue {
		err = shown.Write(inv.out, format)
	}
	if err != nil {
		return failure(fmt.Errorf("cannot write the result: %w", err))
	}
	return exitError{code: exitCodes[result.Status]}
}

// drive hands the plan to the engine, with a runner and a scratch folder that last as long as the run.
func (inv *invocation) drive(config agents.Config, options engine.Options) (engine.Result, error) {
	if options.Concurrency = inv.Int("concurrency"); options.Concurrency < 1 {
		return engine.Result{}, errors.New("--concurrency takes a number from 1 up")
	}
	answers, err := inv.pairs("answer", "PATH=VALUE")
	if err != nil {
		return engine.Result{}, err
	}
	config.Library, config.Ask = inv.library, newPerson(inv.streams, answers).ask
	runner, err := agents.NewRunner(config)
	if err != nil {
		return engine.Result{}, err
	}
	defer runner.Close()
	if options.Scratch, err = os.MkdirTemp("", "skillrun-"); err != nil {
		return engine.Result{}, fmt.Errorf("cannot make the run's scratch folder; set TMPDIR to a folder that you can write: %w", err)
	}
	defer os.RemoveAll(options.Scratch)
	options.Runner = runner
	return engine.Run(inv.Context.Context, inv.plan, options)
}

// newRunID sorts by time, and is short enough to type.
func newRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}
