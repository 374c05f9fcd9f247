package planview

import (
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
)

// bytesPerToken is a rough mean for code and English.
const bytesPerToken = 4

func estimateTokens(p *engine.Prompt) int {
	size := len(p.System) + len(p.Text)
	for _, e := range p.History {
		size += len(e.Text) + len(shape.Text(e.Result))
	}
	if p.Output != nil {
		size += len(p.Output.Schema())
	}
	return (size + bytesPerToken - 1) / bytesPerToken
}

// countCalls counts one call for each prompt that a run is sure to send, unless it ends early.
func (g *Graph) countCalls() {
	repeats := false
	for _, n := range g.all {
		switch {
		case n.State != statePending:
		case n.Folded, n.Kind == ir.Prompt && n.runs == unknown:
			g.Calls += n.Prompts
			g.Uncounted = append(g.Uncounted, n.Path)
		case n.Kind == ir.Prompt:
			g.Calls += n.runs
		}
		repeats = repeats || n.State == statePending && (n.Until != "" || n.step.Retry != nil)
	}
	g.Calls = max(g.Calls, g.Prompts)
	if g.Calls == 0 && g.Uncounted == nil {
		return
	}
	g.LeftOut = []string{"answers", "tool definitions", "files that agents read", "the further calls of an agent that uses tools"}
	if repeats {
		g.LeftOut = append(g.LeftOut, "later rounds and retries")
	}
}

// estimates describes what a run would send. A run that asks no model has none.
func (g *Graph) estimates() []fact {
	if g.LeftOut == nil {
		return nil
	}
	var uncounted []string
	for _, path := range g.Uncounted {
		uncounted = append(uncounted, ir.LastStep(path))
	}
	calls := "at least " + term.Count(g.Calls, "model call")
	switch {
	case g.Calls == 0:
		calls = "not known, as the run decides those for " + joinWords(uncounted)
	case uncounted != nil:
		calls += ", plus any for " + joinWords(uncounted)
	}
	tokens := "not known, as no prompt can be written before the run"
	if g.Prompts > 0 {
		tokens = "about " + term.Count(g.Tokens, "token") + ", in the " + term.Count(g.Prompts, "prompt") + " known so far"
	}
	return []fact{{key: "Calls", source: calls}, {key: "Tokens", source: tokens}, {key: "Left out", source: strings.Join(g.LeftOut, ", ")}}
}
