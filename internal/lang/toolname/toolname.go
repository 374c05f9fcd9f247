// Package toolname knows the tools by name: what kind of thing each does, and what other systems call it.
// Planning and the permission gate need that without the tools themselves.
package toolname

import (
	"maps"
	"slices"
	"strings"
)

// tools registers each of our tools. How it is planned, granted and delegated follows from its kind.
var tools = map[string]tool{
	"Read":            {reading, "filesystem-read read/readFile readFile NotebookRead"},
	"Glob":            {reading, searchNames + " LS search/fileSearch search/listDirectory"},
	"Grep":            {reading, searchNames + " search/textSearch"},
	"Write":           {editing, "filesystem-create edit/editFiles editFiles edit/createFile"},
	"Edit":            {editing, "filesystem-edit filesystem-replaceedit edit/editFiles editFiles MultiEdit"},
	"Bash":            {running, shellNames + " " + gitNames},
	"WebFetch":        {network, "websearch-fetch web/fetch fetch web"},
	"Agent":           {conversation, "Task SubagentExecutor runSubagent agent/runSubagent"},
	"Skill":           {conversation, "skill-execute"},
	"TodoWrite":       {conversation, "todo-manage todos"},
	"AskUserQuestion": {conversation, "askuser-ask_question"},
}

const (
	searchNames = "ace-search codebase-search search codebase search/codebase DirectoryTree"
	shellNames  = "Shell CodeExecute terminal-execute runCommands execute/runInTerminal runInTerminal runCommands/runInTerminal execute"
	gitNames    = "Git GitStatus GitDiff GitLog GitShow GitAdd GitCommit GitBranch GitCheckout GitPush GitPull"
)

type tool struct {
	kind       kind
	otherNames string // with spaces between them
}

func (t tool) others() []string { return strings.Fields(t.otherNames) }

type kind int

const (
	network      kind = iota // goes outside the run, and changes no file
	reading                  // looks at the files that its paths name
	editing                  // changes the files that its paths name
	running                  // can change anything
	conversation             // stays within the run's conversations
)

// All stands for every tool in a tool list.
const All = "*"

// Known lists our tools' names, sorted.
var Known = slices.Sorted(maps.Keys(tools))

// Reading lists the tools of a step that names none.
var Reading = []string{"Read", "Glob", "Grep"}

// IsMCP reports whether name is that of an MCP server's tool, or a pattern for them.
func IsMCP(name string) bool { return strings.HasPrefix(name, "mcp__") }

// Reads reports whether a tool looks at the files that its paths name.
func Reads(name string) bool { return tools[name].kind == reading }

// Edits reports whether a tool changes the files that its paths name.
func Edits(name string) bool { return tools[name].kind == editing }

// Writes reports whether a tool can change the workspace.
func Writes(name string) bool { return Edits(name) || tools[name].kind == running || IsMCP(name) }

// NeedsGrant reports whether a tool's use must be permitted. That of an unknown one must.
func NeedsGrant(name string) bool { return !Reads(name) && tools[name].kind != conversation }
