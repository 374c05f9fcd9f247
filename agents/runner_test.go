package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"skillrun/engine"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/harness/replay"
	"skillrun/planner"
	"skillrun/skill"
)

// run runs a skill against scripted answers.
func run(t *testing.T, text string, config Config, memory replay.Memory, answer func(scripted.Request) scripted.Answer) engine.Result {
	t.Helper()
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	server, err := scripted.Start(func(_ context.Context, r scripted.Request) scripted.Answer { return answer(r) })
	check(err)
	defer server.Close()
	t.Setenv("SKILLRUN_API_KEY", "")
	if config.Model != "" {
		config.BaseURL = server.URL
	}
	config.Library, err = skill.NewLibrary(skill.Places{Workspace: t.TempDir(), Skills: fstest.MapFS{"main/SKILL.md": {Data: []byte(text)}}, Agents: Builtin})
	check(err)
	main, err := config.Library.Skill("builtin:main", nil)
	check(err)
	plan, problems := planner.Compile(main, config.Library, nil)
	if plan == nil {
		t.Fatal(problems)
	}
	runner, err := NewRunner(config)
	check(err)
	defer runner.Close()
	check(runner.Check(plan, nil))
	result, err := engine.Run(t.Context(), plan, engine.Options{Runner: runner, Journal: replay.Unstored{Memory: memory}})
	check(err)
	return result
}

func done(scripted.Request) scripted.Answer { return scripted.Answer{Text: "Done."} }

// A spy remembers nothing, and sees each call.
type spy struct {
	replay.Memory
	see func(*engine.Job, replay.Call)
}

func (sk spy) Reply(job *engine.Job, call replay.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	sk.see(job, call)
	return sk.Memory.Reply(job, call, ask)
}

func TestACallIsKnownByItsModel(t *testing.T) {
	var requests []string
	memory := spy{replay.NoMemory{}, func(_ *engine.Job, call replay.Call) { requests = append(requests, string(call.Request)) }}
	for _, model := range []string{"small", "small", "large"} {
		run(t, "---\ncache: true\n---\nSay so.", Config{Model: model}, memory, done)
	}
	if len(requests) != 3 || requests[0] != requests[1] || requests[0] == requests[2] {
		t.Errorf("two calls of one model and one of another are known as %q", requests)
	}
}

func TestAPromptThatADefaultSwitchesOffNeedsNoModel(t *testing.T) {
	const text = "---\ninputs:\n  explain: false\n---\n## Why\n~~~step\nwhen: inputs.explain\n~~~\nSay why.\n"
	if result := run(t, text, Config{}, nil, done); result.Status != engine.OK {
		t.Errorf("the run is %s with %v", result.Status, result.Err)
	}
}

func TestARepeatedRequestIsOneCall(t *testing.T) {
	var requests atomic.Int32
	result := run(t, "Say so.", Config{Model: "scripted", Budget: Budget{Calls: 1}}, nil, func(r scripted.Request) scripted.Answer {
		if requests.Add(1) == 1 {
			return scripted.Answer{Status: http.StatusServiceUnavailable, Error: "busy"}
		}
		return done(r)
	})
	if result.Status != engine.OK || result.Usage.Calls != 1 || requests.Load() != 2 {
		t.Errorf("the run is %s with %v, after %d calls and %d requests", result.Status, result.Err, result.Usage.Calls, requests.Load())
	}
}

func TestABudgetLimitsOnlyWhatItNames(t *testing.T) {
	for budget, want := range map[Budget]engine.Status{{}: engine.OK, {Tokens: 100_000}: engine.OK, {Calls: NoCalls}: engine.Paused} {
		if result := run(t, "Say so.", Config{Model: "scripted", Budget: budget}, nil, done); result.Status != want {
			t.Errorf("with %+v the run is %s, with %v", budget, result.Status, result.Err)
		}
	}
}

func TestAPanicUnderAToolReachesTheCallerOfRun(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "scripted fault") || !strings.Contains(message, "spy.Reply") {
			t.Errorf("the panic came as %s", message)
		}
	}()
	memory := spy{replay.NoMemory{}, func(job *engine.Job, _ replay.Call) {
		if strings.Contains(job.Path, "explore") {
			panic("scripted fault")
		}
	}}
	run(t, "Delegate.", Config{Model: "scripted"}, memory, func(scripted.Request) scripted.Answer {
		return scripted.Call("Agent", `{"prompt": "Look", "subagent_type": "explore"}`)
	})
}
