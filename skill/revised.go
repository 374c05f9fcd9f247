package skill

import (
	"io"
	"io/fs"
	"strings"
)

// Revised returns the skill as it would be if its file held another text. It has the
// same place, and so sees the same agents, skills and schemas. Nothing is written.
func (s *Skill) Revised(text string) *Skill {
	file := s.File
	file.files = revisedFS{file.files, file.name, text}
	revised := parseSkill(file)
	revised.File = s.File
	return revised
}

// A revisedFS has another text in one of its files.
type revisedFS struct {
	fs.FS
	name, text string
}

func (r revisedFS) Open(name string) (fs.File, error) {
	file, err := r.FS.Open(name)
	if err != nil || name != r.name {
		return file, err
	}
	return revisedFile{file, strings.NewReader(r.text)}, nil
}

type revisedFile struct {
	fs.File
	text io.Reader
}

func (f revisedFile) Read(p []byte) (int, error) { return f.text.Read(p) }
