package planview

import (
	"cmp"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
)

var (
	states     = map[engine.Status]State{engine.OK: stateEvaluated, engine.Skipped: stateSkipped, engine.Blocked: statePending, engine.Failed: stateFailed}
	stateRanks = []State{stateSkipped, stateEvaluated, statePending, stateFailed}
)

// Observe folds in an event of the dry run.
func (g *Graph) Observe(e engine.Event) {
	n := g.Node(ir.PlanPath(e.Path))
	if e.Kind == engine.Withheld && e.Task.Prompt != nil {
		tokens := estimateTokens(e.Task.Prompt)
		g.Prompts++
		g.Tokens += tokens
		if n != nil {
			n.Prompts++
			n.Tokens += tokens
		}
	}
	if n == nil { // the skill itself, or a step in a folded call
		return
	}
	switch e.Kind {
	case engine.FannedOut:
		items, _ := e.Value.([]any)
		n.For.add(e.Path, items)
	case engine.Gated:
		gate := n.conditional(e.Condition)
		switch e.Title {
		case "when":
			gate = n.When
		case "until":
			gate = n.UntilGate
		}
		gate.record(e.Path, e.Holds, e.Message, 1)
	case engine.StepFinished:
		n.finished(e)
	}
}

func (n *Node) finished(e engine.Event) {
	isWholeLoop := n.For != nil && !ir.IsItem(e.Path)
	if e.Status == engine.OK && !ir.IsRound(e.Path) && !isWholeLoop {
		n.Evaluated++
	}
	if e.Status == engine.Failed && e.Cause == e.Path {
		n.Error = e.Message
	}
	if state := states[e.Status]; ir.LastStep(e.Path) == n.ID && slices.Index(stateRanks, state) > slices.Index(stateRanks, n.State) {
		n.State = state
	}
	if e.Path == n.Path {
		n.value = e.Value
	}
}

// earlier orders the paths of one step's items, so that an example does not depend on which was quickest.
func earlier(path, than string) bool {
	return than == "" || cmp.Or(len(path)-len(than), strings.Compare(path, than)) < 0
}

// record counts that the gate held or did not, and keeps the reason of the earliest path as an example.
func (g *Gate) record(path string, holds bool, why string, times int) {
	count, example, first := &g.False, &g.WhyFalse, &g.firstFalse
	if holds {
		count, example, first = &g.True, &g.WhyTrue, &g.firstTrue
	}
	*count += times
	if earlier(path, *first) {
		*example, *first = why, path
	}
}

// undecided reports whether it is not known whether the gate holds.
func (g *Gate) undecided() bool { return g.WhyTrue == "" && g.WhyFalse == "" }

func (f *FanOut) add(path string, items []any) {
	const maxSamples = 5
	f.Known = true
	f.Items += len(items)
	if len(items) > 0 && earlier(path, f.sampled) {
		f.Sample, f.sampled = nil, path
		for _, item := range items[:min(len(items), maxSamples)] {
			f.Sample = append(f.Sample, describeItem(item))
		}
	}
}

// describeItem says what an item is, as in "10 files: api/a.go, api/b.go, …".
func describeItem(item any) string {
	const maxWidth = 52
	list, ok := item.([]any)
	if !ok || len(list) == 0 {
		return term.Shorten(itemName(item), maxWidth)
	}
	noun := "item"
	if object, _ := list[0].(map[string]any); object["path"] != nil && object["line"] == nil {
		noun = "file"
	}
	text := term.Count(len(list), noun) + ": " + itemName(list[0])
	for _, next := range list[1:] {
		longer := text + ", " + itemName(next)
		if term.Width(longer+", …") > maxWidth {
			return term.Shorten(text+", …", maxWidth)
		}
		text = longer
	}
	return term.Shorten(text, maxWidth)
}

// itemName is what a run's progress calls the item, or else the start of its value.
func itemName(item any) string {
	const maxBytes = 200
	if name := shape.NameOf(item); strings.TrimSpace(name) != "" {
		return term.Line(term.Cut(name, maxBytes))
	}
	return expression.Brief(item)
}
