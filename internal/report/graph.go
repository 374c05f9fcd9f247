package report

import (
	"slices"
	"strings"

	"skillrun/internal/expression"
	"skillrun/planner"
)

// mostNodes is the size past which called skills are not laid out: skills that call each other multiply their steps.
const mostNodes = 5000

// A Graph is a plan with what a dry run found out about it.
type Graph struct {
	Skill string  `json:"skill"`
	Steps []*Node `json:"steps"`
	// Prompts and Tokens count the first requests that are already known.
	Prompts int `json:"prompts"`
	Tokens  int `json:"estimated_tokens"`

	byPath map[string]*Node
}

// A Node is one step, over all of its items.
type Node struct {
	Path   string       `json:"path"`
	ID     string       `json:"id"`
	Title  string       `json:"title"`
	Kind   planner.Kind `json:"kind"`
	Does   string       `json:"does,omitempty"` // its agent, command, action or skill
	Fork   bool         `json:"fork,omitempty"`
	After  []string     `json:"after"` // the ids that it waits for
	Writer string       `json:"writer,omitempty"`
	For    *FanOut      `json:"for,omitempty"`
	When   *Gate        `json:"when,omitempty"`
	Until  string       `json:"until,omitempty"`
	Max    int          `json:"max,omitempty"` // rounds, if the inputs settle that

	Evaluated int     `json:"evaluated"` // how often the dry run did it
	Prompts   int     `json:"prompts"`
	Tokens    int     `json:"estimated_tokens"`
	Error     string  `json:"error,omitempty"`
	Steps     []*Node `json:"steps,omitempty"`
	// Folded is set for a call whose steps are left out, as the graph is too large.
	Folded bool `json:"folded,omitempty"`

	number  int // in reading order, from 1
	group   *Node
	nearest []*Node // After, without what is waited for through another step
}

// A FanOut is a step's `for`.
type FanOut struct {
	Source string `json:"source"`
	Known  bool   `json:"known"`
	Items  int    `json:"items"`
}

// A Gate is a step's `when`, with how often it fell each way. With neither, the run decides.
type Gate struct {
	Condition string `json:"condition"`
	True      int    `json:"true"`
	False     int    `json:"false"`
	// ByInputs is set when the inputs alone settle it.
	ByInputs *bool `json:"by_inputs,omitempty"`
}

// NewGraph lays out a plan under its inputs.
func NewGraph(plan *planner.Plan, inputs map[string]any) *Graph {
	g := &Graph{Skill: plan.Skill.Name, byPath: map[string]*Node{}}
	g.Steps = g.nodes(&Node{}, plan.Root.Steps, scope{inputs: inputs, named: map[string]*Node{}})
	return g
}

// A scope is what a step sees of its skill.
type scope struct {
	inputs map[string]any
	named  map[string]*Node // an id leads to the nearest step above that has it
	above  []*Node
}

// input is an expression.Env that knows only the inputs.
func (s scope) input(ref expression.Ref) (any, bool) {
	value, ok := s.inputs[ref.Name]
	return value, ok && ref.Kind == expression.Input
}

func (g *Graph) nodes(group *Node, steps []*planner.Step, in scope) []*Node {
	nodes := []*Node{}
	barrier := -1 // the last step that all below it wait for
	for i, step := range steps {
		n := newNode(step, in)
		n.Path, n.group, n.number = strings.TrimPrefix(group.Path+"."+step.ID, "."), group, len(g.byPath)+1
		g.byPath[n.Path] = n

		waits := nodes[max(barrier, 0) : barrier+1]
		if n.Writer != "" || step.Interrupts(in.inputs) {
			waits, barrier = nodes[max(barrier, 0):], i
		}
		if step.Kind == planner.Prompt && !step.Agent.Fork {
			waits = in.above
		}
		waits = slices.Clone(waits)
		for _, id := range step.After {
			if other := in.named[id]; other != nil {
				waits = append(waits, other)
			}
		}
		n.waitFor(waits)

		switch {
		case step.Callee == nil:
			n.Steps = g.nodes(n, step.Steps, in)
		case len(g.byPath) >= mostNodes:
			n.Folded = true
		default:
			n.Steps = g.nodes(n, step.Callee.Root.Steps, scope{inputs: step.CalleeInputs(in.inputs), named: map[string]*Node{}})
		}
		nodes, in.named[n.ID], in.above = append(nodes, n), n, append(in.above, n)
	}
	return nodes
}

func newNode(step *planner.Step, in scope) *Node {
	n := &Node{ID: step.ID, Title: step.Title, Kind: step.Kind, Does: does(step), Writer: step.Writes(in.inputs)}
	n.Fork = step.Kind == planner.Prompt && step.Agent.Fork
	if step.For != nil {
		n.For = &FanOut{Source: step.For.Item + " in " + step.For.List.Source}
	}
	if step.When != nil {
		n.When = &Gate{Condition: step.When.Source}
		if v, decided := step.When.Decide(in.input); decided {
			n.When.ByInputs = &v.Holds
		}
	}
	if step.Until != nil {
		n.Until = step.Until.Condition.Source
		if most, err := step.Until.Max.Eval(in.input); err == nil {
			n.Max, _ = most.(int)
		}
	}
	return n
}

// waitFor records all that a step waits for, and the part of it that does not follow from the rest.
func (n *Node) waitFor(waits []*Node) {
	slices.SortFunc(waits, func(a, b *Node) int { return a.number - b.number })
	waits = slices.Compact(waits)
	n.After = make([]string, len(waits))

	implied := map[*Node]bool{}
	var imply func(by *Node)
	imply = func(by *Node) {
		for ; by != nil; by = by.group {
			for _, other := range by.nearest {
				if !implied[other] {
					implied[other] = true
					imply(other)
				}
			}
		}
	}
	imply(n.group)
	for i, other := range slices.Backward(waits) {
		if n.After[i] = other.ID; !implied[other] {
			n.nearest = append(n.nearest, other)
			imply(other)
		}
	}
	slices.Reverse(n.nearest)
}

func does(step *planner.Step) string {
	switch step.Kind {
	case planner.Run:
		return step.Command.Source
	case planner.Uses:
		return step.Action.Name()
	case planner.Skill:
		return step.Callee.Skill.Name
	case planner.Prompt:
		var agents []string
		for _, role := range step.Agent.Roles {
			agents = append(agents, strings.TrimPrefix(role.Agent, "builtin:"))
		}
		slices.Sort(agents)
		return strings.Join(slices.Compact(agents), " or ")
	}
	return ""
}
