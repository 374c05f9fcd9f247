package agentedit

import (
	"errors"
	"fmt"
	"path/filepath"
	"unicode/utf8"

	"skillrun/internal/lang/definition"
	"skillrun/internal/sys/textfile"
	"skillrun/internal/text/lazy"
)

var (
	wellFormedID = lazy.Regexp(`^[\pL\pN][\pL\pM\pN_-]*$`)
	reservedID   = lazy.Regexp(`^((?i)readme|skill|sub-agents)$|^ROLE-`) // files of these names are no agents
)

// CheckID refuses an id that cannot be the name of a new agent's file.
func CheckID(id string) error {
	switch {
	case !wellFormedID().MatchString(id) || utf8.RuneCountInString(id) > 64:
		return fmt.Errorf("%q cannot name an agent; use up to 64 letters, digits, - and _, as in test-writer", id)
	case reservedID().MatchString(id) || !filepath.IsLocal(id):
		return fmt.Errorf("a file called %s has another meaning; choose another name", id)
	}
	return nil
}

// New starts an agent in a workspace or a home folder, as a copy of another if from is not nil.
// It is Markdown, except that a copy of AggRoot's JSON stays that, as only that can say all it does.
func New(dir, id string, from *definition.Agent) (*File, error) {
	if err := CheckID(id); err != nil {
		return nil, err
	}
	f := &File{path: filepath.Join(dir, ".skillrun", "agents", id+".md"), format: markdown{}, content: "---\n---\n"}
	values := Values{}
	if from != nil {
		original, err := from.File.Read()
		if err != nil {
			return nil, err
		}
		switch path := from.File.Path(); {
		case isSnowList(path):
			entry, err := Open(from)
			if err != nil {
				return nil, err
			}
			values = entry.Values()
		case isJSON(path):
			f.path, f.format, f.content = filepath.Join(dir, ".aggroot", "agents", id+".json"), aggRoot, original
		default:
			f.content = parseMarkdown(original).withoutKeys("id", "aliases")
		}
		if from.File.Origin == definition.Builtin { // settings may have changed these
			values[Tools], values[Profile] = toolsOf(from), from.Profile
		}
	}
	f.content = f.format.set(f.content, f.Agent(), Name, id)
	delete(values, Name)
	if len(values) == 0 { // Change would refuse an agent that has no prompt yet
		return f, nil
	}
	_, err := f.Change(values)
	return f, err
}

// Create writes a new file under dir, and never over another. With confined set it follows no link out of dir.
func (f *File) Create(dir string, confined bool) error {
	if !confined {
		dir = filepath.Dir(f.path)
	}
	err := textfile.Create(dir, f.path, f.content)
	if errors.Is(err, textfile.ErrExists) {
		return fmt.Errorf("%s exists already; choose another name", f.path)
	}
	return err
}
