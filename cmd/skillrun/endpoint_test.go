package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/anthropic/anthropictest"
	"skillrun/internal/harness/model/scripted"
)

// patience ends a wait for something that will never happen.
const patience = time.Minute

// An entry of an answers file. The top of script_test.go describes it, and the fields of a request and a state.
type entry struct {
	When, Hold          string
	Text, Finish, Error string
	Status              int
	Calls               []map[string]any
	Submit              any
}

type received struct {
	System  string            `expr:"system"`
	Task    string            `expr:"task"`
	Last    string            `expr:"last"`
	Text    string            `expr:"text"`
	Results []string          `expr:"results"`
	Roles   []string          `expr:"roles"`
	Tools   []string          `expr:"tools"`
	Schemas map[string]string `expr:"schemas"`
	Turn    int               `expr:"turn"`
	Echoes  int               `expr:"echoes"`
	Number  int               `expr:"number"`
	Model   string            `expr:"model"`
	Effort  string            `expr:"effort"`
	Key     string            `expr:"key"`
}

type state struct {
	Requests []received        `expr:"requests"`
	Peak     int               `expr:"peak"`
	Exists   func(string) bool `expr:"exists"`
}

type match struct {
	received
	state
}

// An endpoint plays an answers file, and logs what it is asked.
type endpoint struct {
	entries []entry
	close   func() // nil until it serves

	mu             sync.Mutex
	log            []received
	inFlight, peak int
}

func (s *script) serve(args []string) {
	if s.endpoint.close != nil {
		s.endpoint.close()
	}
	if args[0] == "-down" {
		return
	}
	file := args[len(args)-1]
	e, work := &endpoint{}, s.Getenv("WORK")
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(s.ReadFile(file), "$WORK", work)))
	decoder.KnownFields(true)
	s.Check(decoder.Decode(&e.entries))

	dir := s.MkAbs(".")
	play := func(ctx context.Context, r scripted.Request) scripted.Answer {
		answer, err := e.answer(ctx, r, dir)
		if err != nil && ctx.Err() == nil {
			s.t.Errorf("%s: %v", file, err)
			return scripted.Answer{Status: http.StatusUnauthorized, Error: "the script is at fault"} // ends the run at once
		}
		return answer
	}
	var url string
	if args[0] == "-anthropic" {
		server := anthropictest.Start(play, func(err error) { s.t.Errorf("a request breaks a rule of the Messages API: %v", err) })
		url, e.close = server.URL, server.Close
		s.Setenv("SKILLRUN_API", "anthropic")
	} else {
		server, err := scripted.Start(play)
		s.Check(err)
		url, e.close = server.URL, server.Close
	}
	s.Defer(e.close)
	s.endpoint = e
	s.Setenv("SKILLRUN_BASE_URL", url)
	s.Setenv("SKILLRUN_MODEL", "scripted")
}

func (e *endpoint) answer(ctx context.Context, r scripted.Request, dir string) (scripted.Answer, error) {
	e.mu.Lock()
	logged := describe(r, len(e.log)+1)
	e.log, e.inFlight = append(e.log, logged), e.inFlight+1
	e.peak = max(e.peak, e.inFlight)
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.inFlight--
	}()

	for _, entry := range e.entries {
		fits, err := holds(cmp.Or(entry.When, "true"), match{logged, e.state(dir)})
		if err != nil {
			return scripted.Answer{}, err
		}
		if fits {
			answer, err := entry.answer()
			return answer, errors.Join(err, e.await(ctx, cmp.Or(entry.Hold, "true"), dir))
		}
	}
	return scripted.Answer{}, fmt.Errorf("no answer fits %s", logged)
}

func (e entry) answer() (scripted.Answer, error) {
	answer := scripted.Answer{Text: e.Text, Finish: e.Finish, Status: e.Status, Error: e.Error}
	if e.Submit != nil {
		e.Calls = append(slices.Clip(e.Calls), map[string]any{"submit_result": e.Submit})
	}
	for _, call := range e.Calls {
		for name, arguments := range call {
			text, isText := arguments.(string)
			if !isText {
				data, err := json.Marshal(arguments)
				if err != nil {
					return answer, err
				}
				text = string(data)
			}
			answer.Calls = append(answer.Calls, model.Call{Name: name, Arguments: text})
		}
	}
	return answer, nil
}

func describe(r scripted.Request, number int) received {
	d := received{
		System: r.System(), Task: r.User(), Last: r.Last().Content, Turn: r.Turn(), Number: number,
		Model: r.Model, Effort: r.Effort, Key: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), Schemas: map[string]string{},
	}
	var texts []string
	for _, m := range r.Messages {
		texts, d.Roles = append(texts, m.Content), append(d.Roles, m.Role)
		if m.Echo != nil {
			d.Echoes++
		}
		if m.Role == model.RoleTool {
			d.Results = append(d.Results, m.Content)
		}
	}
	d.Text = strings.Join(texts, "\n")
	for _, tool := range r.Tools {
		d.Tools, d.Schemas[tool.Name] = append(d.Tools, tool.Name), string(tool.Parameters)
	}
	return d
}

func (r received) String() string {
	return fmt.Sprintf("request %d: turn %d, tools %v\n  system %.80q\n  task %.400q\n  last %.400q\n  results %.400q",
		r.Number, r.Turn, r.Tools, r.System, r.Task, r.Last, r.Results)
}

// state takes a relative FILE to be under dir.
func (e *endpoint) state(dir string) state {
	e.mu.Lock()
	defer e.mu.Unlock()
	return state{slices.Clip(e.log), e.peak, func(file string) bool {
		_, err := os.Stat(dir + string(os.PathSeparator) + file)
		return err == nil
	}}
}

// await polls, as nothing announces a new file.
func (e *endpoint) await(ctx context.Context, condition, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if ok, err := holds(condition, e.state(dir)); ok || err != nil {
			return err
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s", condition)
		}
	}
}

func (s *script) await(args []string) {
	s.Check(s.endpoint.await(s.t.Context(), args[0], s.MkAbs(".")))
}

func (s *script) expect(conditions []string) {
	s.require(conditions, s.endpoint.state(s.MkAbs(".")))
}

func (s *script) asked(args []string) {
	now, count := s.endpoint.state(s.MkAbs(".")), 0
	for _, r := range now.Requests {
		fits, err := holds(cmp.Or(strings.Join(args[1:], " "), "true"), match{r, now})
		if s.Check(err); fits {
			count++
		}
	}
	if count != s.number(args[0]) {
		for _, r := range now.Requests {
			s.Logf("%s", r)
		}
		s.Fatalf("%d of %d requests fit, want %s", count, len(now.Requests), args[0])
	}
}
