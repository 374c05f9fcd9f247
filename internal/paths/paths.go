// Package paths says whether a path lies in a folder. It goes by the names alone, and follows no links.
package paths

import "path/filepath"

// Below returns the slash-separated way from a folder to a path, and whether that is at or under the folder.
func Below(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
