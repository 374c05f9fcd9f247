package agentfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"skillrun/skill"
)

// Save replaces the file in one step. It keeps the file's mode, and a link to it stays a link.
func (f *File) Save() error {
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode()&0o222 == 0 {
		return fmt.Errorf("%s is marked read-only; make it writable first", path)
	}
	if now, err := os.ReadFile(path); err != nil || string(now) != f.saved {
		return errChanged
	}
	return atomicwriter.WriteFile(path, []byte(f.content), info.Mode())
}

// Remove deletes an agent's file, or its entry in Snow CLI's list. Of a link it deletes only the link.
func Remove(a *skill.Agent) error {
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
	text, encode := decode(f.content)
	f.content = encode(withoutSnowEntry(text, f.index))
	if len(f.agents()) != count-1 {
		return errors.New("the other agents would not read back, so nothing was written; remove this one in an editor")
	}
	return f.Save()
}
