package report

import (
	"regexp"

	"skillrun/engine"
	"skillrun/internal/shape"
)

// bytesPerToken is a rough mean for code and English.
const bytesPerToken = 4

var (
	instances  = regexp.MustCompile(`\[\d+\]|#\d+`)
	roundAtEnd = regexp.MustCompile(`#\d+$`)
)

// Observe folds in an event of the dry run.
func (g *Graph) Observe(e engine.Event) {
	n := g.byPath[instances.ReplaceAllString(e.Path, "")]
	if e.Kind == engine.Withheld && e.Task.Prompt != nil {
		tokens := estimate(e.Task.Prompt)
		g.Prompts, g.Tokens = g.Prompts+1, g.Tokens+tokens
		if n != nil {
			n.Prompts, n.Tokens = n.Prompts+1, n.Tokens+tokens
		}
	}
	if n == nil { // the skill itself, or a step in a folded call
		return
	}
	// The gate is asked for the step itself, or under `for` for each item.
	gated := !roundAtEnd.MatchString(e.Path) && (n.For == nil || e.Path[len(e.Path)-1] == ']')
	switch {
	case e.Kind == engine.FannedOut:
		n.For.Known, n.For.Items = true, n.For.Items+e.Count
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
