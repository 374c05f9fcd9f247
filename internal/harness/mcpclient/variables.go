package mcpclient

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/sys/secret"
)

// expanded returns the definition with its variables replaced.
func (c *connection) expanded() (Server, error) {
	s := c.server
	var missing []string
	expand := func(text string) string {
		text, name := secret.Expand(text, c.variable)
		if name != "" {
			missing = append(missing, name)
		}
		return text
	}
	s.Command, s.Dir, s.URL = expand(s.Command), expand(s.Dir), expand(s.URL)
	s.Args, s.Env, s.Headers = slices.Clone(s.Args), maps.Clone(s.Env), maps.Clone(s.Headers)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			pairs[name] = expand(value)
		}
	}
	slices.Sort(missing)
	if i := slices.IndexFunc(missing, c.pool.keys.Has); i >= 0 && s.Project {
		return s, fmt.Errorf("it asks for %s, and a project's files never get a model or forge key; if you trust it, copy its definition to mcp_servers in your own settings", missing[i])
	}
	if len(missing) > 0 {
		return s, fmt.Errorf("set %s in the environment", strings.Join(slices.Compact(missing), " and "))
	}
	return s, nil
}

// variable returns the value of ${name} for this server. Errors will show the name in place of one that may be a key.
func (c *connection) variable(name string) string {
	switch {
	case name == "CLAUDE_PLUGIN_ROOT":
		return c.server.Root
	case name == "CLAUDE_PROJECT_DIR", name == "workspaceFolder":
		return c.pool.workspace
	case c.server.Project && c.pool.keys.Has(name):
		return ""
	}
	value := os.Getenv(name)
	if len(value) >= 8 && !filepath.IsAbs(value) {
		c.redactions = append(c.redactions, value, "${"+name+"}")
	}
	return value
}
