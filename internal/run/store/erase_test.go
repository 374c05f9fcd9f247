package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func holds(s *Store, text string) bool {
	for _, file := range must(filepath.Glob(s.path(databaseFile + "*"))) {
		if bytes.Contains(must(os.ReadFile(file)), []byte(text)) {
			return true
		}
	}
	return false
}

// The two runs share their pages, and each entry is replaced by a shorter one.
func TestPruneLeavesNoBytes(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	other := open(t, dir)
	gone, stays := begin(s, "SECRET"), begin(other, "stays")
	for i := range 40 {
		for word, r := range map[string]*Run{"SECRET": gone, "kept": stays} {
			key, text := fmt.Sprint(word, i), json.RawMessage(`"`+strings.Repeat(word, 1+i*i)+`"`)
			r.Append(text)
			r.SaveCall(key, key, text)
			r.SaveRequest(text)
			r.SaveEntry(Entry{Key: key, Path: word, State: Started, Value: text})
			r.SaveEntry(Entry{Key: key, State: Done})
			check(t, r.flush())
		}
	}
	gone.Invalidate("SECRET7")
	end(t, gone)
	same(t, holds(s, "SECRET"), true)

	same(t, must(s.Prune(time.Now())).Runs, 1)
	same(t, holds(s, "SECRET"), false)
	same(t, call(stays, "kept1", "task", false), `"keptkept"`)
	end(t, stays)
	same(t, len(must(s.Entries("stays"))), 40)
}

func TestPruneSaysWhenAReaderKeepsTheBytes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := open(t, dir)
	end(t, begin(s, "SECRET"))
	reading := must(open(t, dir).db.Query("SELECT id FROM runs"))
	same(t, reading.Next(), true)
	_, err := s.Prune(time.Now())
	says(t, err, "until you prune again: another process keeps reading")

	check(t, reading.Err())
	check(t, reading.Close())
	must(s.Prune(time.Now()))
	same(t, holds(s, "SECRET"), false)
}
