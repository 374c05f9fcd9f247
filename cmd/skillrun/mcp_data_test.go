package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestMCPAsksForRequiredInputsAndReadsNoFile(t *testing.T) {
	a := newBooth(t, `
-- .claude/skills/list/SKILL.md --
---
description: Gives its list back
inputs:
  names: {shape: [string], required: true, help: who is coming}
---
## Same
~~~yaml step
value: inputs.names
~~~
-- private.json --
["hidden"]
`).connect("", nil)
	schema, _ := json.Marshal(a.tools()["list"].InputSchema)
	a.holds(string(schema), `"required":["names"]`, "who is coming")
	a.holds(a.call("list", `{}`).text, "the input names is required")
	for _, name := range []string{"@private.json", "@-"} {
		answer := a.call("list", `{"names": "`+name+`"}`)
		a.holds(answer.text, `"`+name+`"`)
		a.same(strings.Contains(answer.text, "hidden"), false)
	}
}
