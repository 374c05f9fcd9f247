package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/harness/mcpclient"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/term"
)

// loadServerTools adds the MCP tools on the agent's list. A name that we do not know,
// such as WebSearch, is looked for among the tools of the user's own servers.
func (s *session) loadServerTools(ctx context.Context) error {
	wanted := slices.DeleteFunc(slices.Clone(s.toolList), func(name string) bool { return !toolname.IsMCP(name) })
	disallowed := append(syntax.Values(s.skill.DisallowedTools), s.agent.DisallowedTools...)
	if len(wanted)+len(s.unknownTools) == 0 {
		return nil
	}
	servers := s.knownServers()
	for _, name := range wanted {
		if name != "mcp__*" && !slices.ContainsFunc(servers, func(server mcpclient.Server) bool { return isFrom(name, server) }) {
			s.warn(fmt.Sprintf("no MCP server has %s, so agents run without it; name the server under `mcp_servers` in %s", name, s.settings.File))
		}
	}
	for _, server := range servers {
		if !namesServer(wanted, server) && (server.Project || len(s.unknownTools) == 0) || !s.mayUseServer(server) {
			continue
		}
		tools, err := s.startServer(ctx, server)
		if err != nil {
			return err
		}
		var withheld []string
		for _, t := range tools {
			meant := hasTool(wanted, t.Name) || !server.Project && matchesAlias(t.Name, s.unknownTools)
			switch {
			case !meant || matchesAlias(t.Name, disallowed) || s.gate.Denies(t.Name, s.scope) || !s.callersHave(t.Name):
			case s.readonly && !t.ReadOnly && !s.gate.Names(t.Name, s.scope):
				withheld = append(withheld, t.Name)
			default:
				s.tools = append(s.tools, s.serverTool(t))
				if !hasTool(wanted, t.Name) {
					s.toolList = append(s.toolList, t.Name)
				}
			}
		}
		if withheld != nil {
			s.warn(fmt.Sprintf("a read-only agent runs without the MCP tools that are not marked read-only: %s; to give it one, name it, as in --allow %s",
				term.Shorten(strings.Join(withheld, ", "), maxDescription), withheld[0]))
		}
	}
	return nil
}

// mayUseServer reports whether the agent could get any tool of a server, so that none is started for nothing.
func (s *session) mayUseServer(server mcpclient.Server) bool {
	for caller := s.caller; caller != nil; caller = caller.caller {
		if !namesServer(caller.toolList, server) {
			return false
		}
	}
	return !s.gate.Denies(server.Prefix()+"*", s.scope)
}

func namesServer(tools []string, server mcpclient.Server) bool {
	return slices.ContainsFunc(tools, func(name string) bool { return name == "mcp__*" || isFrom(name, server) })
}

func isFrom(name string, server mcpclient.Server) bool {
	return strings.HasPrefix(name+"__", server.Prefix())
}

// matchesAlias reports whether an MCP tool has one of the names that we do not know: web_search is WebSearch.
func matchesAlias(tool string, names []string) bool {
	fold := strings.NewReplacer("_", "", "-", "").Replace
	own := fold(tool[strings.LastIndex(tool, "__")+1:])
	return toolname.IsMCP(tool) && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(fold(name), own) && toolname.IsUnknown(name) })
}

// knownServers lists the definitions that the agent sees. The user's own come first, so that
// a project cannot take over a name that the user has granted.
func (s *session) knownServers() []mcpclient.Server {
	servers := slices.Clone(s.settings.Servers)
	add := func(found []mcpclient.Server, err error) {
		if err != nil {
			s.warn(err.Error())
		}
		for _, server := range found {
			if !slices.ContainsFunc(servers, func(known mcpclient.Server) bool { return known.Prefix() == server.Prefix() }) {
				servers = append(servers, server)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.agent.MCPServers)) {
		if server, err := mcpclient.Parse(name, s.agent.MCPServers[name], s.agent.File.Origin != definition.User); err == nil {
			add([]mcpclient.Server{server}, nil)
		} else if !errors.Is(err, mcpclient.ErrDisabled) {
			s.warn(fmt.Sprintf("%s: %v", s.agent.File, err))
		}
	}
	dirs := s.library.Projects()
	if sk := s.parentSkill; sk != nil {
		if plugin, ok := sk.File.Plugin(); ok && sk.File.Origin != definition.Builtin {
			dirs = append([]string{plugin.Path()}, dirs...)
		}
	}
	for _, dir := range dirs {
		add(mcpclient.ProjectServers(dir))
	}
	return servers
}

// startServer returns a server's tools, or none if it may not or does not start.
func (s *session) startServer(ctx context.Context, server mcpclient.Server) ([]mcpclient.Tool, error) {
	if server.Project {
		if permitted, err := s.permitProgram(ctx, permission.Request{Tool: server.Prefix() + "*", Subject: server.String()}); !permitted {
			return nil, err
		}
	}
	tools, err := s.servers.Tools(ctx, server)
	if err != nil && ctx.Err() == nil {
		s.warn(fmt.Sprintf("agents run without an MCP server: %v", err))
	}
	return tools, context.Cause(ctx)
}

func (s *session) serverTool(t mcpclient.Tool) agentTool {
	return agentTool{
		Tool: model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters},
		prepare: func(arguments json.RawMessage, _ int) (preparedCall, error) {
			return preparedCall{ordered: !t.ReadOnly, writes: !t.ReadOnly, run: func(ctx context.Context) (string, error) {
				if err := s.permit(ctx, permission.Request{Tool: t.Name, Subject: string(arguments)}); err != nil {
					return "", err
				}
				return t.Call(ctx, arguments)
			}}, nil
		},
	}
}
