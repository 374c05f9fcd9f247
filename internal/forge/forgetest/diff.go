package forgetest

import (
	"regexp"
	"strconv"
	"strings"
)

// maxPatch stands for the size above which a forge shows a file without its patch.
const maxPatch = 100 << 10

type file struct {
	oldPath, path, patch string
	lines                map[int]line // by their number on the new side
}

type line struct{ hunk, old int } // hunks count from 1, and old is 0 for an added line

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`)

// diff returns a version's files with three lines of context.
func (f *Forge) diff(v version) (files []file) {
	names := strings.Split(f.git("diff", "-M", "-z", "--name-status", v.base, v.head), "\x00")
	patches := strings.Split("\n"+f.git("diff", "-M", "-U3", v.base, v.head), "\ndiff --git ")[1:]
	for _, patch := range patches {
		changed := file{oldPath: names[1], path: names[1], lines: map[int]line{}}
		if names[0][0] == 'R' {
			changed.path, names = names[2], names[1:]
		}
		names = names[2:]
		if start := strings.Index(patch, "\n@@"); start >= 0 && len(patch) <= maxPatch {
			changed.patch = strings.TrimSuffix(patch[start+1:], "\n")
		}
		var hunk, oldNumber, newNumber int
		for text := range strings.Lines(changed.patch) {
			switch text[0] {
			case '@':
				m := hunkHeader.FindStringSubmatch(text)
				oldNumber, _ = strconv.Atoi(m[1])
				newNumber, _ = strconv.Atoi(m[2])
				hunk++
			case ' ':
				changed.lines[newNumber] = line{hunk, oldNumber}
				oldNumber, newNumber = oldNumber+1, newNumber+1
			case '+':
				changed.lines[newNumber] = line{hunk, 0}
				newNumber++
			case '-':
				oldNumber++
			}
		}
		files = append(files, changed)
	}
	return files
}

func fileAt(files []file, path string) file {
	for _, f := range files {
		if f.path == path {
			return f
		}
	}
	return file{}
}
