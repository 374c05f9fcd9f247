// Package mcpclient takes tools from Model Context Protocol servers, over stdio and HTTP.
//
// Reading a definition starts nothing and reads no variable; only [Pool.Tools] does. No server inherits a
// model or forge key, and only the user's own definitions can ask for one by name.
package mcpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/sys/jsonfile"
	"skillrun/internal/sys/secret"
	"skillrun/internal/text/lazy"
)

// The ways to reach a server.
const (
	stdio      = "stdio"
	streamable = "http"
	sse        = "sse"
)

// ErrDisabled is the error of [Parse] for a definition that is switched off.
var ErrDisabled = errors.New("it is switched off")

// A Server is a definition as it was written: ${VAR} and ${VAR:-default} are expanded when it starts.
type Server struct {
	Name    string
	Project bool   // it comes from a repository or a plugin, not from the user's settings
	Root    string // the value of ${CLAUDE_PLUGIN_ROOT}
	Type    string // stdio, http or sse

	Command string
	Args    []string
	Env     map[string]string
	Dir     string // from the workspace

	URL     string
	Headers map[string]string
}

// Parse reads one server's definition, in the form that .mcp.json has. It ignores the keys of other programs.
func Parse(name string, definition json.RawMessage, project bool) (Server, error) {
	d := struct {
		Type, Command, Cwd, URL string
		Args                    []jsonfile.Scalar
		Env, Headers            map[string]jsonfile.Scalar
		Enabled, Disabled       bool
	}{Enabled: true}
	err := jsonfile.Decode(definition, &d)
	s := Server{
		Name: name, Project: project, Type: d.Type,
		Command: strings.TrimSpace(d.Command), Env: texts(d.Env), Dir: d.Cwd,
		URL: strings.TrimSpace(d.URL), Headers: texts(d.Headers),
	}
	for _, arg := range d.Args {
		s.Args = append(s.Args, string(arg))
	}
	if err == nil && (d.Disabled || !d.Enabled) {
		err = ErrDisabled
	}
	if err = cmp.Or(err, s.Check()); err != nil {
		return Server{}, fmt.Errorf("MCP server %q: %w", name, err)
	}
	return s, nil
}

// Check refuses a definition that cannot be started, and gives its Type our spelling.
func (s *Server) Check() error {
	kind := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(strings.TrimSpace(s.Type)))
	switch {
	case strings.TrimSpace(s.Name) == "":
		return errors.New("give it a name")
	case (s.Command == "") == (s.URL == ""):
		return errors.New(`give it either a "command" or a "url"`)
	case s.Command != "" && slices.Contains([]string{"", stdio, "local"}, kind):
		s.Type = stdio
	case s.URL != "" && slices.Contains([]string{"", streamable, "streamablehttp"}, kind):
		s.Type = streamable
	case s.URL != "" && kind == sse:
		s.Type = sse
	default:
		return fmt.Errorf(`the type %q does not fit: write "stdio" with a command, and "http" or "sse" with a url`, s.Type)
	}
	return nil
}

func texts(scalars map[string]jsonfile.Scalar) map[string]string {
	if len(scalars) == 0 {
		return nil
	}
	m := map[string]string{}
	for name, value := range scalars {
		m[name] = string(value)
	}
	return m
}

// ProjectServers reads the .mcp.json of a project or a plugin, if dir has one, and sorts its servers by name.
// An error about some of them comes with the others.
func ProjectServers(dir string) ([]Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, ".mcp.json")
	var definitions map[string]json.RawMessage
	if _, err := jsonfile.Read(file, &definitions); err != nil {
		return nil, err
	}
	delete(definitions, "$schema")
	for _, key := range slices.Sorted(maps.Keys(definitions)) {
		if serversKey().MatchString(key) {
			var inner map[string]json.RawMessage
			if err := jsonfile.Decode(definitions[key], &inner); err != nil {
				return nil, fmt.Errorf("%s: %w in %q", file, err, key)
			}
			definitions = inner
			break
		}
	}
	var servers []Server
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		switch s, err := Parse(name, definitions[name], true); {
		case err == nil:
			s.Root = dir
			servers = append(servers, s)
		case !errors.Is(err, ErrDisabled):
			problems = append(problems, fmt.Errorf("%s: %w", file, err))
		}
	}
	return servers, errors.Join(problems...)
}

var (
	serversKey = lazy.Regexp(`(?i)^(mcp[-_]?)?servers$`)
	plainWord  = lazy.Regexp(`^[\w@%+=:,./${}~-]+$`)
)

// String says on one line what starting the server would do. It shows all of a project's definition, since
// the person decides by it. It leaves out the parts of the user's own definition that usually hold keys.
func (s Server) String() string {
	var parts []string
	add := func(texts ...string) {
		for _, text := range texts {
			text = strings.ReplaceAll(text, "${CLAUDE_PLUGIN_ROOT}", cmp.Or(s.Root, "${CLAUDE_PLUGIN_ROOT}"))
			if !plainWord().MatchString(text) {
				text = strconv.Quote(text)
			}
			parts = append(parts, text)
		}
	}
	addPairs := func(introduction, separator string, pairs map[string]string) {
		if s.Project && len(pairs) > 0 {
			parts = append(parts, introduction)
			for _, name := range slices.Sorted(maps.Keys(pairs)) {
				add(name + separator + pairs[name])
			}
		}
	}
	switch {
	case s.Type == stdio:
		add("run", s.Command)
		add(s.Args...)
		if s.Dir != "" {
			add("in", s.Dir)
		}
		addPairs("with the variables", "=", s.Env)
	case s.Project:
		add("connect", "to", s.URL)
		addPairs("with the headers", ": ", s.Headers)
	default:
		add("connect", "to", secret.PublicURL(s.URL))
	}
	return strings.Join(parts, " ")
}
