// Package tool holds the tools that agents call, and the view of files that confines them. To add a tool,
// write one file that calls define, as todo.go does, and add its name to the table in package toolname.
//
// A tool's error is a sentence for the model, which says what to do instead. Its output is valid UTF-8,
// never empty and bounded. That of a reading tool is the same for the same files, so that a conversation can be replayed.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/secret"
	"skillrun/internal/sys/shell"
)

// A Tool is something that an agent can call. Run is safe for concurrent use.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
	Writes      bool            // a call can change the workspace, so calls run in order and are never replayed blindly
	Run         func(ctx context.Context, caller *Caller, args json.RawMessage) (string, error)

	schema *jsonschema.Schema
}

// A Caller is the agent that calls a tool.
type Caller struct {
	Files    *Files
	Seen     *SeenFiles           // what it has seen of files; only Read, Write and Edit need it, and only if it can write
	Readonly bool                 // Write and Edit refuse, and on Linux its commands can write only to Scratch
	Scratch  string               // an existing folder that it can read and write without a grant, or ""
	Folder   string               // where its next command starts, from the workspace; see [FolderAfter]
	Env      []string             // NAME=VALUE, for its commands
	Keys     secret.Keys          // which its commands do not get, whatever they look like
	PassEnv  []string             // the names of the only credentials that its commands get
	Warn     func(message string) // tells the person, if it is set
	Confine  func(*shell.Command) // may narrow where a command writes, if it is set
	// Permit is asked before a tool acts, and its error is the tool's. Listings also ask about each file, and
	// only count those that are refused.
	Permit func(context.Context, permission.Request) error
}

var tools = map[string]func() Tool{}

// Lookup returns the tool with the given name.
func Lookup(name string) (Tool, bool) {
	build, ok := tools[name]
	if !ok {
		return Tool{}, false
	}
	return build(), true
}

// define makes a function the tool that [toolname] has under a name. The fields of A are its parameters.
// The function must ask the caller's Permit before it acts, as the caller's view and target do for files.
func define[A any](name, description string, defaults A, run func(context.Context, *Caller, A) (string, error)) {
	tools[name] = sync.OnceValue(func() Tool {
		schema, parameters := schemaOf[A](true)
		return Tool{
			Name:        name,
			Description: description,
			Parameters:  parameters,
			Writes:      toolname.Writes(name),
			schema:      schema,
			Run: func(ctx context.Context, caller *Caller, raw json.RawMessage) (string, error) {
				var out string
				args := defaults
				err := decode(raw, schema, &args)
				if err == nil {
					out, err = run(ctx, caller, args)
				}
				switch {
				case err == nil:
					return escape(out), nil
				case ctx.Err() != nil:
					return "", context.Cause(ctx)
				case errors.As(err, new(*permission.Refusal)):
					return "", err
				}
				return "", errors.New(shorten(err.Error(), maxLine))
			},
		}
	})
}

// Inputs returns a call's arguments as the tool will read them, with an absolute path that passes through no link.
// If a link led there, a second input has the link's path, so that neither name hides the other.
func (t Tool) Inputs(ctx context.Context, caller *Caller, raw json.RawMessage) ([]map[string]json.RawMessage, error) {
	var input map[string]json.RawMessage
	if err := decode(raw, t.schema, &input); err != nil {
		return nil, err
	}
	key := "path"
	if input[key] == nil {
		key = "file_path"
	}
	var asked string
	if json.Unmarshal(input[key], &asked) != nil {
		return []map[string]json.RawMessage{input}, nil
	}
	v, err := caller.view(ctx, t.Name)
	if err != nil {
		return nil, err
	}
	with := func(path string) map[string]json.RawMessage {
		changed := maps.Clone(input)
		changed[key], _ = json.Marshal(path) // text always encodes
		return changed
	}
	if t.Name == "Read" {
		_, asked = v.cutPrefix(asked)
	}
	written := filepath.Clean(asked)
	if m, name, err := v.locate(written); err == nil {
		written = filepath.Join(m.real, name)
	} else if !rooted(asked) {
		written = filepath.Join(v.mounts[0].real, asked)
	}
	if found, _ := v.find(ctx, asked); found.real != "" && found.real != written { // it need not exist
		return []map[string]json.RawMessage{with(found.real), with(written)}, nil
	}
	return []map[string]json.RawMessage{with(written)}, nil
}
