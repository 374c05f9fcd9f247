package tool

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
)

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

// Succeeded reports whether a tool's output is that of a success, and returns it without the line that says so.
func Succeeded(name, output string) (body string, ok bool) {
	if name != "Bash" {
		return output, true
	}
	return strings.CutSuffix(output, "(Exit code 0.)")
}
