package definition

import (
	"encoding/json"
	"testing"
)

func TestMarkdownAgent(t *testing.T) {
	a := parseAgent(inMemory("file.md", front(`name: tester
description: Tests
tools: Read, Telepathy
disallowedTools: [Write]
model: sonnet
profile: cheap
maxTurns: 7
skills: pdf, docs:style
permissionMode: plan
mcpServers:
  - github
  - db:
      type: local
      command: serve
      args: [--port, 8080, "a:b"]
      env: {DEBUG: true}
      timeout: 5`)))
	equal(t, a, &Agent{
		ID: "tester", Name: "tester", Description: "Tests", Prompt: "Body.", Model: "sonnet", Profile: "cheap", MaxTurns: 7, Readonly: true,
		Tools: []string{"Read", "Telepathy", "mcp__db__*", "mcp__github__*"}, DisallowedTools: []string{"Write"}, Skills: []string{"pdf", "docs:style"},
		ServerTools: []string{"mcp__db__*", "mcp__github__*"},
		MCPServers: map[string]json.RawMessage{
			"db": []byte(`{"args":["--port","8080","a:b"],"command":"serve","env":{"DEBUG":"true"},"timeout":5,"type":"stdio"}`),
		},
	})
	wantProblems(t, a.Problems, `4:14: warning: unknown tool "Telepathy"`)

	a = parseAgent(inMemory("a.md", front("permissionMode: bypassPermissions\nmcp-servers:\n  web:\n    url: u\nmaxTurns: many")))
	equal(t, a, &Agent{
		ID: "a", Name: "a", Description: "Body.", Prompt: "Body.",
		MCPServers: map[string]json.RawMessage{"web": []byte(`{"url":"u"}`)}, ServerTools: []string{"mcp__web__*"},
	})
	wantProblems(t, a.Problems, "maxTurns is ignored", "permissionMode is ignored")
	wantProblems(t, parseAgent(inMemory("a.md", front("mcpServers: {a: [b]}"))).Problems, "2:1: warning: mcpServers is ignored")
}

func TestAgentNames(t *testing.T) {
	for _, c := range []struct{ file, keys, id, name, prompt string }{
		{".claude/agents/f.md", "name: n", "n", "n", "Body."},
		{".claude/agents/f.md", "name: Two Words", "f", "Two Words", "Body."},
		{".github/agents/f.agent.md", "name: N", "f", "N", "Body."},
		{".snow/agents/a/f.md", "name: 审查", "f", "审查", "Body."},
		{".snow/agents/f.md", "id: i\nrole: |\n  A role.", "i", "i", "A role."},
	} {
		a := parseAgent(inMemory(c.file, front(c.keys)))
		equal(t, []string{a.ID, a.Name, a.Prompt}, []string{c.id, c.name, c.prompt})
	}
}

func TestOnlyAMissingToolListInherits(t *testing.T) {
	for file, want := range map[string][]string{
		front("name: a"): nil,
		front("tools:"):  nil,
		front("metadata:\n  tools: x\ndescription: |\n  tools: y"): nil,
		front("tools: *"):                          {"*"},
		front("tools: []"):                         {},
		front(`tools: ""`):                         {},
		front("tools: {read: true, write: false}"): {"read"},
		front("tools: Bash("):                      {"Bash("},
		front("tool: Read"):                        {},
		front("name: a\ntools = Read"):             {},
		front("description: a\n  tools: Read"):     {},
		front("description: a\ntools Read"):        {},
		"# Title\n" + front("tools: Read"):         {},
	} {
		a := parseAgent(inMemory("a.md", file))
		equal(t, map[string][]string{file: a.Tools}, map[string][]string{file: want})
	}
}

func TestAggRoot(t *testing.T) {
	l := library(t, files{"repo/.aggroot/agents/web.json": `{"agent": {
		"system_prompt_sections": [
			{"content": ["One.", "Two."], "title": "Extra", "priority": 1, "id": "x"}, "Bare.", {"text": "Off.", "enabled": false}, {"other": "Odd."}],
		"prohibited_actions": ["Deleting"], "behavior_guidelines": ["Edit", "Test"], "speaking_style": "Brief", "personality": ["Calm"],
		"identity": "你是助手", "name": "我的助手", "version": "1.0", "description": "Helps",
		"agent_type": "conversational", "approval_mode": "safe_only", "tools": ["Read", "Shell"],
		"loop": {"max_iterations": 50, "on_error": "retry", "hooks": ["experience"]}}}`})
	a := mustAgent(t, l, "我的助手", nil)
	equal(t, a, &Agent{
		ID: "web", Name: "我的助手", Description: "Helps", Tools: []string{"Read", "Shell"},
		MaxTurns: 50, Conversational: true, AlwaysAsks: true, Retries: true,
		Prompt: "你是助手\n\n## Personality\n\n- Calm\n\n## Speaking style\n\n- Brief\n\n## Guidelines\n\n- Edit\n- Test\n\n" +
			"## Prohibited actions\n\n- Deleting\n\n## Extra\n\nOne.\n\nTwo.\n\nBare.\n\nOdd.",
	})
	wantProblems(t, a.Problems, "web.json:7:64: warning: loop.hooks is ignored")

	a = parseAggRoot(inMemory("a.json", `{"agent": {"identity": "I", "agent_type": "task_oriented", "approval_mode": "auto"}}`))
	equal(t, a, &Agent{ID: "a", Name: "a", Prompt: "I"})
}

