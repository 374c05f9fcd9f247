package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestARunIsKeptAcrossResumes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b#c%41 é&", "store")
	s := open(t, dir)
	want := Info{ID: "one", Skill: "greet", Workspace: "/é\x00\xff", Started: time.Unix(1700000000, 5), Request: raw(`{"a":1}`)}
	r := must(s.Begin(want))
	want.Status = "running"
	same(t, must(s.Find("one")), want)

	var all []string
	for i := range 512 {
		r.Append(number(i))
		all = append(all, fmt.Sprint(i))
		if i%10 == 0 { // so that they take several pages of rows
			check(t, r.flush())
		}
	}
	same(t, events(s, "one"), all)
	check(t, os.WriteFile(filepath.Join(r.Folder(), "notes"), []byte("kept"), 0o600))
	check(t, r.End("paused", "budget spent", raw(`"half"`), raw(`{"calls":5}`)))
	check(t, s.Close())

	s = open(t, dir)
	got := must(s.Find("one"))
	same(t, got.Ended.After(got.Started), true)
	want.Status, want.Error, want.Ended, want.Result, want.Usage = "paused", "budget spent", got.Ended, raw(`"half"`), raw(`{"calls":5}`)
	same(t, got, want)

	r = must(s.Resume("one"))
	want.Status, want.Error, want.Ended, want.Result = "running", "", time.Time{}, nil
	same(t, must(s.Find("one")), want)
	same(t, string(must(os.ReadFile(filepath.Join(r.Folder(), "notes")))), "kept")
	r.Append(raw("true"))
	check(t, s.Close())

	s = open(t, dir)
	same(t, events(s, "one"), append(all, "true"))
	same(t, must(s.Find("one")).Status, "interrupted")
}

func TestMisuseIsRefused(t *testing.T) {
	s := open(t, t.TempDir())
	for _, id := range []string{"", "..", "a/b", "-a"} {
		_, err := s.Begin(Info{ID: id})
		says(t, err, "cannot be a run's id")
	}
	_, err := s.Resume("absent")
	says(t, err, `no run "absent"`, "skillrun runs")
	says(t, eventsError(s, "absent"), `no run "absent"`)

	r := begin(s, "one")
	end(t, r)
	r.Append(number(1))
	says(t, r.SaveEntryNow(Entry{Key: "k"}), "has ended")
	says(t, r.End("failed", "", nil, nil), "has ended")
	_, err = s.Begin(Info{ID: "one"})
	says(t, err, "already a run")
	same(t, events(s, "one"), nil)
	same(t, must(s.Find("one")).Status, "ok")
	if _, err := os.Stat(s.path(runsFolder)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a folder was made unasked: %v", err)
	}
}

func TestRunsAndFind(t *testing.T) {
	s := open(t, t.TempDir())
	same(t, len(must(s.Latest())), 0)
	for i, id := range []string{"ab", "ab-1", "ab-2", "cd-2", "cd-3", "e1", "e2", "e3", "e4", "e5", "e6", "e7"} {
		end(t, must(s.Begin(Info{ID: id, Workspace: id[:1], Started: time.Unix(int64(i), 0)})))
	}
	same(t, ids(must(s.Runs())[:2]), []string{"e7", "e6"})
	same(t, len(must(s.Runs())), 12)
	same(t, ids(must(s.Latest())), []string{"e7", "cd-3", "ab-2"})
	for name, id := range map[string]string{"ab": "ab", "ab-1": "ab-1", "-3": "cd-3", "d-2": "cd-2"} {
		same(t, must(s.Find(name)).ID, id)
	}
	for name, message := range map[string]string{
		"cd": "(cd-3, cd-2); give more", "-2": "(cd-2, ab-2)", "e": "e3, …)",
		"": "no run", "b-": "no run", "%": "no run", "e_": "no run", "ab-1-more": "no run",
	} {
		_, err := s.Find(name)
		says(t, err, message)
	}
}

