package planner

import (
	"skillrun/internal/expression"
	"skillrun/internal/shape"
)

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
//
// Steps, and the types of their fields, are for the engine and skillrun's views, and may change.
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
	Format Format
	// Searches is set for an inline command whose exit code 1 only says "nothing found" or "they differ".
	Searches bool

	literals []string // around the values
	values   []expression.Formula
	spread   map[int]bool // the values that give a word for each argument
	script   string       // if none does
	broken   error        // of a plain skill's command that did not compile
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

// Walk calls visit for the step and those inside it, top to bottom. It does not enter called skills.
func (s *Step) Walk(visit func(*Step)) {
	visit(s)
	for _, step := range s.Steps {
		step.Walk(visit)
	}
}

// Repeats reports whether the steps inside it are hidden from those below.
func (s *Step) Repeats() bool { return s.For != nil || s.Until != nil }

// Silent reports whether the step never has a result to show, as a stop has none.
func (s *Step) Silent() bool { return s.traits&mayHaveResult == 0 }

// WalkAll calls visit for every step of the plan and of the skills that it calls, each
// once, with the plan that the step is in. The first is the root.
func (p *Plan) WalkAll(visit func(within *Plan, step *Step)) {
	seen := map[*Plan]bool{p: true}
	for queue := []*Plan{p}; len(queue) > 0; queue = queue[1:] {
		queue[0].Root.Walk(func(step *Step) {
			visit(queue[0], step)
			if step.Callee != nil && !seen[step.Callee] {
				seen[step.Callee] = true
				queue = append(queue, step.Callee)
			}
		})
	}
}
