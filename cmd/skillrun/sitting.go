package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/journal"
	"skillrun/internal/report"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

var errNoModel = errors.New(`this skill needs a model, and none is ever chosen for you. Name one:
--model ollama/qwen3:8b for a local model,
--model openai/NAME, or anthropic/, gemini/, deepseek/ or openrouter/,
--base-url URL --model NAME for any OpenAI-compatible endpoint.
SKILLRUN_MODEL does the same as --model, and ` + "`skillrun demo` needs no model")

// A sitting is one process's share of a run: its start, or a resume.
type sitting struct {
	*invocation
	request request
	config  agents.Config
	person  *person

	id      string
	stored  *store.Run // nil when the run is not stored
	resumed bool
	earlier engine.Usage // of the sittings before
}

// prepare checks all that can be checked before anything runs or is stored.
func (inv *invocation) prepare(r request) (*sitting, error) {
	budget := &agents.Budget{Calls: inv.Int("max-calls"), Tokens: inv.Int("max-tokens"), Cost: inv.Float64("max-cost")}
	if budget.Calls < 0 || inv.IsSet("max-tokens") && budget.Tokens < 1 || inv.IsSet("max-cost") && !(budget.Cost > 0) {
		return nil, errors.New("--max-calls takes a number from 0 up, and --max-tokens and --max-cost one above 0")
	}
	s := &sitting{invocation: inv, request: r, person: newPerson(inv.streams, r.Answers)}
	s.config = agents.Config{
		Library: inv.library, Vocabulary: inv.vocabulary, Model: r.Model, BaseURL: r.BaseURL,
		Settings: inv.folders.Config, Home: inv.home, Protected: []string{inv.folders.Config, inv.folders.Data},
		Allow: r.Allow, Deny: r.Deny, Yes: r.Yes, Untrusted: r.Untrusted,
		Ask: s.person.ask, Attended: s.person.present, Budget: budget,
	}
	if r.scripted { // nothing of the user's may send the demo to a real model, or run for it
		s.config.Settings, s.config.Home = "", ""
	}
	return s, nil
}

func (s *sitting) check() error {
	err := agents.Check(s.config, s.plan, s.request.Inputs)
	if errors.Is(err, agents.ErrNoModel) {
		return errNoModel
	}
	return err
}

// start runs a request for the first time. Without a store it still runs, and says what is lost.
func (inv *invocation) start(r request) error {
	s, err := inv.prepare(r)
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return err
	}
	s.id = newRunID()
	runs, err := inv.openStore()
	if err == nil {
		defer runs.Close()
		s.stored, err = runs.Begin(store.Info{ID: s.id, Skill: inv.plan.Skill.Name, Workspace: inv.library.Workspace(), Request: s.storedRequest()})
	}
	if err != nil {
		inv.warn("this run is not stored, so it has no cache and cannot be resumed: " + err.Error())
	}
	return s.carryOut()
}

// carryOut runs the plan, and prints its progress and its result.
func (s *sitting) carryOut() error {
	record := report.NewRecord(s.id, s.plan.Skill.Name)
	progress := report.NewProgress(s.person, term.StyleFor(s.err), s.Bool("quiet"))
	usage := s.earlier
	result, err := s.drive(false, func(e engine.Event) {
		usage.Add(e.Usage)
		progress.Observe(e)
		if s.Bool("json") {
			record.Observe(e)
		}
	})
	if err != nil {
		return err
	}
	shown := report.NewResult(result.Value, s.plan.Root.Type)
	lost := s.end(result, usage)
	progress.Close(result)
	if s.request.scripted {
		s.labelAsScripted()
	}

	if s.Bool("json") {
		record.Scripted = s.request.scripted
		record.Close(result, shown)
		err = report.WriteJSON(s.out, record)
	} else if result.HasValue {
		err = shown.Write(s.out, s.request.Format)
	}
	for _, path := range s.person.unused() {
		s.warn(fmt.Sprintf("--answer %s was not used, as no question with that path was asked", path))
	}
	if lost != nil {
		s.warn("this run was not stored whole: " + lost.Error())
	} else if advice := s.advice(result.Status, usage); advice != "" {
		fmt.Fprintln(s.err, term.Clean(advice))
	}
	if err != nil {
		return failure(fmt.Errorf("cannot write the result: %w", err))
	}
	return exitError{code: exitCodes[result.Status]}
}

// drive hands the plan to the engine, with a runner and a scratch folder.
func (s *sitting) drive(dry bool, observe func(engine.Event)) (result engine.Result, err error) {
	r, config := s.request, s.config
	options := engine.Options{Arguments: r.Arguments, Inputs: r.Inputs, Concurrency: r.Concurrency, DryRun: dry, Observe: observe}
	if s.stored != nil {
		j := journal.New(s.stored, journal.Options{Resumed: s.resumed, NoCache: r.NoCache, Ask: s.person.ask})
		config.Memory, config.Scratch, options.Journal = j, s.stored.Folder(), j
		options.Observe = func(e engine.Event) { j.Observe(e); observe(e) }
		defer os.Remove(config.Scratch) // unless it holds something
	} else {
		if config.Scratch, err = os.MkdirTemp("", "skillrun-"); err != nil {
			return result, fmt.Errorf("cannot make the run's scratch folder; set TMPDIR to a folder that you can write: %w", err)
		}
		defer os.RemoveAll(config.Scratch)
	}
	runner, err := agents.NewRunner(config)
	if err != nil {
		return result, err
	}
	defer runner.Close()
	options.Runner, options.Scratch = runner, config.Scratch
	return engine.Run(s.Context.Context, s.plan, options)
}

// A storedResult is a run's result, with the name of its type, which decides how it is shown.
type storedResult struct {
	Type  string        `json:"type,omitempty"`
	Value journal.Exact `json:"value"`
}

func (s *sitting) end(result engine.Result, usage engine.Usage) error {
	if s.stored == nil {
		return nil
	}
	var value json.RawMessage
	if result.HasValue {
		value, _ = json.Marshal(storedResult{s.plan.Root.Type.Name, journal.Exact{Value: result.Value}}) // a workflow value is JSON
	}
	message := ""
	if result.Err != nil {
		message = result.Err.Error()
	}
	total, _ := json.Marshal(usage)
	return s.stored.End(string(result.Status), message, value, total)
}

// advice says how to go on with a run that did not get through.
func (s *sitting) advice(status engine.Status, usage engine.Usage) string {
	resume := "skillrun resume " + s.id
	switch {
	case s.stored == nil:
	case status == engine.Paused || status == engine.Interrupted:
		return "To go on: " + resume + s.person.missingAnswers()
	case (status == engine.Failed || status == engine.Partial) && usage.Calls > 0:
		return "To try again only what failed: " + resume
	}
	return ""
}

// newRunID sorts by time, and its end is short enough to type.
func newRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}
