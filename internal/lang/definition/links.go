package definition

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

var errLeavesProject = errors.New("it is a link that leads out of the project; copy it in, name its real path, or link it from your home folder instead")

// resolve returns the real path. A project may be a stranger's, and what its definitions
// say goes to a model, so their links may lead neither out of it nor into its .git.
func (l Location) resolve() (string, error) {
	if l.volume == "" {
		return l.name, nil
	}
	target, err := filepath.EvalSymlinks(l.Path())
	if err != nil || l.boundary == "" || !l.inBounds() {
		return target, err
	}
	boundary, err := filepath.EvalSymlinks(l.boundary)
	if err != nil {
		return "", err
	}
	if inside, ok := below(boundary, target); !ok || slices.Contains(strings.Split(strings.ToLower(inside), "/"), ".git") {
		return "", errLeavesProject
	}
	return target, nil
}

// below returns the slash-separated way from a folder to a file, and whether that is at or under the folder.
func below(dir, file string) (string, bool) {
	relative, err := filepath.Rel(dir, file)
	return filepath.ToSlash(relative), dir != "" && err == nil && filepath.IsLocal(relative)
}

// inBounds reports whether the path, as written, is within its project.
func (l Location) inBounds() bool {
	_, ok := below(l.boundary, l.Path())
	return ok || l.boundary == ""
}
