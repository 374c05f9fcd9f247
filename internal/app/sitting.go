package app

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/journal"
	"skillrun/internal/mail"
	"skillrun/internal/store"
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
	usage   engine.Usage // with that of the sittings before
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
		Ask: s.person.ask, Attended: s.person.present, Budget: budget, Mail: &mail.Box{},
	}
	if r.scripted { // nothing of the user's may send the demo to a real model, or run for it
		s.config.Settings, s.config.Home = "", ""
	}
	return s, nil
}

func (s *sitting) check() error {
	runner, err := agents.NewRunner(s.config)
	if err != nil {
		return err
	}
	defer runner.Close()
	err = runner.Check(s.plan, s.request.Inputs)
	if errors.Is(err, agents.ErrNoModel) {
		return errNoModel
	}
	return err
}

// start runs a request for the first time.
func (inv *invocation) start(r request) error {
	s, err := inv.prepare(r)
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return err
	}
	defer s.begin()()
	return s.carryOut()
}

// begin gives a new run its id and its place in the store. Without a store it can still run, and says what is lost.
func (s *sitting) begin() (closeStore func()) {
	s.id, closeStore = newRunID(), func() {}
	runs, err := s.openStore()
	if err == nil {
		closeStore = func() { runs.Close() }
		s.stored, err = runs.Begin(store.Info{ID: s.id, Skill: s.plan.Skill.Name, Workspace: s.library.Workspace(), Request: s.storedRequest()})
	}
	if err != nil {
		s.warn("this run is not stored, so it has no cache and cannot be resumed: " + err.Error())
	}
	return closeStore
}

// A storedResult is a run's result, with the name of its type, which decides how it is shown.
type storedResult struct {
	Type  string        `json:"type,omitempty"`
	Value journal.Exact `json:"value"`
}

func (s *sitting) end(result engine.Result) error {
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
	total, _ := json.Marshal(s.usage)
	return s.stored.End(string(result.Status), message, value, total)
}

// newRunID sorts by time, and its end is short enough to type.
func newRunID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}
