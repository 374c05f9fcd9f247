package tool

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// SeenFiles is what one agent has seen of files, so that Write replaces no text that it does not know.
// Its zero value knows nothing. It is safe for concurrent use.
type SeenFiles struct {
	mu       sync.Mutex
	files    map[string][]fileRead // by path; all are of the content that was seen last
	unstored []fileRead            // since the last Take
}

// A fileRead is what one call has shown of a file.
type fileRead struct {
	Path  string `json:"path"` // absolute, without links
	Sum   string `json:"sum"`  // of the whole text
	Lines int    `json:"lines,omitempty"`
	First int    `json:"first,omitempty"`
	Last  int    `json:"last,omitempty"`
	Cut   bool   `json:"cut,omitempty"` // Read cannot show all of the file
}

func checksum(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// Take returns what has been learned since it was last called, or nil, to be stored for Restore.
func (s *SeenFiles) Take() json.RawMessage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unstored == nil {
		return nil
	}
	stored, _ := json.Marshal(s.unstored) // it is plain data
	s.unstored = nil
	return stored
}

// Restore learns again what Take returned, for a call that is replayed and does not run.
func (s *SeenFiles) Restore(stored json.RawMessage) {
	var reads []fileRead
	_ = json.Unmarshal(stored, &reads) // without them, the agent is only told to read again
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range reads {
		s.note(r)
	}
}

func (s *SeenFiles) add(r fileRead) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.note(r)
	s.unstored = append(s.unstored, r)
}

func (s *SeenFiles) note(r fileRead) {
	if s.files == nil {
		s.files = map[string][]fileRead{}
	}
	s.files[r.Path] = append(slices.DeleteFunc(s.files[r.Path], func(old fileRead) bool { return old.Sum != r.Sum }), r)
}

// wrote notes a text that the agent wrote itself, and so need not read.
func (s *SeenFiles) wrote(path, text string) {
	s.add(fileRead{Path: path, Sum: checksum([]byte(text))})
}

// check says why the agent cannot replace a file that has this text, and what it can do.
func (s *SeenFiles) check(path, text string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	reads := s.files[path]
	switch {
	case reads == nil:
		return errors.New("it exists, and you have not read it; Read it first and keep what should stay, or write to another file")
	case !utf8.ValidString(text):
		return errors.New("it is not UTF-8, and the bytes that Read shows as escapes would be lost; change it with Edit")
	case strings.Contains(text, "\x00"):
		return errors.New(`it has a NUL byte, which Read shows as \x00 and which would be lost; change it with Edit`)
	case reads[0].Sum != "" && reads[0].Sum != checksum([]byte(text)):
		return errors.New("it has changed since you read it; Read it again, and keep the changes")
	}
	slices.SortFunc(reads, func(a, b fileRead) int { return a.First - b.First })
	read := 0 // lines from the start, without a gap
	for _, r := range reads {
		if r.First > read+1 {
			break
		}
		if r.Cut && r.Last > read {
			return errors.New("it has more than Read can show, which would be lost; change it with Edit")
		}
		if read = max(read, r.Last); read == r.Lines {
			return nil
		}
	}
	return fmt.Errorf("you have read only a part of it; Read on with offset=%d, or change it with Edit", read+1)
}
