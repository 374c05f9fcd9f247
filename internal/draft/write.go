package draft

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/moby/sys/atomicwriter"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"skillrun/skill"
)

// Write replaces the skill's file with a draft, all at once, and returns its path.
// It refuses a draft with problems, and a file that has changed since it was read.
func (e Editor) Write(d Draft) (string, error) {
	s, _, err := e.find(d.Original.Path)
	if err != nil {
		return "", err
	}
	switch review, err := e.Check(d); {
	case err != nil:
		return "", err
	case review.Problems != nil:
		return "", fmt.Errorf("the draft does not pass, so nothing was written: %s", review.Problems[0])
	}
	switch now, err := s.File.Read(); {
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", s.File, err)
	case now.Value == d.clean(): // by an attempt that was cut off
		return d.Original.Path, nil
	case now.Value != d.Original.Text:
		return "", fmt.Errorf("%s has changed since it was read, so nothing was written; start a new run of add-steps", s.File)
	}
	f, err := open(s.File, d.Original.Text)
	if err != nil {
		return "", err
	}
	if err := f.replace(d.clean()); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", s.File, err)
	}
	return d.Original.Path, nil
}

// A file is how a skill is saved.
type file struct {
	path     string // behind any links
	mode     fs.FileMode
	encoding encoding.Encoding
	newline  string
}

// encodings are those that a skill is read in, by their byte order marks.
var encodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// open finds out how a file with the given text is saved, and whether it can be saved that way again.
func open(place skill.Location, text string) (f file, err error) {
	if f.path, err = filepath.EvalSymlinks(place.Path()); err != nil {
		return f, err
	}
	info, err := os.Stat(f.path)
	if err != nil {
		return f, err
	}
	raw, err := os.ReadFile(f.path)
	switch {
	case err != nil:
		return f, err
	case info.Mode()&0o222 == 0:
		return f, fmt.Errorf("%s is marked read-only; make it writable, or work on a copy", place)
	case !utf8.Valid(raw) && strings.ContainsRune(text, utf8.RuneError):
		return f, fmt.Errorf("%s is not UTF-8, and would lose characters; save it as UTF-8 first", place)
	}
	f.mode, f.encoding, f.newline = info.Mode(), unicode.UTF8, "\n"
	for mark, marked := range encodings {
		if bytes.HasPrefix(raw, []byte(mark)) {
			f.encoding = marked
		}
	}
	if 2*bytes.Count(raw, []byte("\r")) > bytes.Count(raw, []byte("\n")) { // most lines decide
		f.newline = "\r\n"
	}
	return f, nil
}

func (f file) replace(text string) error {
	content, err := f.encoding.NewEncoder().Bytes([]byte(strings.ReplaceAll(text, "\n", f.newline)))
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(f.path, content, f.mode)
}
