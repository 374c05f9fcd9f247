package planner_test

import (
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"skillrun/planner"
	"skillrun/skill"
)

// A program's own shapes and functions are checked as the built-in ones are.
func ExampleVocabulary() {
	const text = `## Ticket
~~~yaml step
output: ticket
~~~
Sum up this complaint: $ARGUMENTS

## Alarm
~~~yaml step
when: ticket.urgency == "hihg"
value: shout(ticket.titel)
~~~
`
	library, err := skill.NewLibrary(skill.Places{Workspace: ".", Skills: fstest.MapFS{"triage/SKILL.md": {Data: []byte(text)}}})
	if err != nil {
		log.Fatal(err)
	}
	triage, err := library.Skill("builtin:triage", nil)
	if err != nil {
		log.Fatal(err)
	}

	type ticket struct {
		Title   string `json:"title" doc:"One line"`
		Urgency string `json:"urgency" choices:"low|high"`
	}
	var vocabulary planner.Vocabulary
	planner.AddShape[ticket](&vocabulary, "ticket")
	vocabulary.AddFunction("shout", strings.ToUpper)

	_, problems := planner.Compile(triage, library, &vocabulary)
	for _, problem := range problems {
		fmt.Printf("line %d: %s\n", problem.Line, problem.Message)
	}
	// Output:
	// line 9: "hihg" is not one of low | high; did you mean "high"?
	// line 10: there is no field "titel"; did you mean "title"?
}
