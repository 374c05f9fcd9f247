package skill

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"skillrun/internal/suggest"
	"skillrun/internal/toolname"
)

// An Agent is the definition of a sub-agent.
type Agent struct {
	ID          string
	Name        string // for display
	Description string
	Prompt      string
	File        Location

	Tools           []string // as written; nil when it lists none
	DisallowedTools []string
	Model           string
	Profile         string   // a Snow CLI profile, or one of the user's
	MaxTurns        int      // 0 when it names none
	Skills          []string // loaded whole, after its prompt
	// MCPServers holds the servers that it defines itself, each as in .mcp.json.
	MCPServers map[string]json.RawMessage

	Readonly       bool // it may change nothing, whatever its tools
	Conversational bool // it never delegates
	AlwaysAsks     bool // anything but reading is asked about, even under --yes
	Retries        bool // it gets one more attempt after a failure

	Problems Diagnostics
	aliases  []string
}

// Address is the name under which a Library finds this very agent, whatever shadows it.
func (a *Agent) Address() string {
	if a.File.Origin == Builtin {
		return builtinPrefix + a.ID
	}
	return a.ID
}

// answersTo reports whether name is one of the agent's names.
func (a *Agent) answersTo(name string) bool {
	return slices.ContainsFunc(append([]string{a.ID, a.Name}, a.aliases...), func(own string) bool {
		return strings.EqualFold(own, name)
	})
}

func parseAgent(file Location) *Agent {
	a := &Agent{File: file}
	content := file.load(&a.Problems)
	front, body := splitFrontmatter(content, &a.Problems)

	// Claude Code's name is an id. Elsewhere it is for display, and the file's name is the id.
	name, id := front.word("name").Value, stem(file)
	if name != "" && !strings.Contains(name, " ") && !strings.Contains(file.name, ".snow/") {
		id = name
	}
	a.ID = cmp.Or(front.word("id").Value, id)
	a.Name = cmp.Or(name, a.ID)
	a.aliases = append(values(front.names("aliases")), stem(file))

	a.Prompt = cmp.Or(front.prose("role"), strings.TrimSpace(body.Value))
	if a.Description = front.prose("description"); a.Description == "" {
		a.Description = parseOutline(body, &a.Problems).firstParagraph()
	}
	if a.Prompt == "" && a.Description == "" && !a.Problems.Failed() {
		a.Problems.Errorf(content, "this agent has no prompt; write what it does below the frontmatter")
	}
	tools := front.names("tools", "allowed-tools")
	WarnOfUnknownTools(tools, &a.Problems)
	a.Tools = values(tools)
	a.DisallowedTools = values(front.names("disallowed-tools"))
	a.Model = front.word("model").Value
	a.MaxTurns = front.count("max-turns", &a.Problems)
	return a
}

// WarnOfUnknownTools adds one warning for the names in a tool list that mean nothing here.
func WarnOfUnknownTools(tools []Text, problems *Diagnostics) {
	unknown := slices.DeleteFunc(slices.Clone(tools), func(tool Text) bool { return toolname.Resolve(tool.Value) != nil })
	switch {
	case len(unknown) > 1:
		problems.Warnf(unknown[0], "unknown tools %s are left out", strings.Join(values(unknown), ", "))
	case len(unknown) == 1:
		problems.Warnf(unknown[0], "unknown tool %q is left out%s", unknown[0].Value, suggest.Cure(unknown[0].Value, toolname.Known))
	}
}

// values keeps the difference between no list and an empty one.
func values(texts []Text) []string {
	if texts == nil {
		return nil
	}
	list := make([]string, len(texts))
	for i, t := range texts {
		list[i] = t.Value
	}
	return list
}
