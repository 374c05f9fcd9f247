package forgetest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// maxPatch stands for the size above which a forge shows a file without its patch.
const maxPatch = 100 << 10

type file struct {
	oldPath, path, patch string
	lines                map[int]line // by their number on the new side
}

type line struct{ hunk, old int } // hunks count from 1, and old is 0 for an added line

// diff returns a version's files by path, with three lines of context.
func (f *Forge) diff(v version) map[string]file {
	files := map[string]file{}
	changes, _, err := gitdiff.Parse(strings.NewReader(f.git("diff", "-M", "-U3", v.base, v.head)))
	if err != nil {
		f.t.Errorf("the forge cannot read its own diff: %v", err)
	}
	for _, c := range changes {
		shown := file{oldPath: cmp.Or(c.OldName, c.NewName), path: cmp.Or(c.NewName, c.OldName)}
		var patch strings.Builder
		for _, hunk := range c.TextFragments {
			patch.WriteString(hunk.String())
		}
		if patch.Len() <= maxPatch {
			shown.patch, shown.lines = patch.String(), number(c.TextFragments)
		}
		files[shown.path] = shown
	}
	return files
}

func number(hunks []*gitdiff.TextFragment) map[int]line {
	lines := map[int]line{}
	for i, hunk := range hunks {
		oldNumber, newNumber := int(hunk.OldPosition), int(hunk.NewPosition)
		for _, l := range hunk.Lines {
			switch l.Op {
			case gitdiff.OpContext:
				lines[newNumber] = line{i + 1, oldNumber}
				oldNumber, newNumber = oldNumber+1, newNumber+1
			case gitdiff.OpAdd:
				lines[newNumber] = line{i + 1, 0}
				newNumber++
			case gitdiff.OpDelete:
				oldNumber++
			}
		}
	}
	return lines
}

func inOrder(files map[string]file) []file {
	return slices.SortedFunc(maps.Values(files), func(a, b file) int { return cmp.Compare(a.path, b.path) })
}
