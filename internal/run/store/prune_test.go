package store

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPrune(t *testing.T) {
	s := open(t, t.TempDir())
	past := time.Now().Add(-48 * time.Hour)
	age := func(r *Run) {
		end(t, r)
		must(s.db.Exec("UPDATE runs SET started = ?1, ended = ?1, touched = ?1 WHERE id = ?2", past.UnixNano(), r.id))
	}
	const big = 10 << 20 // more than one round of shrinking

	old := begin(s, "old")
	work(old, 2)
	old.SaveCall("unused", "task", filler(big))
	old.SaveCall("used", "task", number(1))
	folder := old.Folder()
	locked := filepath.Join(folder, "read-only")
	check(t, os.Mkdir(locked, 0o700))
	check(t, os.WriteFile(filepath.Join(locked, "file"), make([]byte, 1<<20), 0o400))
	check(t, os.Chmod(locked, 0o500))
	age(old)

	age(begin(s, "resumed"))
	end(t, must(s.Resume("resumed")))
	live := must(s.Begin(Info{ID: "live", Started: past.Add(time.Hour)}))
	newer := begin(s, "newer")
	same(t, call(newer, "used", "task", true), "1")
	same(t, call(newer, "used", "another", false), "1")
	end(t, newer)

	same(t, must(s.Prune(time.Time{})).Runs, 0)
	pruned := must(s.Prune(time.Now().Add(-24 * time.Hour)))
	same(t, [2]int{pruned.Runs, pruned.Calls}, [2]int{1, 3})
	same(t, pruned.Bytes>>20, 11)
	same(t, ids(must(s.Runs())), []string{"newer", "live", "resumed"})
	for _, gone := range []string{folder, s.path(locksFolder, "old")} {
		_, err := os.Stat(gone)
		same(t, os.IsNotExist(err), true)
	}
	if size := must(os.Stat(s.path(databaseFile))).Size() + must(os.Stat(s.path(databaseFile+"-wal"))).Size(); size > 100<<10 {
		t.Errorf("the database still takes %d bytes", size)
	}
	same(t, call(live, "unused", "task", true), miss)
	same(t, call(live, "used", "task", true), "1")
	end(t, live)

	pruned = must(s.Prune(time.Now().AddDate(1000, 0, 0)))
	same(t, [2]int{pruned.Runs, pruned.Calls}, [2]int{3, 1})
	for _, table := range []string{"runs", "events", "journal", "calls", "uses"} {
		same(t, must(scanText(s.db.QueryRow("SELECT count(*) FROM "+table))), "0")
	}
}
