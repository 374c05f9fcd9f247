package definition

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/lang/syntax"
)

// maxServersSize is far above any real list, and keeps YAML's search for repeated keys quick.
const maxServersSize = 32 << 10

// readServers reads mcpServers: names, a mapping of names to definitions, or a list of both.
// A server that is only named has no definition.
func readServers(f syntax.Field) (map[string]json.RawMessage, error) {
	if len(f.Raw.Value) > maxServersSize {
		return nil, errors.New("it is longer than 32 KiB")
	}
	var document struct{ Value yaml.Node }
	if yaml.Unmarshal([]byte("value: "+f.Raw.Value), &document) != nil {
		return nil, errors.New("it is not valid YAML; check its quotes and indentation")
	}
	entries := []*yaml.Node{&document.Value}
	if document.Value.Kind == yaml.SequenceNode {
		entries = document.Value.Content
	}
	servers := map[string]json.RawMessage{}
	for _, entry := range entries {
		if entry.Kind == yaml.ScalarNode {
			for _, name := range syntax.SplitNames(syntax.Text{Value: entry.Value}) {
				servers[name.Value] = nil
			}
			continue
		}
		var definitions map[string]*mcpServer
		if entry.Decode(&definitions) != nil {
			return nil, errors.New("give each server a `command` with a list of `args`, or a `url`, under its name")
		}
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			var err error
			if servers[name], err = definitions[name].json(); err != nil {
				return nil, fmt.Errorf("%s cannot be written as JSON", name)
			}
		}
	}
	return servers, nil
}

// A mcpServer types the fields that hold text, even where YAML would see a number.
type mcpServer struct {
	Type    string            `yaml:"type"`
	Args    []string          `yaml:"args"`
	Env     map[string]string `yaml:"env"`
	Headers map[string]string `yaml:"headers"`
	Rest    map[string]any    `yaml:",inline"`
}

func (s *mcpServer) json() (json.RawMessage, error) {
	if s == nil {
		return nil, nil
	}
	fields := map[string]any{}
	maps.Copy(fields, s.Rest)
	if s.Type == "local" { // GitHub Copilot's word
		fields["type"] = "stdio"
	} else if s.Type != "" {
		fields["type"] = s.Type
	}
	if s.Args != nil {
		fields["args"] = s.Args
	}
	if s.Env != nil {
		fields["env"] = s.Env
	}
	if s.Headers != nil {
		fields["headers"] = s.Headers
	}
	return json.Marshal(fields)
}

// addServers gives the agent the servers in its frontmatter, and their tools.
func (a *Agent) addServers(front frontmatter) {
	f, found := front.Get("mcp-servers")
	if !found {
		return
	}
	servers, err := readServers(f)
	if err != nil {
		front.problems.Warnf(f.Key, "%s is ignored: %v", f.Key.Value, err)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		a.ServerTools = append(a.ServerTools, "mcp__"+name+"__*")
	}
	if a.Tools != nil {
		a.Tools = append(a.Tools, a.ServerTools...)
	}
	maps.DeleteFunc(servers, func(_ string, definition json.RawMessage) bool { return definition == nil })
	if len(servers) > 0 {
		a.MCPServers = servers
	}
}
