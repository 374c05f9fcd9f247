// Package toolname knows the tools by name: what other systems call them, and
// which can change the workspace. Planning needs that without the tools themselves.
package toolname

import (
	"maps"
	"slices"
	"strings"
)

// All stands for every tool in a tool list.
const All = "*"

// Reading lists the tools of a step that names none.
var Reading = []string{"Read", "Glob", "Grep"}

// others maps each of our tools to its other names.
var others = map[string][]string{
	"Read":  {"filesystem-read", "read/readFile", "readFile", "NotebookRead"},
	"Glob":  {"ace-search", "codebase-search", "search", "codebase", "search/codebase", "DirectoryTree", "LS", "search/fileSearch", "search/listDirectory"},
	"Grep":  {"ace-search", "codebase-search", "search", "codebase", "search/codebase", "DirectoryTree", "search/textSearch"},
	"Write": {"filesystem-create", "edit/editFiles", "editFiles", "edit/createFile"},
	"Edit":  {"filesystem-edit", "filesystem-replaceedit", "edit/editFiles", "editFiles", "MultiEdit"},
	"Bash": {
		"Shell", "CodeExecute", "terminal-execute", "runCommands", "execute/runInTerminal", "runInTerminal", "runCommands/runInTerminal", "execute",
		"Git", "GitStatus", "GitDiff", "GitLog", "GitShow", "GitAdd", "GitCommit", "GitBranch", "GitCheckout", "GitPush", "GitPull",
	},
	"Agent":           {"Task", "SubagentExecutor", "runSubagent", "agent/runSubagent"},
	"Skill":           {"skill-execute"},
	"WebFetch":        {"websearch-fetch", "web/fetch", "fetch", "web"},
	"TodoWrite":       {"todo-manage", "todos"},
	"AskUserQuestion": {"askuser-ask_question"},
}

// Known lists our tools' names, sorted.
var Known = slices.Sorted(maps.Keys(others))

// Split takes a rule such as "Bash(git diff *)" apart. AggRoot's GitDiff and its kin
// are not all of Bash, and so have a pattern without writing one.
func Split(rule string) (name, pattern string) {
	name, pattern, _ = strings.Cut(rule, "(")
	name, pattern = strings.TrimSpace(name), strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(pattern), ")"))
	if pattern == "*" {
		pattern = ""
	}
	verb, isGit := strings.CutPrefix(strings.ToLower(name), "git")
	if isGit && pattern == "" && slices.ContainsFunc(others["Bash"], func(other string) bool { return strings.EqualFold(other, name) }) {
		pattern = strings.TrimSpace("git "+verb) + " *"
	}
	return name, pattern
}

// WellFormed reports whether rule is a name, or a name with a whole pattern in parentheses.
func WellFormed(rule string) bool {
	name, rest, hasPattern := strings.Cut(strings.TrimSpace(rule), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	return name != "" && !strings.ContainsAny(name, `)[]{}"'（）`) && (!hasPattern || closed && strings.TrimSpace(pattern) != "")
}

// IsMCP reports whether name is that of an MCP server's tool, or a pattern for them.
func IsMCP(name string) bool { return strings.HasPrefix(name, "mcp__") }

// Resolve returns our names for the tools that a name or rule stands for, and
// nothing for an unknown one. A Snow CLI family such as "filesystem" stands for
// all of its members.
func Resolve(rule string) []string {
	if !WellFormed(rule) {
		return nil
	}
	name, _ := Split(rule)
	if IsMCP(name) {
		return []string{name}
	}
	if name == All {
		return append(slices.Clone(Known), "mcp__*")
	}
	family := strings.TrimSuffix(name, "-*") + "-" // in lower case only: WebSearch is not the family of websearch-fetch
	answers := func(other string) bool {
		return strings.EqualFold(other, name) || strings.HasPrefix(other, family)
	}
	var ours []string
	for _, tool := range Known {
		if answers(tool) || slices.ContainsFunc(others[tool], answers) {
			ours = append(ours, tool)
		}
	}
	return ours
}

// List turns a tool list as it was written into our names, each once, without the disallowed.
// A pattern stays with its tool, and an unknown name as it is, since an MCP server may have it. What is
// disallowed only in part, as by "Bash(rm *)" or one server out of "mcp__*", stays: that is for the permission gate.
func List(written, disallowed []string) []string {
	var list []string
	removed, listed := map[string]bool{}, map[string]bool{}
	for _, rule := range disallowed {
		if _, pattern := Split(rule); pattern == "" {
			for _, name := range resolveOrKeep(rule) {
				removed[name] = true
			}
		}
	}
	for _, rule := range written {
		_, pattern := Split(rule)
		for _, name := range resolveOrKeep(rule) {
			entry := name
			if pattern != "" {
				entry += "(" + pattern + ")"
			}
			if !isRemoved(name, removed) && !listed[entry] {
				list, listed[entry] = append(list, entry), true
			}
		}
	}
	return list
}

// IsUnknown reports whether rule is the bare name of a tool that we do not have.
func IsUnknown(rule string) bool {
	return WellFormed(rule) && !strings.Contains(rule, "(") && Resolve(rule) == nil
}

func resolveOrKeep(rule string) []string {
	if IsUnknown(rule) {
		return []string{rule}
	}
	return Resolve(rule)
}

// isRemoved also looks for the rules that name an MCP tool's whole server, or all servers.
func isRemoved(name string, removed map[string]bool) bool {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, _, _ := strings.Cut(rest, "__")
	return removed[name] || removed["mcp__*"] && IsUnknown(name) ||
		isMCP && (removed["mcp__*"] || removed["mcp__"+server] || removed["mcp__"+server+"__*"])
}

// WithoutEditing is a list as a read-only agent gets it.
func WithoutEditing(list []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(rule string) bool {
		name, _ := Split(rule)
		return edits(name)
	})
}

func edits(name string) bool { return name == "Write" || name == "Edit" }

// Writes reports whether a tool can change the workspace.
func Writes(name string) bool { return edits(name) || name == "Bash" || IsMCP(name) }
