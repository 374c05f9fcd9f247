package tool

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"skillrun/internal/text/suggest"
)

// suggestPath suggests what a path that does not exist may have meant.
func (v view) suggestPath(ctx context.Context, asked, shown string) string {
	for _, folder := range v.folders { // a skill's text names its own files by relative paths
		if found, err := v.find(ctx, filepath.Join(folder.Path, asked)); err == nil {
			return fmt.Sprintf("did you mean %s?", printable(found.shown))
		}
	}
	start := "."
	if m, _, err := v.locate(filepath.FromSlash(shown)); err == nil {
		start = m.shown
	}
	var known []string
	if top, err := v.find(ctx, start); err == nil {
		listed, _ := v.list(ctx, top, anyName) // an error only costs the suggestion
		known = withFolders(start, listed.files)
	}
	if near := nearest(shown, known); near != "" {
		return fmt.Sprintf("did you mean %s?", printable(near))
	}
	if v.at != "" {
		return "paths start at the repository's root, and Glob finds files by name"
	}
	return "use Glob to find files by name"
}

// withFolders returns the paths of files and of the folders between them and top.
func withFolders(top string, files []file) (paths []string) {
	seen := map[string]bool{top: true}
	for _, f := range files {
		for name := f.shown; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			paths = append(paths, name)
		}
	}
	return paths
}

// nearest prefers the same name in another folder, then a similar name in the same folder, then a similar path.
func nearest(name string, known []string) string {
	dir, base := path.Split(name)
	var sameName, siblings []string
	for _, k := range known {
		switch d, b := path.Split(k); {
		case strings.HasSuffix(k, "/"+name):
			return k
		case strings.EqualFold(b, base):
			sameName = append(sameName, k)
		case d == dir:
			siblings = append(siblings, b)
		}
	}
	if near := suggest.Nearest(name, sameName); near != "" {
		return near
	}
	if near := suggest.Nearest(base, siblings); near != "" {
		return dir + near
	}
	if len(sameName) > 0 {
		return sameName[0]
	}
	return suggest.Nearest(name, known)
}
