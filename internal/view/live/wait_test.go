package live

import (
	"testing"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
)

func TestAStepShowsWhatItWaitsFor(t *testing.T) {
	tree := treeOf("Look")
	tree.play(started("look", "", ir.Prompt), engine.Event{Kind: engine.Prompted, Path: "look"})
	for _, step := range [][2]string{{"waiting out a rate limit", "waiting out a rate limit"}, {"", "thinking"}} {
		tree.play(engine.Event{Kind: engine.Waiting, Path: "look", Title: step[0]})
		if got := (&canvas{}).activity(tree.byPath["look"]); got != step[1] {
			t.Errorf("it shows %q, want %q", got, step[1])
		}
	}
}
