package agentedit

import (
	"errors"
	"os"

	"skillrun/internal/lang/definition"
)

// Remove deletes an agent's file, or its entry in Snow CLI's list. Of a link it deletes only the link.
func Remove(a *definition.Agent) error {
	if path := a.File.Path(); !isSnowList(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return a.Problems // it stands for a folder that cannot be searched
		}
		return os.Remove(path)
	}
	f, err := Open(a)
	if err != nil {
		return err
	}
	count := len(f.agents())
	f.content = withoutSnowEntry(f.content, f.index)
	if len(f.agents()) != count-1 {
		return errors.New("the other agents would not read back, so nothing was written; remove this one in an editor")
	}
	return f.Save()
}
