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
	"skillrun/internal/memory"
	"skillrun/internal/model/scripted"
	"skillrun/planner"
	"skillrun/skill"
)

// run runs a skill against scripted answers.
func run(t *testing.T, text string, config Config, answer func(scripted.Request) scripted.Answer) (engine.Result, engine.Usage) {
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
	var usage engine.Usage
	result, err := engine.Run(t.Context(), plan, engine.Options{Runner: runner, Observe: func(e engine.Event) { usage.Add(e.Usage) }})
	check(err)
	return result, usage
}

func done(scripted.Request) scripted.Answer { return scripted.Answer{Text: "Done."} }

// A spy remembers nothing, and sees each call.
type spy struct {
	memory.Keeper
	see func(*engine.Job, memory.Call)
}

func (s spy) Reply(job *engine.Job, call memory.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	s.see(job, call)
	return s.Keeper.Reply(job, call, ask)
}

func TestACallIsKnownByItsModel(t *testing.T) {
	var requests []string
	keeper := spy{memory.None, func(_ *engine.Job, call memory.Call) { requests = append(requests, string(call.Request)) }}
	for _, model := range []string{"small", "small", "large"} {
		run(t, "Say so.", Config{Model: model, Memory: keeper}, done)
	}
	if len(requests) != 3 || requests[0] != requests[1] || requests[0] == requests[2] {
		t.Errorf("two calls of one model and one of another are known as %q", requests)
	}
}

func TestAPromptThatADefaultSwitchesOffNeedsNoModel(t *testing.T) {
	const text = "---\ninputs:\n  explain: false\n---\n## Why\n~~~step\nwhen: inputs.explain\n~~~\nSay why.\n"
	if result, _ := run(t, text, Config{}, done); result.Status != engine.OK {
		t.Errorf("the run is %s with %v", result.Status, result.Err)
	}
}

func TestARepeatedRequestIsOneCall(t *testing.T) {
	var requests atomic.Int32
	result, usage := run(t, "Say so.", Config{Model: "scripted", Budget: &Budget{Calls: 1}}, func(r scripted.Request) scripted.Answer {
		if requests.Add(1) == 1 {
			return scripted.Answer{Status: http.StatusServiceUnavailable, Error: "busy"}
		}
		return done(r)
	})
	if result.Status != engine.OK || usage.Calls != 1 || requests.Load() != 2 {
		t.Errorf("the run is %s with %v, after %d calls and %d requests", result.Status, result.Err, usage.Calls, requests.Load())
	}
}

func TestAPanicUnderAToolReachesTheCallerOfRun(t *testing.T) {
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, "scripted fault") || !strings.Contains(message, "spy.Reply") {
			t.Errorf("the panic came as %s", message)
		}
	}()
	keeper := spy{memory.None, func(job *engine.Job, _ memory.Call) {
		if strings.Contains(job.Path, "explore") {
			panic("scripted fault")
		}
	}}
	run(t, "Delegate.", Config{Model: "scripted", Memory: keeper}, func(scripted.Request) scripted.Answer {
		return scripted.Call("Agent", `{"prompt": "Look", "subagent_type": "explore"}`)
	})
}
