package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/shape"
	"skillrun/planner"
)

// bytesPerToken is a rough mean for code and English.
const bytesPerToken = 4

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
	After  []string     `json:"after"`          // the ids that it waits for
	Writer string       `json:"writer,omitempty"`
	For    *FanOut      `json:"for,omitempty"`
	When   *Gate        `json:"when,omitempty"`
	Until  string       `json:"until,omitempty"`

	Evaluated int     `json:"evaluated"` // how often the dry run did it
	Prompts   int     `json:"prompts"`
	Tokens    int     `json:"estimated_tokens"`
	Error     string  `json:"error,omitempty"`
	Steps     []*Node `json:"steps,omitempty"`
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
}

// NewGraph lays out a plan under its inputs.
func NewGraph(plan *planner.Plan, inputs map[string]any) *Graph {
	g := &Graph{Skill: plan.Skill.Name, byPath: map[string]*Node{}}
	g.Steps = g.nodes("", plan.Root.Steps, inputs)
	return g
}

func (g *Graph) nodes(prefix string, steps []*planner.Step, inputs map[string]any) []*Node {
	nodes, barrier := make([]*Node, len(steps)), -1
	for i, step := range steps {
		n := &Node{Path: prefix + step.ID, ID: step.ID, Title: step.Title, Kind: step.Kind, Does: does(step), Writer: step.Writes(inputs)}
		above := steps[max(barrier, 0) : barrier+1]
		if n.Writer != "" || step.Interrupts(inputs) {
			above, barrier = steps[max(barrier, 0):i], i
		} else if step.Kind == planner.Prompt && !step.Agent.Fork {
			above = steps[max(barrier, 0):i]
		}
		n.After = append([]string{}, step.After...)
		for _, other := range above {
			if !slices.Contains(n.After, other.ID) {
				n.After = append(n.After, other.ID)
			}
		}
		if step.For != nil {
			n.For = &FanOut{Source: step.For.Item + " in " + step.For.List.Source}
		}
		if step.When != nil {
			n.When = &Gate{Condition: step.When.Source}
		}
		if step.Until != nil {
			n.Until = step.Until.Condition.Source
		}
		if n.Steps = g.nodes(n.Path+".", step.Steps, inputs); step.Callee != nil {
			n.Steps = g.nodes(n.Path+".", step.Callee.Root.Steps, step.CalleeInputs(inputs))
		}
		nodes[i], g.byPath[n.Path] = n, n
	}
	return nodes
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
		agents := ""
		for _, name := range slices.Sorted(maps.Keys(step.Agent.Roles)) {
			agents += " or " + strings.TrimPrefix(step.Agent.Roles[name].Agent, "builtin:")
		}
		return agents[len(" or "):]
	}
	return ""
}

var (
	instances  = regexp.MustCompile(`\[\d+\]|#\d+`)
	roundAtEnd = regexp.MustCompile(`#\d+$`)
)

// Observe folds in an event of the dry run.
func (g *Graph) Observe(e engine.Event) {
	n := g.byPath[instances.ReplaceAllString(e.Path, "")]
	if n == nil {
		return
	}
	// The gate is asked for the step itself, or under `for` for each item.
	gated := !roundAtEnd.MatchString(e.Path) && (n.For == nil || e.Path[len(e.Path)-1] == ']')
	switch {
	case e.Kind == engine.FannedOut:
		n.For.Known, n.For.Items = true, n.For.Items+e.Count
	case e.Kind == engine.Withheld && e.Task.Prompt != nil:
		tokens := estimate(e.Task.Prompt)
		n.Prompts, n.Tokens, g.Prompts, g.Tokens = n.Prompts+1, n.Tokens+tokens, g.Prompts+1, g.Tokens+tokens
	case e.Kind == engine.StepStarted && gated && n.When != nil:
		n.When.True++
	case e.Kind != engine.StepFinished:
	case e.Status == engine.Skipped && gated && n.When != nil:
		n.When.False++
	case e.Status == engine.OK && gated:
		n.Evaluated++
	case e.Status == engine.Failed && e.Cause == e.Path:
		n.Error = e.Message
	}
}

func estimate(p *engine.Prompt) int {
	size := len(p.System) + len(p.Text)
	for _, e := range p.History {
		size += len(e.Text) + len(shape.Text(e.Result))
	}
	if p.Output != nil {
		size += len(p.Output.Schema())
	}
	return (size + bytesPerToken - 1) / bytesPerToken
}
