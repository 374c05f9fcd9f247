// Package tool holds the tools that agents call, and the view of files that confines them.
//
// A tool's error is a sentence for the model, which says what to do instead. Its output is valid UTF-8,
// never empty, bounded, and the same for the same files, so that a conversation can be replayed.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
)

// A Tool is something that an agent can call. Run is safe for concurrent use.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
	Run         func(ctx context.Context, files *Files, args json.RawMessage) (string, error)
}

var tools = map[string]func() Tool{
	"Read": define(readDescription, readArgs{}, read),
	"Glob": define(globDescription, globArgs{}, glob),
	"Grep": define(grepDescription, grepArgs{Numbers: true}, grep),
}

// Lookup returns the tool with the given name.
func Lookup(name string) (Tool, bool) {
	build, ok := tools[name]
	if !ok {
		return Tool{}, false
	}
	t := build()
	t.Name = name
	return t, true
}

// define makes a tool of a function. The fields of A are its parameters.
func define[A any](description string, defaults A, run func(context.Context, *Files, A) (string, error)) func() Tool {
	return sync.OnceValue(func() Tool {
		schema, parameters := schemaOf[A]()
		return Tool{
			Description: description,
			Parameters:  parameters,
			Run: func(ctx context.Context, files *Files, raw json.RawMessage) (string, error) {
				args := defaults
				if err := decode(raw, schema, &args); err != nil {
					return "", errors.New(shorten(err.Error(), maxLine))
				}
				out, err := run(ctx, files, args)
				switch {
				case ctx.Err() != nil && err != nil:
					return "", context.Cause(ctx)
				case err != nil:
					return "", errors.New(shorten(err.Error(), maxLine))
				}
				return strings.ToValidUTF8(out, "\uFFFD"), nil
			},
		}
	})
}
