package app

func mcpCommand() command {
	return command{name: "mcp", arguments: "mcp [SKILL…] [flags]", summary: "serve skills as MCP tools, over stdio"}
}
