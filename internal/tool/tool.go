// Package tool holds the tools that agents call, and the view of files that confines them.
//
// A tool's error is a sentence for the model, which says what to do instead. Its output is valid UTF-8,
// never empty and bounded. That of a reading tool is the same for the same files, so that a conversation can be replayed.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"skillrun/internal/permit"
	"skillrun/internal/toolname"
)

// A Tool is something that an agent can call. Run is safe for concurrent use.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
	Writes      bool            // a call can change the workspace, so calls run in order and are never replayed blindly
	Run         func(ctx context.Context, caller *Caller, args json.RawMessage) (string, error)
}

// A Caller is the agent that calls a tool.
type Caller struct {
	Files    *Files
	Readonly bool     // Write and Edit refuse, and on Linux its commands can write only to Scratch
	Scratch  string   // an existing folder that it can read and write without a grant, or ""
	Env      []string // NAME=VALUE, for its commands
	// Permit is asked before a tool acts, and its error is the tool's. Listings also ask about each file, and
	// silently leave out those that are refused. Without it nothing is granted.
	Permit func(context.Context, permit.Request) error
}

var noGrants = sync.OnceValue(func() *permit.Gate { return permit.NewGate(permit.Policy{}) })

func (c *Caller) ask(ctx context.Context, request permit.Request) error {
	if c.Permit == nil {
		return noGrants().Check(ctx, request, permit.Scope{})
	}
	return c.Permit(ctx, request)
}

// view returns the files as one of the caller's tools may see them.
func (c *Caller) view(tool string) *Files {
	view := *c.Files
	view.scratch = c.Scratch
	view.permit = func(ctx context.Context, name string) error {
		return c.ask(ctx, permit.Request{Tool: tool, Subject: name})
	}
	return &view
}

var tools = map[string]func() Tool{
	"Read":      define(readDescription, readArgs{}, read),
	"Glob":      define(globDescription, globArgs{}, glob),
	"Grep":      define(grepDescription, grepArgs{Numbers: true}, grep),
	"Write":     define(writeDescription, writeArgs{}, write),
	"Edit":      define(editDescription, editArgs{}, edit),
	"Bash":      define(bashDescription, bashArgs{}, bash),
	"WebFetch":  define(fetchDescription, fetchArgs{}, webFetch),
	"TodoWrite": define(todoDescription, todoArgs{}, todoWrite),
}

// Lookup returns the tool with the given name.
func Lookup(name string) (Tool, bool) {
	build, ok := tools[name]
	if !ok {
		return Tool{}, false
	}
	t := build()
	t.Name, t.Writes = name, toolname.Writes(name)
	return t, true
}

// define makes a tool of a function. The fields of A are its parameters.
func define[A any](description string, defaults A, run func(context.Context, *Caller, A) (string, error)) func() Tool {
	return sync.OnceValue(func() Tool {
		schema, parameters := schemaOf[A]()
		return Tool{
			Description: description,
			Parameters:  parameters,
			Run: func(ctx context.Context, caller *Caller, raw json.RawMessage) (string, error) {
				args := defaults
				if err := decode(raw, schema, &args); err != nil {
					return "", errors.New(shorten(err.Error(), maxLine))
				}
				out, err := run(ctx, caller, args)
				switch {
				case ctx.Err() != nil && err != nil:
					return "", context.Cause(ctx)
				case errors.As(err, new(*permit.Refusal)):
					return "", err
				case err != nil:
					return "", errors.New(shorten(err.Error(), maxLine))
				}
				return strings.ToValidUTF8(out, "\uFFFD"), nil
			},
		}
	})
}
