package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/review/hunk"
)

func TestHalvingEndsAndLosesNoLine(t *testing.T) {
	added := func(path string, lines int) File {
		return File{Path: path, Diff: fmt.Sprintf("@@ -0,0 +1,%d @@\n", lines) + strings.Repeat("+some text of a line\n", lines)}
	}
	linesOf := func(files []File) (lines []string) {
		for _, f := range files {
			for l := range hunk.Lines(f.Diff) {
				if l.OnNewSide() {
					lines = append(lines, fmt.Sprint(f.Path, l.New))
				}
			}
		}
		return lines
	}
	var smallest func([]File) []File
	smallest = func(group []File) (files []File) {
		pieces := HalveGroup(group)
		if len(pieces) == 1 {
			if len(group) != 1 || diffWeight(group[0].Diff) >= minHalved {
				t.Errorf("%d files from %s on were not divided", len(group), group[0].Path)
			}
			return group
		}
		for _, piece := range pieces {
			files = append(files, smallest(piece)...)
		}
		return files
	}
	group := []File{added("a", 1), added("b", 3000), added("c", 200), added("d", 2)}
	if !slices.Equal(linesOf(smallest(group)), linesOf(group)) {
		t.Error("the pieces do not hold the lines of the group")
	}
}
