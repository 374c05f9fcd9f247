// Package scaffold makes the folder of a new skill, from a small starter or from another skill.
// It never changes a file that is there.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"skillrun/internal/text/lazy"
)

// templateSuffix ends the name of the starter's SKILL.md, so that no search takes it for a skill.
const templateSuffix = ".tmpl"

//go:embed starter
var files embed.FS

// Starter is a small skill with steps and a case.
var Starter, _ = fs.Sub(files, "starter") // fails only for a name that is not clean

var (
	validName = lazy.Regexp(`^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$`)
	nameLine  = lazy.Regexp(`\A---\nname: .*`)
)

// CheckName checks a name against the rule of the Agent Skills format, so that other tools read the skill too.
func CheckName(name string) error {
	if !validName().MatchString(name) || len([]rune(name)) > 64 {
		return fmt.Errorf("%q cannot name a skill; use up to 64 lower-case letters, digits and single hyphens, as in release-notes", name)
	}
	return nil
}

// Create copies a skill into a new folder, under that folder's name, and returns the paths of its files.
// If the folder is there, the error is fs.ErrExist.
func Create(dir string, from fs.FS) (paths []string, err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	err = fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		name = strings.TrimSuffix(name, templateSuffix)
		if name == "SKILL.md" {
			content = nameLine().ReplaceAllLiteral(content, []byte("---\nname: "+filepath.Base(dir)))
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		paths = append(paths, path)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return paths, nil
}
