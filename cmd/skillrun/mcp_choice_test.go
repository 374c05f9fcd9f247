package main

import "testing"

func TestMCPLetsAnInputNameOnlyAServedSkill(t *testing.T) {
	files := "-- .claude/skills/outer/SKILL.md --\n---\ninputs:\n  helper: usual\n---\n## Call\n~~~yaml step\nskill: {{ inputs.helper }}\n~~~\n"
	for _, name := range []string{"usual", "served", "hidden"} {
		files += "-- .claude/skills/" + name + "/SKILL.md --\n## Say\n~~~yaml step\nvalue: \"I am " + name + "\"\n~~~\n"
	}
	a := newBooth(t, files).connect("", nil, "outer", "served")
	a.holds(a.call("outer", `{}`).text, "I am usual")
	a.holds(a.call("outer", `{"helper": "served"}`).text, "I am served")
	a.holds(a.call("outer", `{"helper": "hidden"}`).text, "not served here")
}
