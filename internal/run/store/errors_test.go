package store

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFullDisk(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	s.db.SetMaxOpenConns(1) // the limit belongs to a connection
	r := begin(s, "one")
	r.Append(number(1))
	check(t, r.SaveEntryNow(Entry{Key: "k", State: Started}))
	must(s.db.Exec("PRAGMA max_page_count = 40"))

	r.Append(filler(1 << 20))
	says(t, r.SaveEntryNow(Entry{Key: "k", State: Done}), dir, "is full; free some space")
	r.Append(number(3))
	says(t, r.Err(), "is full")
	_, _, err := r.Entry("k")
	says(t, err, "is full")
	_, _, err = r.Call("k", "task", true)
	says(t, err, "is full")
	says(t, r.End("ok", "", raw(`"result"`), nil), "is full")

	same(t, events(s, "one"), []string{"1"})
	info := must(s.Find("one"))
	same(t, info.Result, raw(`"result"`))
	same(t, info.Error, "part of this run was not stored: "+r.Err().Error())
	same(t, recall(must(s.Resume("one")), "k").State, Started)
}

func TestAFileInTheWay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	_, err := Open(file)
	says(t, err, file, "SKILLRUN_HOME")

	s := open(t, t.TempDir())
	check(t, os.WriteFile(s.path(runsFolder), nil, 0o600))
	r := begin(s, "one")
	r.Folder()
	says(t, r.Err(), s.path(runsFolder))
}

// healthy returns the bytes of a database that holds the run "one".
func healthy(t *testing.T) []byte {
	s := open(t, t.TempDir())
	r := begin(s, "one")
	work(r, 30)
	end(t, r)
	check(t, s.Close())
	return must(os.ReadFile(s.path(databaseFile)))
}

func TestADamagedStoreIsKept(t *testing.T) {
	whole := healthy(t)
	for name, content := range map[string][]byte{
		"text":        bytes.Repeat([]byte("not a database\n"), 100),
		"cut short":   whole[:len(whole)/2],
		"overwritten": append(whole[:4096:4096], bytes.Repeat([]byte{0xa5}, len(whole)-4096)...),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			file := filepath.Join(dir, databaseFile)
			check(t, os.WriteFile(file, content, 0o600))
			s, err := Open(dir)
			if err == nil {
				_, err = s.Begin(Info{ID: "two"})
				s.Close()
			}
			says(t, err, dir, "is damaged; move that folder away")
			same(t, bytes.Equal(must(os.ReadFile(file)), content), true)
		})
	}
}

func TestDamageAnywhereIsExplained(t *testing.T) {
	whole := healthy(t)
	random := rand.NewChaCha8([32]byte{})
	var noticed int
	for page := 0; page < len(whole); page += 4096 {
		for _, offset := range []int{0, 8, 4000} { // a page's header, its pointers, its rows
			content := bytes.Clone(whole)
			must(random.Read(content[page+offset:][:64]))
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, databaseFile), content, 0o600))
			if err := useEverything(dir); err != nil {
				says(t, err, "; ")
				noticed++
			}
		}
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func useEverything(dir string) error {
	s, err := Open(dir)
	if err != nil {
		return err
	}
	defer s.Close()
	_, listing := s.Runs()
	reading := eventsError(s, "one")
	r, err := s.Resume("one")
	if err != nil {
		return err
	}
	_, _, calling := r.Call("k", "task", true)
	r.Invalidate("items[0].answer")
	writing := cmp.Or(r.DeleteEntries(func(Entry) bool { return true }), r.End("ok", "", nil, nil))
	_, pruning := s.Prune(time.Now().Add(time.Hour))
	return cmp.Or(listing, reading, calling, writing, pruning)
}
