package addsteps

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"skillrun/internal/lang/definition"
	"skillrun/internal/sys/textfile"
	"skillrun/internal/text/plaintext"
)

// Write replaces the skill's file with a draft, all at once, and returns its path.
// It refuses a draft with problems, and a file that has changed since it was read.
func (e Editor) Write(d Draft) (string, error) {
	s, library, err := e.find(d.Original.Path)
	if err != nil {
		return "", err
	}
	if problems := e.review(d, s, library).Problems; problems != nil {
		return "", fmt.Errorf("the draft does not pass, so nothing was written: %s", problems[0])
	}
	switch now, err := read(s); {
	case err != nil:
		return "", err
	case now == d.clean(): // an earlier attempt wrote it, and was then cut off
		return d.Original.Path, nil
	case now != d.Original.Text:
		return "", fmt.Errorf("%s has changed since it was read, so nothing was written; start a new run of add-steps", s.File)
	}
	f, err := openToWrite(s)
	if err != nil {
		return "", err
	}
	if err := f.Replace(strings.ReplaceAll(d.clean(), "\n", plaintext.Newline(f.Text))); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", s.File, err)
	}
	return d.Original.Path, nil
}

// openToWrite refuses a skill that could not be saved again the way that it is saved now.
func openToWrite(s *definition.Skill) (textfile.File, error) {
	f, err := textfile.Read(s.File.Path())
	if err != nil {
		return f, err
	}
	if !utf8.ValidString(f.Text) {
		return f, fmt.Errorf("%s is not UTF-8, and would lose characters; save it as UTF-8 first", s.File)
	}
	_, err = f.Writable()
	return f, err
}
