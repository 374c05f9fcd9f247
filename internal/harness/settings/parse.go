package settings

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/harness/mcpclient"
	"skillrun/internal/harness/model/client"
	"skillrun/internal/harness/model/program"
	"skillrun/internal/lang/effort"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/secret"
	"skillrun/internal/text/lazy"
)

var (
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	headerName   = lazy.Regexp("^[\\w!#$%&'*+.^`|~-]+$")
)

func (s *Settings) parse(content []byte) error {
	top, err := parseDocument(s.File, content)
	if err != nil {
		return err
	}
	top.read(fields{
		"model":       func(v value) { s.model = modelName{v.text(), v.place()} },
		"profiles":    eachEntry(foldProfile, s.readProfile),
		"aliases":     eachEntry(fold, s.readAlias),
		"agents":      eachEntry(fold, s.readAgent),
		"prices":      eachEntry(fold, s.readPrice),
		"mcp_servers": eachEntry(strings.TrimSpace, s.readServer),
		"allow":       func(v value) { s.Allow = v.rules() },
		"deny":        func(v value) { s.Deny = v.rules() },
		"pass_env":    s.readPassEnv,
	})
	return errors.Join(top.problems...)
}

func (s *Settings) readPassEnv(v value) {
	items := []value{v}
	if v.node.Kind != yaml.ScalarNode {
		items = v.list()
	}
	for _, item := range items {
		names, err := secret.Names(item.text())
		if err != nil {
			item.report("%s %v", v.key, err)
		}
		s.PassEnv = append(s.PassEnv, names...)
	}
}

func (s *Settings) readProfile(v value) {
	p, problems := s.profiles[foldProfile(v.key)], len(v.problems)
	var key, keyVariable, api string
	v.read(fields{
		"model":         textInto(&p.model),
		"system_prompt": textInto(&p.systemPrompt),
		"effort":        func(v value) { p.effort = v.parsed(effort.Parse) },
		"max_output":    func(v value) { p.maxOutput = v.tokens() },
		"context":       func(v value) { p.context = v.tokens() },
		"body":          func(v value) { p.body = v.object() },
		"api_key":       textInto(&key),
		"api_key_env": func(v value) {
			keyVariable = strings.Trim(v.text(), "${}")
			if !variableName().MatchString(keyVariable) {
				v.report("%s takes the name of an environment variable, such as WORK_API_KEY; the key itself goes in api_key", v.key)
			}
		},
		"base_url": func(v value) {
			p.baseURL = v.text()
			if _, err := parseBaseURL(p.baseURL); err != nil {
				v.report("%v", err)
			}
		},
		"api": func(v value) {
			if api = fold(v.text()); !slices.Contains(client.APIs(), api) && !program.Is(api) {
				v.report("%s takes %s, or for a coding agent %s", v.key, strings.Join(client.APIs(), " or "), strings.Join(program.APIs(), " or "))
			}
		},
		"command": func(v value) { p.command = s.readCommand(v) },
		"headers": func(v value) {
			p.headers = map[string]string{}
			for _, header := range v.entries(strings.ToLower) {
				p.headers[header.key] = header.text()
				if !headerName().MatchString(header.key) {
					header.report("a header's name is one word, such as X-Team, followed by a colon and a space")
				}
			}
		},
	})
	if api != "" || p.isProgram() && p.baseURL != "" { // a server of the user's may have a program's name
		p.api = api
	}
	switch {
	case len(v.problems) > problems: // what is missing may only be misspelt
	case v.key == "" || strings.Contains(v.key, "/"):
		v.report("%q cannot stand for PROFILE in PROFILE/NAME: give the profile a name without a slash", v.key)
	case p.isProgram() && (p.hasServerKeys() || key != ""):
		v.report("the profile %s starts a coding agent, so it takes only command, model, effort, system_prompt and api_key_env", v.key)
	case p.command != "" && !p.isProgram():
		v.report("the profile %s has a command, so its api must be %s", v.key, strings.Join(program.APIs(), " or "))
	case p.baseURL == "" && !p.isProgram():
		v.report("the profile %s is not built in, so it needs a base_url", v.key)
	case key != "" && keyVariable != "":
		v.report("the profile %s has both api_key and api_key_env; keep one of them", v.key)
	case key != "" || keyVariable != "":
		p.apiKey, p.keyVariable, p.keyOptional = key, keyVariable, false
	}
	if foldProfile(v.key) == "ollama" && p.api == "" && hasNoPath(p.baseURL) {
		p.api = "ollama"
	}
	p.place = v.place()
	s.profiles[foldProfile(v.key)] = p
}

func (s *Settings) readAlias(v value) {
	if v.node.Kind != yaml.ScalarNode || v.text() == "" {
		v.report("the alias %s takes a model, as PROFILE/NAME", v.key)
		return
	}
	s.aliases[fold(v.key)] = modelName{v.text(), v.place()}
}

func (s *Settings) readAgent(v value) {
	a := agentEntry{place: v.place()}
	v.read(fields{
		"model":   textInto(&a.model),
		"profile": textInto(&a.profile),
		"tools":   func(tools value) { s.ToolLists = append(s.ToolLists, ToolList{v.key, v.line, tools.rules()}) },
	})
	s.agents[fold(v.key)] = a
}

func (s *Settings) readServer(v value) {
	server, disabled, problems := mcpclient.Server{Name: v.key}, false, len(v.problems)
	v.read(fields{
		"type": textInto(&server.Type), "command": textInto(&server.Command), "cwd": textInto(&server.Dir), "url": textInto(&server.URL),
		"env":      func(v value) { server.Env = v.texts(strings.TrimSpace) },
		"headers":  func(v value) { server.Headers = v.texts(strings.ToLower) },
		"disabled": func(v value) { disabled = v.boolean() },
		"args": func(v value) {
			for _, arg := range v.list() {
				server.Args = append(server.Args, arg.verbatim())
			}
		},
	})
	if disabled || len(v.problems) > problems {
		return
	}
	if err := server.Check(); err != nil {
		v.report("MCP server %q: %v", v.key, err)
	}
	s.Servers = append(s.Servers, server)
}

// rules reads a list, or one line of names and rules as skill files have it.
func (v value) rules() (rules []Rule) {
	add := func(at value, text string) {
		if text != "" {
			rules = append(rules, Rule{text, at.file, at.node.Line, at.node.Column})
		}
	}
	if v.node.Kind == yaml.ScalarNode {
		for _, text := range toolname.Separate(v.text()) {
			add(v, text)
		}
		return rules
	}
	for _, item := range v.list() {
		add(item, item.text())
	}
	return rules
}
