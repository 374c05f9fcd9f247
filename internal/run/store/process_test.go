package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func init() {
	roles["work"] = func(dir, id string) error {
		if err := ready(); err != nil {
			return err
		}
		for i := range 3 {
			s := must(Open(dir))
			r := begin(s, fmt.Sprint(id, "-", i))
			work(r, 10)
			must(s.Runs())
			must(s.Prune(time.Unix(1, 0)))
			call(r, "shared", "task", true)
			r.SaveCall("shared", "task", number(i))
			if err := errors.Join(r.SaveEntryNow(Entry{Key: "k"}), r.End("ok", "", nil, nil), s.Close()); err != nil {
				return err
			}
		}
		fmt.Println("done")
		return nil
	}
	roles["hold"] = func(dir, id string) error {
		s := must(Open(dir))
		begin(s, id)
		// Its own child outlives it, and says when it is up.
		cmd := command("wait", dir, id)
		cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
		return errors.Join(cmd.Run(), s.Close())
	}
	roles["wait"] = func(string, string) error { return ready() }
	roles["write"] = func(dir, id string) error {
		r := begin(must(Open(dir)), id)
		for i := 0; ; i++ {
			r.Append(number(i))
			r.SaveCall(fmt.Sprint(i), "task", number(i))
			if err := r.SaveEntryNow(Entry{fmt.Sprint(i), "path", Started, nil}); err != nil {
				return err
			}
			fmt.Println(i)
		}
	}
}

func TestSixteenProcessesMakeAndShareAStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var children []*child
	for i := range 16 {
		children = append(children, start(t, "work", dir, fmt.Sprint(i)))
	}
	for _, c := range children {
		same(t, c.line(), "ready")
	}
	for _, c := range children {
		c.in.Close()
	}
	for _, c := range children {
		same(t, c.line(), "done")
	}
	s := open(t, dir)
	runs := must(s.Runs())
	same(t, len(runs), 16*3)
	for _, run := range runs {
		same(t, run.Status, "ok")
		same(t, len(events(s, run.ID)), 30)
	}
}

func TestTheLockDiesWithItsProcess(t *testing.T) {
	dir := t.TempDir()
	c := start(t, "hold", dir, "one")
	same(t, c.line(), "ready")
	s := open(t, dir)
	_, err := s.Resume("one")
	same(t, errors.Is(err, ErrBusy), true)
	says(t, err, "run one is still running in another process; wait")
	same(t, must(s.Runs())[0].Status, "running")
	same(t, must(s.Prune(time.Now().Add(time.Hour))).Runs, 0)

	check(t, c.Process.Kill())
	must(c.Process.Wait()) // leaves the pipes open, and so its child alive
	for must(s.owned("one")) && runtime.GOOS == "windows" {
		runtime.Gosched() // Windows frees a dead process's locks a moment later
	}
	same(t, must(s.Runs())[0].Status, "interrupted")
	end(t, must(s.Resume("one")))
}

func TestNoteNowSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	for _, last := range []int{0, 1, 7, 40} {
		id := fmt.Sprint("run", last)
		c := start(t, "write", dir, id)
		for i := range last + 1 {
			same(t, c.line(), fmt.Sprint(i))
		}
		c.kill()

		s := open(t, dir)
		r := must(s.Resume(id))
		for i := range last + 1 {
			key := fmt.Sprint(i)
			same(t, recall(r, key), Entry{key, "path", Started, nil})
			same(t, call(r, key, "task", false), key)
			same(t, events(s, id)[i], key)
		}
		check(t, s.Close())
	}
}

func TestLookingNeitherBlocksAResumeNorMisreadsAnEnd(t *testing.T) {
	dir := t.TempDir()
	s, other := open(t, dir), open(t, dir)
	end(t, begin(s, "one"))
	var stop atomic.Bool
	var lookers sync.WaitGroup
	defer lookers.Wait()
	defer stop.Store(true)
	lookers.Go(func() {
		for !stop.Load() {
			must(other.owned("one"))
		}
	})
	lookers.Go(func() {
		for !stop.Load() {
			if must(other.Runs())[0].Status == "interrupted" {
				t.Error("a run that always ends properly was reported as interrupted")
			}
		}
	})
	for range 100 {
		end(t, must(s.Resume("one")))
	}
}
