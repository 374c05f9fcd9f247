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

// Known is what one agent has seen of files, so that Write replaces no text that it does not know.
// Its zero value knows nothing. It is safe for concurrent use.
type Known struct {
	mu    sync.Mutex
	files map[string][]sight // by path; all are of the content that was seen last
	news  []sight            // since the last Take
}

// A sight is what one call has shown of a file.
type sight struct {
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
func (k *Known) Take() json.RawMessage {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.news == nil {
		return nil
	}
	stored, _ := json.Marshal(k.news) // it is plain data
	k.news = nil
	return stored
}

// Restore learns again what Take returned, for a call that is replayed and does not run.
func (k *Known) Restore(stored json.RawMessage) {
	var sights []sight
	_ = json.Unmarshal(stored, &sights) // without them, the agent is only told to read again
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range sights {
		k.note(s)
	}
}

func (k *Known) add(s sight) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.note(s)
	k.news = append(k.news, s)
}

func (k *Known) note(s sight) {
	if k.files == nil {
		k.files = map[string][]sight{}
	}
	k.files[s.Path] = append(slices.DeleteFunc(k.files[s.Path], func(old sight) bool { return old.Sum != s.Sum }), s)
}

// wrote notes a text of the agent's own making, of which no line is left to read.
func (k *Known) wrote(path, text string) { k.add(sight{Path: path, Sum: checksum([]byte(text))}) }

// check says why the agent cannot replace a file that has this text, and what it can do.
func (k *Known) check(path, text string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	sights := k.files[path]
	switch {
	case sights == nil:
		return errors.New("it exists, and you have not read it; Read it first and keep what should stay, or write to another file")
	case !utf8.ValidString(text):
		return errors.New("it is not UTF-8, and the bytes that Read shows as escapes would be lost; change it with Edit")
	case strings.Contains(text, "\x00"):
		return errors.New(`it has a NUL byte, which Read shows as \x00 and which would be lost; change it with Edit`)
	case sights[0].Sum != "" && sights[0].Sum != checksum([]byte(text)):
		return errors.New("it has changed since you read it; Read it again, and keep the changes")
	}
	slices.SortFunc(sights, func(a, b sight) int { return a.First - b.First })
	read := 0 // lines from the start, without a gap
	for _, s := range sights {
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
