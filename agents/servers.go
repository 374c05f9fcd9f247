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
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/term"
	"skillrun/skill"
)

// equipFromServers adds the MCP tools on the agent's list. A name that we do not know,
// such as WebSearch, is looked for among the tools of the user's own servers.
func (c *conversation) equipFromServers(ctx context.Context) error {
	wanted := slices.DeleteFunc(slices.Clone(c.listed), func(name string) bool { return !toolname.IsMCP(name) })
	disallowed := append(syntax.Values(syntax.Of(c.skill).DisallowedTools), c.agent.DisallowedTools...)
	if len(wanted)+len(c.unknown) == 0 {
		return nil
	}
	servers := c.knownServers()
	for _, name := range wanted {
		if name != "mcp__*" && !slices.ContainsFunc(servers, func(s mcpclient.Server) bool { return isFrom(name, s) }) {
			c.warn(fmt.Sprintf("no MCP server has %s, so agents run without it; name the server under `mcp_servers` in %s", name, c.settings.File))
		}
	}
	for _, server := range servers {
		if !wants(wanted, server) && (server.Project || len(c.unknown) == 0) || !c.mayUse(server) {
			continue
		}
		tools, err := c.start(ctx, server)
		if err != nil {
			return err
		}
		var withheld []string
		for _, t := range tools {
			meant := lists(wanted, t.Name) || !server.Project && isAmong(t.Name, c.unknown)
			switch {
			case !meant || isAmong(t.Name, disallowed) || c.gate.Denies(t.Name, c.scope) || !c.callersHave(t.Name):
			case c.readonly && !t.ReadOnly && !c.gate.Names(t.Name, c.scope):
				withheld = append(withheld, t.Name)
			default:
				c.tools = append(c.tools, c.offerFromServer(t))
				if !lists(wanted, t.Name) {
					c.listed = append(c.listed, t.Name)
				}
			}
		}
		if withheld != nil {
			c.warn(fmt.Sprintf("a read-only agent runs without the MCP tools that are not marked read-only: %s; to give it one, name it, as in --allow %s",
				term.Shorten(strings.Join(withheld, ", "), longestDescription), withheld[0]))
		}
	}
	return nil
}

// mayUse reports whether the agent could get any tool of a server, so that none is started in vain.
func (c *conversation) mayUse(server mcpclient.Server) bool {
	for caller := c.caller; caller != nil; caller = caller.caller {
		if !wants(caller.listed, server) {
			return false
		}
	}
	return !c.gate.Denies(server.Prefix()+"*", c.scope)
}

func wants(tools []string, server mcpclient.Server) bool {
	return slices.ContainsFunc(tools, func(name string) bool { return name == "mcp__*" || isFrom(name, server) })
}

func isFrom(name string, server mcpclient.Server) bool {
	return strings.HasPrefix(name+"__", server.Prefix())
}

// isAmong reports whether an MCP tool has one of the names that we do not know: web_search is WebSearch.
func isAmong(tool string, names []string) bool {
	fold := strings.NewReplacer("_", "", "-", "").Replace
	own := fold(tool[strings.LastIndex(tool, "__")+1:])
	return toolname.IsMCP(tool) && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(fold(name), own) && toolname.IsUnknown(name) })
}

// knownServers lists the definitions that the agent sees. The user's own come first, so that
// a project cannot take over a name that the user has granted.
func (c *conversation) knownServers() []mcpclient.Server {
	servers := slices.Clone(c.settings.Servers)
	add := func(found []mcpclient.Server, err error) {
		if err != nil {
			c.warn(err.Error())
		}
		for _, s := range found {
			if !slices.ContainsFunc(servers, func(known mcpclient.Server) bool { return known.Prefix() == s.Prefix() }) {
				servers = append(servers, s)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.agent.MCPServers)) {
		if server, err := mcpclient.Parse(name, c.agent.MCPServers[name], c.agent.File.Origin != skill.User); err == nil {
			add([]mcpclient.Server{server}, nil)
		} else if !errors.Is(err, mcpclient.ErrDisabled) {
			c.warn(fmt.Sprintf("%s: %v", c.agent.File, err))
		}
	}
	dirs := c.config.Library.Projects()
	if s := c.within(); s != nil {
		if plugin, ok := s.Plugin(); ok && s.File.Origin != skill.Builtin {
			dirs = append([]string{plugin.Path()}, dirs...)
		}
	}
	for _, dir := range dirs {
		add(mcpclient.ProjectServers(dir))
	}
	return servers
}

// start returns a server's tools, or none if it may not or does not start.
func (c *conversation) start(ctx context.Context, server mcpclient.Server) ([]mcpclient.Tool, error) {
	if server.Project {
		if permitted, err := c.permitProgram(ctx, permission.Request{Tool: server.Prefix() + "*", Subject: server.String()}); !permitted {
			return nil, err
		}
	}
	tools, err := c.servers.Tools(ctx, server)
	if err != nil && ctx.Err() == nil {
		c.warn(fmt.Sprintf("agents run without an MCP server: %v", err))
	}
	return tools, context.Cause(ctx)
}

func (c *conversation) offerFromServer(t mcpclient.Tool) offer {
	return offer{
		Tool: model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters},
		prepare: func(arguments json.RawMessage, _ int) (action, error) {
			return action{ordered: !t.ReadOnly, writes: !t.ReadOnly, run: func(ctx context.Context) (string, error) {
				if err := c.permit(ctx, permission.Request{Tool: t.Name, Subject: string(arguments)}); err != nil {
					return "", err
				}
				return t.Call(ctx, arguments)
			}}, nil
		},
	}
}
