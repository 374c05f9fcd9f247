// Package planner compiles a skill into a plan that the engine can run.
//
// Everything that can be known before a run is checked here: keys, ids, agents,
// shapes, the types of expressions, and where values may stand in a command. All
// problems are reported at once. A plan is immutable, and may be run many times
// and concurrently.
package planner

import (
	"skillrun/internal/expression"
	"skillrun/internal/shape"
	"skillrun/skill"
)

// A Plan is a compiled skill.
type Plan struct {
	Skill  *skill.Skill
	Inputs []Input
	// Root is the skill as a group. Its text is the preamble.
	Root *Step

	depth int // of the skills nested in it, itself included
}

// Kind says what a Step does.
type Kind string

// The kinds. Those that a key chooses are named after it.
const (
	Prompt Kind = "prompt"
	Group  Kind = "group"
	Run    Kind = "run"
	Value  Kind = "value"
	Uses   Kind = "uses"
	Skill  Kind = "skill"
	Ask    Kind = "ask"
	Stop   Kind = "stop"
	Fail   Kind = "fail"
)

// A Step is one node of a plan. A formula that is nil was not given.
type Step struct {
	ID    string
	Title string
	Kind  Kind
	// Type is that of the step's result, and Each that of one item's. They differ under For.
	Type, Each *shape.Type
	// After has the ids of the steps that it refers to. Finally has those that only Result needs.
	After, Finally []string

	// The modifiers, from the outermost in.
	For      *Loop
	When     *expression.Expr
	Until    *Repeat
	Retry    expression.Formula // an int
	Timeout  expression.Formula // an int of nanoseconds
	Continue bool

	// What it and the steps inside it work with.
	Arguments *expression.Template
	At        *expression.Template
	Readonly  bool
	Output    *shape.Type

	// Text is a prompt, a group's text, a question or a message.
	Text *expression.Template
	// Inline has the commands in Text, which run first and in order.
	Inline []*Command

	Steps   []*Step            // of a Group
	Result  *expression.Expr   // of a Group or a Value
	Agent   *Assignment        // of a Prompt
	Command *Command           // of a Run
	Action  *Action            // of a Uses
	Callee  *Plan              // of a Skill
	With    expression.Formula // an object, for a Uses or a Skill

	traits traits
}

// A Loop is a step's `for`.
type Loop struct {
	Item        string
	List        *expression.Expr
	Concurrency expression.Formula // an int
	// Chained is set when an item reads the one before it, as previous.
	Chained bool
}

// A Repeat is a step's `until`.
type Repeat struct {
	Condition *expression.Expr
	Max       expression.Formula // an int
	// Evidence has the ids of the inner steps that the condition rests on. If one of them
	// failed, its empty value must not end the loop.
	Evidence []string
}

// An Assignment says who does a prompt step.
type Assignment struct {
	Fork bool
	// Name picks one of the Roles. Without it there is only one, under "".
	Name     *expression.Template
	Roles    map[string]*Role
	Model    *expression.Template
	MaxTurns expression.Formula // an int
	// Attachments are the paths that follow an @ in the text. Those that name a file come with it.
	Attachments []*expression.Template
}

// A Role is an agent as one step uses it.
type Role struct {
	Agent    string // its address; empty when there is none, as for a turn of the conversation
	System   *expression.Template
	Tools    []string // our names, some with a pattern, as in "Bash(git diff *)"
	Model    string
	MaxTurns int
}

// A Command is a shell script and the values that it refers to.
type Command struct {
	Source string // as it was written
	Script string
	Values []expression.Formula
	Format Format
	// Searches is set for an inline command whose exit code 1 only says "nothing found" or "they differ".
	Searches bool
}

// Format says what a command's result is made of.
type Format string

// The formats.
const (
	Stdout Format = "text"
	Lines  Format = "lines"
	Status Format = "status"
	JSON   Format = "json"
)

// NeedsModel reports whether a run with these inputs can reach a prompt.
func (p *Plan) NeedsModel(inputs map[string]any) bool {
	return p.Root.find(prompts, inputs) != nil
}
