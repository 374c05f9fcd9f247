// Package imports follows the `@path` imports of instruction files, such as CLAUDE.md, as Claude Code does.
// It opens nothing itself, so its caller decides what may be read, and from where.
package imports

import (
	"path"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const (
	maxHops = 4
	// maxReads bounds the work that a file full of handles can cause.
	maxReads = 1000
)

// A File is an instruction file that was read.
type File struct{ Path, Text string }

// Follow reads the files at some slash-separated paths, and returns each followed by those that it imports, up to four hops away.
// No path is read twice. An import starts at the folder of its file, so read may get a clean path that starts with "../",
// and also one that starts with "/" or "~/". Read reports false for what is no file, such as a person's handle, or may not be read.
func Follow(paths []string, read func(path string) (text string, ok bool)) (files []File) {
	seen := map[string]bool{}
	var visit func(name string, hops int)
	visit = func(name string, hops int) {
		if seen[name] || hops > maxHops || hops > 0 && len(seen) >= maxReads {
			return
		}
		seen[name] = true
		text, ok := read(name)
		if !ok {
			return
		}
		files = append(files, File{name, text})
		for _, target := range find(text) {
			if !path.IsAbs(target) && !strings.HasPrefix(target, "~/") {
				target = path.Join(path.Dir(name), target)
			}
			visit(path.Clean(target), hops+1)
		}
	}
	for _, name := range paths {
		visit(path.Clean(name), 0)
	}
	return files
}

var (
	fence = lazy.Regexp("^[ \t>]*(```+|~~~+)[^`]*$")
	// A code span is matched too, so that an @ inside it is passed over.
	spanOrImport = lazy.Regexp("``.*?``|`[^`]*`|(?:^|[\\s*(])@((?:\\\\ |[^\\s`#*，。；])+)")
)

// find returns the paths that a text imports. Those in code are examples.
func find(text string) (paths []string) {
	open := ""
	for line := range strings.Lines(text) {
		switch m := fence().FindStringSubmatch(line); {
		case m != nil && open == "":
			open = m[1]
		case m != nil && strings.HasPrefix(m[1], open):
			open = ""
		case open == "":
			for _, m := range spanOrImport().FindAllStringSubmatch(line, -1) {
				paths = append(paths, strings.ReplaceAll(strings.TrimRight(m[1], ".,;:!?)"), `\ `, " "))
			}
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool { return name == "" })
}
