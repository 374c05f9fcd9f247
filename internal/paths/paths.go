// Package paths says where a path lies. Only [Real] looks at the disk; the rest go by the names alone.
package paths

import "path/filepath"

// Below returns the slash-separated way from a folder to a path, and whether that is at or under the folder.
// The folder "" holds nothing.
func Below(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), dir != "" && err == nil && filepath.IsLocal(relative)
}

// Real returns the absolute form of a path, without the links in the part of it that exists.
func Real(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}
