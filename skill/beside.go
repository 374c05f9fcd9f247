package skill

import "io/fs"

// Locate returns the location of a path that is absolute or relative to the workspace.
func (l *Library) Locate(path string) Location { return l.at(path) }

// MovedTo returns a library with the same definitions, whose skills work in another folder.
func (l *Library) MovedTo(workspace string) *Library {
	places := l.places
	places.Workspace = workspace
	return &Library{places: places, roots: l.roots, plugins: l.plugins, snow: l.snow, overlays: l.overlays}
}

// Entries lists a folder, sorted by name.
func (l Location) Entries() ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(l.files, l.name)
	return entries, withoutPath(err)
}
