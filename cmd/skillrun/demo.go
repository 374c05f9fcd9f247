package main

import (
	"errors"
	"fmt"
	"os"

	"skillrun/internal/demo"
	"skillrun/internal/model/scripted"
	"skillrun/internal/report"
	"skillrun/internal/term"
)

func demoCommand() command {
	return command{
		name: "demo", arguments: "demo [DIR] [flags]", summary: "review a sample 30-file change; needs no model",
		examples: "skillrun demo                           with scripted answers\n" +
			"skillrun demo --model ollama/qwen3:8b   with a real model\n" +
			"skillrun demo shop                      keep the sample repository in a new folder",
		flags: sharedFlags(report.Formats, "model", "base-url", "concurrency", "set", "format", "json", "quiet"), run: runDemo,
	}
}

const scriptedNotice = "The answers in this demo are SCRIPTED: no model was asked. The diff, the groups, the agents' tools\n" +
	"and the report are real. Add --model, as in --model ollama/qwen3:8b, for a real review."

func runDemo(inv *invocation) error {
	dir, err := os.MkdirTemp("", "skillrun-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if len(inv.operands) > 0 {
		if dir = inv.operands[0]; len(inv.operands) > 1 || os.Mkdir(dir, 0o777) != nil {
			return errors.New("demo takes one new folder to keep its repository in; name one that does not exist yet")
		}
	}
	if err := demo.Create(inv.Context.Context, dir); err != nil {
		return failure(fmt.Errorf("cannot make the sample repository: %w", err))
	}
	if err := errors.Join(inv.open(dir), inv.load("builtin:code-review")); err != nil {
		return err
	}
	options := runOptions{arguments: demo.Target, model: inv.String("model"), baseURL: inv.String("base-url")}
	if options.model != "" {
		return inv.run(options)
	}

	server, err := scripted.Start(demo.Answer)
	if err != nil {
		return failure(err)
	}
	defer server.Close()
	options.model, options.baseURL, options.scripted = "scripted", server.URL, true
	// The notice goes where the report goes, so that the two cannot be parted.
	if inv.Bool("json") || inv.String("format") == "json" {
		fmt.Fprint(inv.err, scriptedNotice, "\n\n")
	} else {
		fmt.Fprint(inv.out, term.StyleFor(inv.out).Yellow(scriptedNotice), "\n\n")
	}
	return inv.run(options)
}
