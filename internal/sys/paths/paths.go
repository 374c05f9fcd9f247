// Package paths says where a path lies. [Below], [Follow] and [InGit] do not look at the disk.
package paths

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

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

// Within reports whether an absolute path without links lies in one of the folders, in any letter case.
func Within(abs string, folders []string) bool {
	return slices.ContainsFunc(folders, func(dir string) bool {
		_, ok := Below(strings.ToLower(Real(dir)), strings.ToLower(abs))
		return ok
	})
}

// InGit reports whether a part of a slash-separated path is .git, also as macOS and Windows may spell it.
func InGit(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name[0] <= unicode.MaxASCII && !strings.ContainsRune(".gG", rune(name[0])) {
			continue // quickly, as a listing asks about every file
		}
		name, _, _ = strings.Cut(strings.Map(visible, name), ":")
		if strings.EqualFold(strings.TrimRight(name, ". "), ".git") || strings.EqualFold(name, "git~1") {
			return true
		}
	}
	return false
}

// visible drops the formatting characters that HFS+ ignores in names.
func visible(c rune) rune {
	if c > unicode.MaxASCII && unicode.Is(unicode.Cf, c) {
		return -1
	}
	return c
}

// Same reports whether two paths lead to one existing file or folder.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Exists reports whether there is an entry at a path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsRepositoryRoot reports whether a folder has an entry named .git, of any kind.
func IsRepositoryRoot(dir string) bool { return Exists(filepath.Join(dir, ".git")) }

// RepositoriesAround lists the roots of the repositories that hold a folder, from the innermost.
func RepositoriesAround(dir string) (roots []string) {
	for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
		if IsRepositoryRoot(dir) {
			roots = append(roots, dir)
		}
	}
	return roots
}
