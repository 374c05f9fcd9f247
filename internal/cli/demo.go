package cli

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/review/demo"
	"skillrun/internal/text/term"
)

func demoCommand(shared *options) command {
	return command{
		name: "demo", usage: "demo [DIR] [flags]", summary: "review a sample 30-file change; needs no model",
		examples: "skillrun demo                           with scripted answers\n" +
			"skillrun demo --model ollama/qwen3:8b   with a real model\n" +
			"skillrun demo shop                      keep the sample repository in a new folder",
		flags: shared.flags("model", "base-url", "api", "effort", "concurrency", "set", "format", "json", "quiet"), run: runDemo,
	}
}

const scriptedNotice = `The answers in this demo are SCRIPTED: no model was asked. The diff, the groups,
the agents' tools and the report are real. For a real review, add a model, as
in --model ollama/qwen3:8b.`

func runDemo(ctx context.Context, a *app) error {
	dir, err := os.MkdirTemp("", "skillrun-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if len(a.operands) > 0 {
		dir = a.operands[0]
		if len(a.operands) > 1 || os.Mkdir(dir, 0o777) != nil {
			return errors.New("demo takes one new folder to keep its repository in; name one that does not exist yet")
		}
	}
	if err := demo.Create(ctx, dir); err != nil {
		return failure(fmt.Errorf("cannot make the sample repository: %w", err))
	}
	if a.workspace, err = a.env.Open(ctx, dir, nil); err != nil {
		return err
	}
	review, err := a.workspace.CompileSkill("builtin:code-review")
	if err != nil {
		return err
	}
	r, err := a.newRequest(review, nil)
	if err != nil {
		return err
	}
	r.Arguments = demo.Target
	a.scripted = r.Model == ""
	if a.scripted {
		server, err := scripted.Start(demoAnswers(a.hasView()))
		if err != nil {
			return failure(err)
		}
		defer server.Close()
		r.Model, r.BaseURL, r.API = "scripted", server.URL, ""
	}
	s, err := a.newSession(r)
	if err != nil {
		return err
	}
	_, err = s.runAndPrint(ctx) // it is not stored, as its workspace is temporary
	return err
}

// demoAnswers returns the demo's scripted model. When someone watches, it answers at a pace that the eye can follow.
func demoAnswers(watched bool) func(context.Context, scripted.Request) scripted.Answer {
	if !watched {
		return demo.Answer
	}
	return func(ctx context.Context, r scripted.Request) scripted.Answer {
		select {
		case <-time.After(500*time.Millisecond + rand.N(700*time.Millisecond)):
		case <-ctx.Done():
		}
		answer := demo.Answer(ctx, r)
		for answer.Error != "" && r.Turn() > 0 { // an agent that was sent a message says its last line again
			r.Messages = r.Messages[:len(r.Messages)-1]
			answer = demo.Answer(ctx, r)
		}
		return answer
	}
}

// labelAsScripted puts the notice where the report goes, so that a copy of the report has it too.
func (s *userSession) labelAsScripted() {
	w := s.out
	if s.opts.json || s.Format == "json" || s.Format == "sarif" {
		w = s.err
	}
	fmt.Fprint(w, term.StyleFor(w).Yellow(scriptedNotice), "\n\n")
}
