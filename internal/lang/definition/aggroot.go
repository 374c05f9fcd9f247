package definition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/syntax"
)

// parseAggRoot reads one of AggRoot's JSON agents.
func parseAggRoot(file Location) *Agent {
	a := &Agent{ID: stem(file), Name: stem(file), File: file}
	problems := syntax.AddingTo(&a.Problems)
	root := loadJSON(file, problems)
	if a.Problems.Failed() {
		return a
	}
	agent := root.get("agent")
	if !agent.isObject() {
		agent = root
	}
	a.Name = cmp.Or(agent.text("name", problems), a.ID)
	a.Description = agent.text("description", problems)
	a.Prompt = aggRootPrompt(agent, problems)
	if a.Prompt == "" && a.Description == "" && !a.Problems.Failed() {
		problems.Errorf(agent.Text, `this agent has no prompt; write {"agent": {"identity": "what it does"}}`)
	}
	a.Prompt = cmp.Or(a.Prompt, a.Description)
	a.Tools = agent.tools(problems)
	if a.Tools == nil && agent.Value != root.Value {
		a.Tools = root.tools(problems) // one brace too early must not give it every tool
	}
	a.Model = agent.get("model").word()
	a.Conversational = agent.isStrict("agent_type", problems, "task_oriented", "conversational")
	a.AlwaysAsks = agent.isStrict("approval_mode", problems, "auto", "safe_only")

	loop := agent.get("loop")
	if turns := loop.get("max_iterations"); !turns.missing() {
		if n, err := strconv.ParseFloat(turns.word(), 64); err == nil && n >= 1 && n < 1<<31 {
			a.MaxTurns = int(n)
		} else {
			problems.Warnf(turns.Text, "max_iterations is ignored; it takes a whole number from 1 up")
		}
	}
	a.Retries = strings.EqualFold(loop.get("on_error").word(), "retry")
	if hooks := loop.get("hooks"); len(hooks.items()) > 0 {
		problems.Warnf(hooks.Text, "loop.hooks is ignored, as these hooks are part of AggRoot itself")
	}
	return a
}

// isStrict reports whether a setting is the stricter of its two values. One that is neither counts as that.
func (v jsonValue) isStrict(key string, problems *syntax.Problems, usual, strict string) bool {
	value := v.get(key)
	if value.missing() || syntax.SameKey(value.word(), usual) {
		return false
	}
	if !syntax.SameKey(value.word(), strict) {
		problems.Warnf(value.Text, "%s is neither %s nor %s, and is taken as %[3]s", key, usual, strict)
	}
	return true
}

func aggRootPrompt(agent jsonValue, problems *syntax.Problems) string {
	parts := []string{agent.text("identity", problems)}
	for _, list := range [][2]string{
		{"personality", "Personality"},
		{"speaking_style", "Speaking style"},
		{"behavior_guidelines", "Guidelines"},
		{"prohibited_actions", "Prohibited actions"},
	} {
		if lines := agent.lines(list[0], problems); len(lines) > 0 {
			parts = append(parts, "## "+list[1]+"\n\n- "+strings.Join(lines, "\n- "))
		}
	}
	for _, section := range agent.get("system_prompt_sections").items() {
		parts = append(parts, promptSection(section, maxSectionDepth, problems)...)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

const maxSectionDepth = 6

// promptSection returns the paragraphs of an extra section. Its keys are not documented,
// so all text counts, after its title, except what is plainly bookkeeping.
func promptSection(section jsonValue, depth int, problems *syntax.Problems) []string {
	switch {
	case section.isString():
		return []string{section.word()}
	case section.get("enabled").word() == "false":
		return nil
	case depth == 0 && (section.isObject() || section.isList()):
		problems.Errorf(section.Text, "this section is nested too deeply; write it as text")
		return nil
	}
	var title string
	var paragraphs []string
	for _, m := range section.members() {
		switch syntax.FoldKey(m.key) {
		case "id", "key", "type", "priority", "order", "position", "enabled":
		case "title", "heading", "header":
			title = m.word()
		case "name", "label":
			title = cmp.Or(title, m.word())
		default:
			paragraphs = append(paragraphs, promptSection(m, depth-1, problems)...)
		}
	}
	if title != "" {
		return slices.Insert(paragraphs, 0, "## "+strings.TrimLeft(title, "# "))
	}
	return paragraphs
}
