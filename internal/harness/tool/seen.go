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
func (k *SeenFiles) Take() json.RawMessage {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unstored == nil {
		return nil
	}
	stored, _ := json.Marshal(k.unstored) // it is plain data
	k.unstored = nil
	return stored
}

// Restore learns again what Take returned, for a call that is replayed and does not run.
func (k *SeenFiles) Restore(stored json.RawMessage) {
	var reads []fileRead
	_ = json.Unmarshal(stored, &reads) // without them, the agent is only told to read again
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range reads {
		k.note(s)
	}
}

func (k *SeenFiles) add(s fileRead) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.note(s)
	k.unstored = append(k.unstored, s)
}

func (k *SeenFiles) note(s fileRead) {
	if k.files == nil {
		k.files = map[string][]fileRead{}
	}
	k.files[s.Path] = append(slices.DeleteFunc(k.files[s.Path], func(old fileRead) bool { return old.Sum != s.Sum }), s)
}

// wrote notes a text that the agent wrote itself, and so need not read.
func (k *SeenFiles) wrote(path, text string) {
	k.add(fileRead{Path: path, Sum: checksum([]byte(text))})
}

// check says why the agent cannot replace a file that has this text, and what it can do.
func (k *SeenFiles) check(path, text string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	reads := k.files[path]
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
	for _, s := range reads {
		if s.First > read+1 {
			break
		}
		if s.Cut && s.Last > read {
			return errors.New("it has more than Read can show, which would be lost; change it with Edit")
		}
		if read = max(read, s.Last); read == s.Lines {
			return nil
		}
	}
	return fmt.Errorf("you have read only a part of it; Read on with offset=%d, or change it with Edit", read+1)
}
