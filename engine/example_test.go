package engine_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"skillrun/engine"
	"skillrun/planner"
	"skillrun/skill"
)

// A program loads a skill, adds an action of its own, compiles the skill and runs it.
// A skill with prompts or commands also needs a Runner, which package agents has.
func Example() {
	const text = `---
description: Count the words of some lines
inputs:
  lines: []
---
## Counts
~~~yaml step
for: line in inputs.lines
uses: text.count
with:
  text: {{ line }}
~~~

## Total
~~~yaml step
value: sum(counts, .words)
~~~
`
	library, err := skill.NewLibrary(skill.Places{Workspace: ".", Skills: fstest.MapFS{"words/SKILL.md": {Data: []byte(text)}}})
	if err != nil {
		log.Fatal(err)
	}
	words, err := library.Skill("builtin:words", nil)
	if err != nil {
		log.Fatal(err)
	}

	type in struct {
		Text string `json:"text"`
	}
	type out struct {
		Words int `json:"words"`
	}
	var vocabulary planner.Vocabulary
	planner.AddAction(&vocabulary, "text.count", func(_ context.Context, with in) (out, error) {
		return out{Words: len(strings.Fields(with.Text))}, nil
	})
	plan, problems := planner.Compile(words, library, &vocabulary)
	if plan == nil {
		log.Fatal(problems)
	}

	result, err := engine.Run(context.Background(), plan, engine.Options{
		Inputs: map[string]any{"lines": []string{"top to bottom", "all at once", "done"}},
		Observe: func(event engine.Event) {
			if event.Kind == engine.FannedOut {
				fmt.Println(event.Title, "has", event.Count, "items")
			}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Value)
	// Output:
	// Counts has 3 items
	// ok 7
}