func TestAggRootProblems(t *testing.T) {
	for file, want := range map[string]string{
		"{\"agent\": {\n\"名\": 1,}}": "2:8: error: this is not valid JSON: remove the comma",
		"{\n  // why\n}":             "2:3: error: this is not valid JSON: it has no comments",
		`{"a"：1}`:                    "1:5: error: this is not valid JSON: write its quotes",
		"":                           "1:1: error: this is not valid JSON",
		" []":                        "1:2: error: expected a JSON object",
		`{"agent": {}}`:              "1:11: error: this agent has no prompt",
		`{"identity": {}}`:           `1:14: error: "identity" takes text`,
		`{"identity": "I", "tools": {"Read": true}}`:        `1:28: error: "tools" takes a list of names`,
		`{"identity": "I", "tools": ["Read", 1]}`:           `1:37: error: "tools" takes a list of names`,
		`{"identity": "I", "approval_mode": "manual"}`:      "1:36: warning: approval_mode is neither auto nor safe_only, and is taken as safe_only",
		`{"identity": "I", "loop": {"max_iterations": -1}}`: "1:46: warning: max_iterations is ignored",
	} {
		wantProblems(t, parseAggRoot(inMemory("a.json", file)).Problems, want)
	}
}

func TestSnowSettings(t *testing.T) {
	places := placesOf(t, files{"home/.snow/sub-agents.json": `{"agents": [
		{"id": "agent_explore", "name": "Other", "role": "Changed.", "tools": ["filesystem"], "configProfile": "cheap"},
		{"id": "agent_general", "tools": ["filesystem"]},
		{"id": "agent_1", "name": "测试", "description": "Tests", "role": "You test.", "tools": "ace-search ghost", "configProfile": "big"},
		{"name": "nameless"}]}`})
	places.Tools = map[string][]string{"General": nil}
	l := open(t, places)

	equal(t, agentIDs(l.Agents(nil)), []string{"agent_1", "nameless", "explore", "general-purpose"})
	equal(t, mustAgent(t, l, "agent_explore", nil),
		&Agent{ID: "explore", Name: "explore", Description: "Finds", Prompt: "You explore.", Tools: []string{"filesystem"}, Profile: "cheap"})
	equal(t, mustAgent(t, l, "general", nil).Tools, []string{})
	custom := mustAgent(t, l, "测试", nil)
	equal(t, custom, &Agent{ID: "agent_1", Name: "测试", Description: "Tests", Prompt: "You test.", Tools: []string{"ace-search", "ghost"}, Profile: "big"})
	wantProblems(t, custom.Problems, `warning: unknown tool "ghost"`)
	_, err := l.Agent("nameless", nil)
	wantError(t, err, "sub-agents.json:5:3: error: this agent has no id")
}

func TestOverlays(t *testing.T) {
	l := library(t, files{
		"repo/.snow/agents/a.md": front("name: 审查"), "repo/.snow/agents/b.md": "B.", "repo/.snow/agents/c.md": "C.",
		"repo/ROLE-审查.md": "Project.", "home/.snow/ROLE-审查.md": "Home.", "home/.snow/ROLE-b.md": "Home.\n",
		"repo/ROLE-Explore Agent.md": "Project.", "home/.snow/ROLE-explore.md": "Home.",
		"repo/ROLE-ghost.md": "Nobody.", "repo/ROLE-c.md": "-> ../secret", "secret": "Secret.",
	})
	equal(t, agentIDs(l.Agents(nil)), []string{"a", "b", "c", "explore", "general-purpose"})
	for name, want := range map[string]string{
		"a": "Body.\n\nProject.", "b": "B.\n\nHome.", "c": "C.", "explore": "You explore.\n\nProject.", "builtin:explore": "You explore.\n\nHome.",
	} {
		equal(t, mustAgent(t, l, name, nil).Prompt, want)
	}
	wantProblems(t, mustAgent(t, l, "c", nil).Problems, "ROLE-c.md:1:1: warning: skipped")
}

func FuzzAgentJSON(f *testing.F) {
	f.Add(`{"agent": {"name": "a", "identity": ["b"], "tools": "Read, 'x'", "loop": {"max_iterations": 3, "hooks": [1]},
		"system_prompt_sections": [{"title": "t", "body": {"c": ["d"]}}], "approval_mode": null}}`)
	f.Add(`{"agents": [{"id": "a", "role": "名", "tools": ["Bash(x)", 1]}, {}, []]}`)
	f.Add(`{"a": 1,}`)
	f.Add(`{"ends in 名`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.json", "sub-agents.json"} {
			for _, a := range readAgents(searchResult{Location: inMemory(name, content)}) {
				checkPlaces(t, a.Problems)
				if a.ID == "" && !a.Problems.Failed() {
					t.Errorf("%s gives a sound agent without an id", name)
				}
			}
		}
	})
}
