package tool

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"skillrun/internal/paths"
	"skillrun/internal/permit"
)

const maxEdited = 32 << 20 // bytes of a file

// A target is a file that may be written. It need not exist, and its name passes through no link.
type target struct {
	*disk
	name, shown string
}

// target decides whether a tool may write where a model's path leads.
func (c *Caller) target(ctx context.Context, tool, asked, change string) (target, error) {
	if c.Readonly || c.Files.at != "" {
		return target{}, errors.New("this task is read-only, so no file can be changed; describe the change instead")
	}
	v, err := c.view(ctx, tool)
	if err != nil {
		return target{}, err
	}
	outside := fmt.Errorf("%s leads outside the workspace; write only there or in the scratch folder", printable(asked))
	inGit := fmt.Errorf("%s is in .git, which only git may change", printable(asked))
	found, err := v.find(ctx, asked)
	switch {
	case errors.Is(err, errOutside):
		return target{}, outside
	case errors.Is(err, errGit):
		return target{}, inGit
	case errors.Is(err, errLoop):
		return target{}, fmt.Errorf("%s %w", printable(asked), err)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return target{}, unwritable(asked, err)
	case found.kind != 0 || strings.HasSuffix(asked, "/"):
		return target{}, fmt.Errorf("%s is a folder or a special file; name an ordinary file", printable(found.shown))
	}
	if c.Scratch != "" {
		if scratch, err := v.workspace.disk(c.Scratch); err == nil {
			if name, ok := paths.Below(scratch.path, found.real); ok {
				return target{scratch, name, found.shown}, nil
			}
		}
	}
	name, ok := paths.Below(v.home.path, found.real)
	switch {
	case !ok:
		return target{}, outside
	case paths.InGit(name):
		return target{}, inGit
	case paths.Within(found.real, v.workspace.protected):
		return target{}, fmt.Errorf("%s is among skillrun's own settings and records, which no tool may change", printable(asked))
	}
	if err := c.Permit(ctx, permit.Request{Tool: tool, Subject: name, Change: change}); err != nil {
		return target{}, err
	}
	return target{v.home, name, found.shown}, nil
}

// preview shows the start of a text that an edit removes or adds, with a mark before each line.
func preview(mark, text string) string {
	const most = 12
	var b strings.Builder
	count := 0
	for line := range strings.Lines(text) {
		count++
		if count <= most {
			b.WriteString(mark + shorten(strings.TrimRight(line, "\r\n"), grepWidth) + "\n")
		}
	}
	if count > most {
		b.WriteString(mark + "(and " + plural(count-most, "more line") + ")\n")
	}
	return b.String()
}

// change replaces the file by what rewrite makes of it, in one step. Changes do not overlap, so none is lost.
func (t target) change(rewrite func(old string, exists bool) (string, error)) error {
	t.workspace.changing.Lock()
	defer t.workspace.changing.Unlock()
	old, info, err := t.current()
	if err != nil {
		return unwritable(t.shown, err)
	}
	content, err := rewrite(old, info != nil)
	if err != nil {
		return err
	}
	if err := t.replace(content, info); err != nil {
		return unwritable(t.shown, err)
	}
	return nil
}

var errTooLarge = fmt.Errorf("the limit is %d MiB", maxEdited>>20)

// current returns the file's content, and no info if there is no such file.
func (t target) current() (string, fs.FileInfo, error) {
	f, err := t.root.OpenFile(t.name, noWait, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, errReplaced
	case info.Mode()&0o222 == 0:
		return "", nil, errors.New("it is marked read-only")
	case info.Size() > maxEdited:
		return "", nil, errTooLarge
	}
	content, err := io.ReadAll(io.LimitReader(f, info.Size()))
	return string(content), info, err
}

func (t target) replace(content string, old fs.FileInfo) error {
	if err := t.root.MkdirAll(filepath.Dir(t.name), 0o777); err != nil {
		return err
	}
	temporary, mode := path.Join(path.Dir(t.name), ".skillrun-"+rand.Text()), fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	f, err := t.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err == nil && old != nil {
		keepOwner(f, old)
		err = f.Chmod(old.Mode())
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = t.root.Rename(temporary, t.name)
	}
	if err != nil {
		_ = t.root.Remove(temporary) // the first error says more
	}
	return err
}

func unwritable(name string, err error) error {
	return fmt.Errorf("%s cannot be written: %s", printable(name), reason(err))
}
