package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"skillrun/internal/sys/paths"
)

// CheckPut says why [Put] would fail, and changes nothing.
func CheckPut(path string) error {
	_, err := modeFor(path)
	return err
}

// Put gives a file its whole content in one step, whatever it held. A device or a pipe is simply written to.
func Put(path string, content []byte) error {
	mode, err := modeFor(path)
	if err != nil {
		return err
	} else if !mode.IsRegular() {
		return os.WriteFile(path, content, 0o666)
	}
	return atomicwriter.WriteFile(paths.Real(path), content, mode)
}

// modeFor returns the mode that a file has, or would get. It tries whether its folder takes a new file.
func modeFor(path string) (fs.FileMode, error) {
	info, missing := os.Stat(path)
	switch {
	case missing != nil && !errors.Is(missing, fs.ErrNotExist):
		return 0, missing
	case missing != nil:
		if target, err := os.Readlink(path); err == nil {
			return 0, fmt.Errorf("%s is a link to %s, which does not exist; name that file", path, target)
		}
	case info.IsDir():
		return 0, fmt.Errorf("%s is a folder; name a file", path)
	case !info.Mode().IsRegular():
		return info.Mode(), nil
	}
	folder := filepath.Dir(paths.Real(path))
	probe, err := os.OpenFile(filepath.Join(folder, ".tmp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, fmt.Errorf("cannot make a file in %s: %w", folder, errors.Unwrap(err))
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	if missing == nil {
		return File{path: path}.Writable()
	}
	if info, err = probe.Stat(); err != nil {
		return 0, err
	}
	return info.Mode(), nil
}
