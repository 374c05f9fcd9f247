package mcp

// ServedNames maps the ids of what we serve as tools to names that every model API accepts.
func ServedNames(ids []string) map[string]string { return toolNames("", ids) }
