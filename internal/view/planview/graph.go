// Package planview lays a plan out as steps that wait for each other, and shows it as text, Mermaid or JSON.
//
// New knows only the plan and its inputs. Observe adds what a dry run did, and Close what follows from
// that: which gates hold, what overlaps, and what a run would send. The JSON is that of `plan --json`,
// and a stored run keeps it too.
package planview

import (
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
)

// A Graph is a plan with what a dry run found out about it.
type Graph struct {
	Skill string  `json:"skill"`
	Steps []*Node `json:"steps"`
	// Prompts and Tokens count the first requests that are already known.
	Prompts int `json:"prompts"`
	Tokens  int `json:"estimated_tokens"`
	// Calls is the least that a whole run makes. It leaves out the prompts at the paths
	// in Uncounted, as only the run decides how often they are sent.
	Calls     int      `json:"estimated_calls"`
	Uncounted []string `json:"uncounted,omitempty"`
	LeftOut   []string `json:"estimate_leaves_out,omitempty"`

	all    []*Node // in reading order
	byPath map[string]*Node
}

// Node returns the step at a path that has no items and no rounds, or nil.
func (g *Graph) Node(path string) *Node {
	if g.byPath == nil {
		g.byPath = map[string]*Node{}
		g.index(g.Steps)
	}
	return g.byPath[path]
}

func (g *Graph) index(nodes []*Node) {
	for _, n := range nodes {
		g.byPath[n.Path] = n
		g.index(n.Steps)
	}
}

// A Node is one step, over all of its items.
type Node struct {
	Path      string   `json:"path"`
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Kind      ir.Kind  `json:"kind"`
	Does      string   `json:"does,omitempty"` // its agent, command, action or skill
	Fork      bool     `json:"fork,omitempty"`
	After     []string `json:"after"`              // the ids that it waits for
	Overlaps  []string `json:"overlaps,omitempty"` // the ids in its group that can be at work while it is
	Writer    string   `json:"writer,omitempty"`
	Isolation string   `json:"isolation,omitempty"` // worktree, if the step may ask for one
	Merge     string   `json:"merge,omitempty"`     // none, if its patches are only kept
	For       *FanOut  `json:"for,omitempty"`
	When      *Gate    `json:"when,omitempty"`
	// Conditionals are each `a ? b : c` of its `for` and its `value`.
	Conditionals []*Gate `json:"conditionals,omitempty"`
	Until        string  `json:"until,omitempty"`
	UntilGate    *Gate   `json:"until_gate,omitempty"`
	Max          int     `json:"max,omitempty"` // rounds, if the inputs settle that

	State     State   `json:"state,omitempty"`
	Evaluated int     `json:"evaluated"` // how often the dry run did it
	Prompts   int     `json:"prompts"`
	Tokens    int     `json:"estimated_tokens"`
	Error     string  `json:"error,omitempty"`
	Steps     []*Node `json:"steps,omitempty"`
	// Folded is set for a call whose steps are left out, as the graph is too large.
	Folded bool `json:"folded,omitempty"`

	step    *ir.Step
	number  int // in reading order, from 1
	group   *Node
	nearest []*Node // After, without what is waited for through another step
	scope   scope
	refs    map[string]*Node // the steps that its expressions name
	value   any              // its result, if it has only one and that is known
	runs    int              // how often a run does it, or unknown
}

// A State is how far a dry run got with a step.
type State string

// The states. A step whose items differ has the state that comes last here.
const (
	stateSkipped   State = "skipped"
	stateEvaluated State = "evaluated"
	statePending   State = "pending" // it is left to the run
	stateFailed    State = "failed"
)

// A FanOut is a step's `for`.
type FanOut struct {
	Source string `json:"source"`
	Known  bool   `json:"known"`
	Items  int    `json:"items"`
	// AtOnce limits the items that are under way, if anything but the run's own limit does.
	AtOnce   int      `json:"at_once,omitempty"`
	Sample   []string `json:"sample,omitempty"` // its first items, briefly
	WaitsFor []Wait   `json:"waits_for,omitempty"`

	sampled string // the path of the loop that Sample is from
}

// A Gate is a condition, with how often it was true and false. If it was neither, only the run can tell.
type Gate struct {
	Condition string `json:"condition"`
	True      int    `json:"true"`
	False     int    `json:"false"`
	// WhyTrue and WhyFalse show the values of the first time that it was so.
	WhyTrue  string `json:"why_true,omitempty"`
	WhyFalse string `json:"why_false,omitempty"`
	// ByInputs is set when the inputs alone settle it.
	ByInputs *bool  `json:"by_inputs,omitempty"`
	WaitsFor []Wait `json:"waits_for,omitempty"`

	expr                  *expression.Expr // the expression that it is, or is a part of
	firstTrue, firstFalse string           // the paths that WhyTrue and WhyFalse are from
}

// A Wait is a step that a dry run cannot do.
type Wait struct {
	Path string `json:"path"`
	// On is model, person, writer, action or failure.
	On string `json:"on"`
}
