package live

import (
	"slices"
	"testing"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
)

func TestAStepThatFellShortHasNoTick(t *testing.T) {
	tree, end := treeOf("Look"), finished("look", engine.OK)
	end.Message = "the agent ran out of turns"
	tree.play(started("look", "", ir.Prompt), end)
	if rows := tree.summary(term.Style{Width: 60}); !slices.Equal(rows, []string{"! Look  fell short"}) {
		t.Errorf("it is drawn as %q", rows)
	}
}
