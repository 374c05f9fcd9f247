// Package extract writes a part of a commit into a private folder that is named by its content.
//
// The same files give the same folder, whichever commit has them, so a prompt that names
// one of them stays the same. Nothing in the folder leads out of it: a link that leaves
// the commit, a submodule, and a path that no checkout would have are left out.
package extract

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"skillrun/internal/sys/git"
)

const (
	maxBytes = 256 << 20
	// A folder that has not been used for this long is removed. It can always be written again.
	maxIdle = 14 * 24 * time.Hour
)

// A Part says which of a commit's files are wanted. Its paths are from the root, with slashes.
type Part struct {
	// Needs is asked about every file, and returns the files and folders that are wanted on its account.
	Needs func(file string) []string
	// Named are wanted too, each file with the folder that holds it.
	Named []string
}

// Write returns the folder under parent that has the part, and writes it unless it is there.
// The folder has the repository's name, and an empty .git.
func Write(ctx context.Context, repo *git.Repo, commit string, part Part, parent string) (string, error) {
	s, err := selectFiles(ctx, repo, commit, part)
	if err != nil {
		return "", err
	}
	name := filepath.Base(repo.Root())
	hash, size := sha256.New(), int64(0)
	fmt.Fprintf(hash, "%q", name)
	for _, e := range s.files {
		fmt.Fprintf(hash, "%q%d%s%q", e.Path, e.Kind, e.ID, s.targets[e.Path])
		size += e.Size
	}
	if size > maxBytes {
		return "", fmt.Errorf("the folders of its skills hold %d MiB, and at most %d are copied; move large files out of them", size>>20, maxBytes>>20)
	}
	folder := filepath.Join(parent, fmt.Sprintf("%.10x", hash.Sum(nil)))
	if now := time.Now(); os.Chtimes(folder, now, now) != nil {
		removeIdle(parent)
		err = publish(folder, func(draft string) error { return s.write(ctx, filepath.Join(draft, name)) })
	}
	return filepath.Join(folder, name), err
}

// publish makes a folder appear whole or not at all. Another process may come first, with the same content.
func publish(folder string, fill func(draft string) error) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, folder); err != nil {
		if _, missing := os.Stat(folder); missing != nil {
			return err
		}
	}
	return nil
}

func (s *selection) write(ctx context.Context, dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, ".git"), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// All folders come first, so that no link can stand in for one whose name differs only in case.
	for _, e := range s.files {
		if err := root.MkdirAll(filepath.Dir(e.Path), 0o700); err != nil {
			return err
		}
	}
	for _, e := range s.files {
		if e.Kind == git.Symlink {
			target, _ := filepath.Rel(filepath.Dir(e.Path), s.targets[e.Path]) // both are local
			err = root.Symlink(target, e.Path)
		} else {
			var content []byte
			if content, err = s.repo.Blob(ctx, e.ID); err == nil {
				err = root.WriteFile(e.Path, content, 0o700) // any file may be a script
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Path, err)
		}
	}
	return nil
}

// removeIdle removes the folders that are past [maxIdle]. That only saves room, so it ignores errors.
func removeIdle(parent string) {
	folders, _ := os.ReadDir(parent)
	for _, folder := range folders {
		info, err := folder.Info()
		if err != nil || time.Since(info.ModTime()) < maxIdle {
			continue
		}
		// The folder is renamed first, so that no other process uses it while it is half removed.
		gone := filepath.Join(parent, "gone-"+folder.Name())
		if os.Rename(filepath.Join(parent, folder.Name()), gone) == nil {
			os.RemoveAll(gone)
		}
	}
}