// The answers must be the same wherever commits and resumes happen to fall.
func TestJournalAndCallsMatchAModel(t *testing.T) {
	type use struct{ run, task string }
	type saved struct {
		key, reply string
		invalid    bool
		uses       map[use]bool
		runs       map[string]bool
	}
	s := open(t, t.TempDir())
	var round int
	rapid.Check(t, func(rt *rapid.T) {
		round++
		runs := []*Run{begin(s, fmt.Sprint(round, "a")), begin(s, fmt.Sprint(round, "b"))}
		defer func() { end(t, runs[0]); end(t, runs[1]) }()
		var calls []*saved
		journal := map[[2]string]Entry{}
		for step := range rapid.IntRange(1, 60).Draw(rt, "steps") {
			r := runs[0]
			key := fmt.Sprint(round, "k", rapid.IntRange(0, 1).Draw(rt, "key"))
			task := rapid.SampledFrom([]string{"x", "y", "z"}).Draw(rt, "task")
			switch op := rapid.SampledFrom(strings.Fields("note forget save save own any any invalidate resume switch")).Draw(rt, "op"); op {
			case "note":
				journal[[2]string{r.id, key}] = Entry{key, task, Done, number(step)}
				r.SaveEntry(journal[[2]string{r.id, key}])
			case "forget":
				delete(journal, [2]string{r.id, key})
				check(t, r.DeleteEntries(func(e Entry) bool { return e.Key == key }))
			case "save":
				calls = append(calls, &saved{key, fmt.Sprint(step), false, map[use]bool{{r.id, task}: true}, map[string]bool{r.id: true}})
				r.SaveCall(key, task, number(step))
			case "own", "any":
				want := &saved{reply: miss, uses: map[use]bool{}, runs: map[string]bool{}}
				for _, c := range calls {
					if c.key == key && !c.invalid && (c.runs[r.id] || op == "any" && !want.runs[r.id]) {
						want = c
					}
				}
				want.uses[use{r.id, task}], want.runs[r.id] = true, true
				if got := call(r, key, task, op == "any"); got != want.reply {
					rt.Fatalf("Call gave %s, want %s", got, want.reply)
				}
			case "invalidate":
				for _, c := range calls {
					c.invalid = c.invalid || c.uses[use{r.id, task}]
				}
				r.Invalidate(task)
			case "resume":
				end(t, r)
				runs[0] = must(s.Resume(r.id))
			case "switch":
				check(t, r.flush())
				runs[0], runs[1] = runs[1], r
			}
			if got, want := recall(runs[0], key), journal[[2]string{runs[0].id, key}]; fmt.Sprint(got) != fmt.Sprint(want) {
				rt.Fatalf("Entry gave %v, want %v", got, want)
			}
		}
	})
}

func TestBatchesLandUnasked(t *testing.T) {
	dir := t.TempDir()
	r, other := begin(open(t, dir), "one"), open(t, dir)
	for i := range 2 {
		r.Append(number(i))
		for len(events(other, "one")) <= i {
			runtime.Gosched()
		}
	}
	same(t, events(other, "one"), []string{"0", "1"})
}

func TestAStalledDiskHoldsUpOnlyAFullBatch(t *testing.T) {
	s := open(t, t.TempDir())
	r := begin(s, "one")
	s.writing.Lock()
	resume := sync.OnceFunc(s.writing.Unlock)
	defer resume()
	await := func(condition func() bool) {
		for met := false; !met; runtime.Gosched() {
			r.mu.Lock()
			met = condition()
			r.mu.Unlock()
		}
	}

	value := raw(`"v"`)
	r.SaveEntry(Entry{"k", "path", Done, value})
	await(func() bool { return r.pending.size == 0 })
	r.SaveCall("k", "task", value)
	value[1] = 'w'

	var taken atomic.Int32
	var writer sync.WaitGroup
	writer.Go(func() {
		for range 5 {
			r.Append(filler(maxBatchBytes / 4))
			taken.Add(1)
		}
	})
	await(func() bool { return r.pending.size >= maxBatchBytes })
	same(t, taken.Load(), 3)
	resume()
	writer.Wait()
	same(t, len(events(s, "one")), 5)
	same(t, recall(r, "k"), Entry{"k", "path", Done, raw(`"v"`)})
	same(t, call(r, "k", "task", false), `"v"`)
}

func TestManyGoroutinesShareARun(t *testing.T) {
	s := open(t, t.TempDir())
	r := begin(s, "one")
	var tasks sync.WaitGroup
	for task := range 16 {
		tasks.Go(func() {
			key := fmt.Sprint(task)
			for i := range 20 {
				r.Append(number(i))
				r.SaveEntry(Entry{key, "", Done, number(i)})
				r.SaveCall(key, key, number(i))
				if i == task {
					_ = r.SaveEntryNow(Entry{Key: "writer"})
				}
				if e, reply := recall(r, key), call(r, key, key, true); string(e.Value) != fmt.Sprint(i) || reply != fmt.Sprint(i) {
					t.Errorf("wrote %d, read %s and %s", i, e.Value, reply)
				}
			}
		})
	}
	tasks.Wait()
	end(t, r)
	same(t, len(events(s, "one")), 16*20)
}

func BenchmarkSaveEntryNow(b *testing.B) {
	r := begin(open(b, b.TempDir()), "one")
	for i := 0; b.Loop(); i++ {
		check(b, r.SaveEntryNow(Entry{Key: fmt.Sprint(i), State: Started}))
	}
}
