package cli

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/harness/steering"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/planner"
)

// A sitting is one process's share of a run: its start, or a resume.
type sitting struct {
	*invocation
	request request
	plan    *planner.Plan
	config  agents.Config
	person  *person
	runner  *agents.Runner    // made by prepare and closed by drive; nil on a cluster
	mail    *steering.Mailbox // nil on a cluster

	id      string
	stored  *store.Run       // nil when the run is not stored
	journal *journal.Journal // nil then too, and on a cluster
	usage   engine.Usage     // with that of the sittings before
}

// start runs a request for the first time. Its error carries the exit code, also for a run that went well.
func (inv *invocation) start(ctx context.Context, r request) (engine.Result, error) {
	s := inv.newSitting(r)
	if err := s.prepare(); err != nil {
		return engine.Result{}, err
	}
	closeStore := s.begin()
	defer closeStore()
	return s.carryOut(ctx)
}

func (inv *invocation) newSitting(r request) *sitting {
	s := &sitting{invocation: inv, request: r, plan: r.what.plan, person: inv.inChat}
	if s.person == nil {
		s.person = newPerson(inv.streams, r.Answers)
	}
	s.config = agents.Config{
		Library: r.what.library, Vocabulary: r.what.vocabulary, Model: r.Model, BaseURL: r.BaseURL,
		Settings: inv.folders.Config, Home: inv.home, Protected: []string{inv.folders.Config, inv.folders.Data},
		Allow: r.Allow, Deny: r.Deny, Yes: r.Yes, PassEnv: r.PassEnv, Untrusted: r.Untrusted,
		Ask: s.person.ask, Attended: s.person.present, Budget: r.Budget,
	}
	if inv.link == nil {
		s.mail = steering.NewMailbox(nil)
	}
	if r.scripted { // nothing of the user's may send the demo to a real model, or run for it
		s.config.Settings, s.config.Home = "", ""
	}
	return s
}

// prepare makes the runner, and checks all that can be checked before anything runs or is stored.
func (s *sitting) prepare() (err error) {
	if s.link != nil {
		return nil // the settings and the keys are the workers', and the first of them does these checks
	}
	if s.runner, err = agents.NewRunner(s.config); err != nil {
		return err
	}
	if err = s.runner.Check(s.plan, s.request.Inputs); errors.Is(err, agents.ErrNoModel) {
		return s.noModel("this skill")
	}
	return err
}

// begin gives a new run its id and its place in the store. Without a store it can still run, and says what is lost.
func (s *sitting) begin() (closeStore func()) {
	s.id, closeStore = newRunID(), func() {}
	if s.request.unstored {
		return closeStore
	}
	runs, err := s.openStore()
	if err == nil {
		closeStore = func() { runs.Close() }
		info := store.Info{ID: s.id, Skill: s.plan.Skill.Name, Workspace: s.config.Library.Workspace(), Request: s.storedRequest()}
		var run *store.Run
		if run, err = runs.Begin(info); err == nil {
			s.keepIn(run, false)
		}
	}
	if err != nil {
		s.warn("this run is not stored, so it has no cache and cannot be resumed: " + err.Error())
	}
	return closeStore
}

// keepIn has the sitting written to a stored run.
func (s *sitting) keepIn(run *store.Run, resumed bool) {
	s.stored = run
	if s.link == nil {
		s.journal = journal.New(run, journal.Options{Resumed: resumed, NoCache: s.request.NoCache, Ask: s.person.ask})
		s.mail = s.journal.Services().Mailbox
	}
}

// carryOut runs the plan, shows its progress, stores how it ended and prints its result.
func (s *sitting) carryOut(ctx context.Context) (engine.Result, error) {
	closeView := s.openView(ctx)
	defer closeView()
	record := report.NewRecord(s.id, s.plan.Skill.Name)
	progress := report.NewProgress(s.person, term.StyleFor(s.err), s.flags.Bool("quiet"))
	if s.person.view != nil {
		progress.LeaveOutSteps()
	}
	wantsRecord := s.flags.Bool("json")
	ctx, show, endShow := s.watch(ctx, s.plan)
	result, err := s.drive(ctx, false, func(e engine.Event) {
		show(e)
		progress.Observe(e)
		if wantsRecord {
			record.Observe(e)
		}
	})
	steps := endShow()
	closeView()
	if err != nil {
		return result, err
	}

	fmt.Fprint(s.err, steps)
	lost := s.end(result)
	progress.Close(result)
	err = s.printResult(result, record)
	s.advise(result.Status, lost)
	if err != nil {
		return result, failure(fmt.Errorf("cannot write the result: %w", err))
	}
	return result, exitError{code: exitCodes[result.Status]}
}

// A storedResult is a run's result, with the name of its type, which decides how it is shown.
type storedResult struct {
	Type  string        `json:"type"`
	Value journal.Exact `json:"value,omitzero"`
}

func (s *sitting) end(result engine.Result) error {
	if s.stored == nil {
		return nil
	}
	var value json.RawMessage
	if result.HasValue {
		value = journal.WithValue(storedResult{Type: ir.Root(s.plan).Type.Name}, result.Value)
	}
	message := ""
	if result.Err != nil {
		message = result.Err.Error()
	}
	total, _ := json.Marshal(s.usage)
	return s.stored.End(string(result.Status), message, value, total)
}

// newRunID sorts by time, and its end is short enough to type.
func newRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

func (s *sitting) noModel(what string) error {
	if s.request.BaseURL != "" {
		return errors.New(what + " needs a model, and a base URL names none; add --model NAME, with the name that it has on that server")
	}
	return errors.New(what + ` needs a model, and none is ever chosen for you. Name one:
--model ollama/qwen3:8b for a local model,
--model openai/NAME, or anthropic/, gemini/, deepseek/ or openrouter/,
--base-url URL --model NAME for any OpenAI-compatible endpoint.
SKILLRUN_MODEL does the same as --model, and ` + "`skillrun demo` needs no model")
}
