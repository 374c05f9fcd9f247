package journal

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/run/store"
)

// Earlier is the work that a run with a mended skill did before this resume.
type Earlier struct {
	Mend
	mended bool
	steps  map[string]map[string]work // by the path in the plan, and then by place
	byKey  map[string]work
	passed map[string]bool // the paths that have ended well

	claimed, told sync.Map    // the keys that a task of this resume has taken; the steps that the person has heard of
	settled       sync.Map    // the loops in which no work is left that could be another item's
	displaced     sync.Map    // by key, the work without known items whose path has another task now
	wrote         atomic.Bool // a writer has run, so what commands read before may be stale
	asking        sync.Mutex
	answers       map[string]bool // by step, for all its items and rounds
}

// A work is a task's entry. Without a Key it stands for an agent that made writing calls, and did not finish.
type work struct {
	store.Entry
	items  []string // the ids of the items around a writer, if the run stored them
	logged bool     // its agent's writes are known one by one, so another try at its path repeats none
}

// place tells a step's tasks apart whatever it is called: by their items' ids or, without those, by their indexes.
func place(path string, items []string) string {
	if items != nil {
		path = ir.WithoutItems(path)
	}
	return strings.Join(items, " ") + ir.Counters(path)
}

// itemsOf returns the ids of the items around a writer.
func itemsOf(job *engine.Job) (ids []string) {
	if job.Writes {
		for _, item := range job.Items() {
			ids = append(ids, item.ID())
		}
	}
	return ids
}

// noteItems stores which items a writer works on, as a mend may change both its content and its index.
func (r *recorder) noteItems(job *engine.Job, key string) error {
	if ids := itemsOf(job); ids != nil && job.Isolation == nil && ir.Caller(job.Path) == "" {
		return r.storage.write(doneEntry(itemsPrefix+key, job.Path, ids), false)
	}
	return nil
}

func readEarlier(s *store.Store, id string, mend *Mend) (*Earlier, error) {
	e := &Earlier{Mend: *cmp.Or(mend, &Mend{}), mended: mend != nil, steps: map[string]map[string]work{}, byKey: map[string]work{}, passed: map[string]bool{}, answers: map[string]bool{}}
	began := map[string]bool{}
	err := Replay(s, id, func(event engine.Event) {
		if event.Kind == engine.StepFinished && event.Status == engine.OK {
			e.passed[event.Path] = true
		} else if event.Kind == engine.ToolCalled && toolname.Writes(event.Title) {
			began[outermostJob(event.Path)] = true
		}
	})
	if err != nil {
		return nil, err
	}
	entries, err := s.Entries(id)
	logged, itemsByKey, itemsByPath := map[string]bool{}, map[string][]string{}, map[string][][]string{}
	for _, entry := range entries {
		var ids []string
		if path, _, _ := strings.Cut(entry.Path, "@"); strings.HasPrefix(entry.Key, writePrefix) {
			logged[path] = true
		} else if key, ok := strings.CutPrefix(entry.Key, itemsPrefix); ok && json.Unmarshal(entry.Value, &ids) == nil {
			itemsByKey[key], itemsByPath[entry.Path] = ids, append(itemsByPath[entry.Path], ids)
		}
	}
	for path := range began {
		if itemsByPath[path] == nil {
			e.add(work{store.Entry{Path: path}, nil, logged[path]})
		}
		for _, ids := range itemsByPath[path] {
			e.add(work{store.Entry{Path: path}, ids, logged[path]})
		}
	}
	for _, entry := range entries {
		var rec struct{ Done bool }
		if strings.HasPrefix(entry.Key, taskPrefix) && ir.Caller(entry.Path) == "" &&
			(entry.State != store.Failed || e.passed[entry.Path] && json.Unmarshal(entry.Value, &rec) == nil && rec.Done) {
			entry.Value = nil // it is read again if it is needed
			e.add(work{Entry: entry, items: itemsByKey[entry.Key]})
		}
	}
	return e, err
}

func outermostJob(path string) string {
	for ir.Caller(path) != "" {
		path = ir.Caller(path)
	}
	return path
}

// stepOf returns the path in the plan of the step that a task belongs to.
func stepOf(path string) string {
	step, _ := ir.CutInline(ir.PlanPath(path))
	return step
}

func (e *Earlier) add(w work) {
	step := stepOf(w.Path)
	if e.steps[step] == nil {
		e.steps[step] = map[string]work{}
	}
	e.steps[step][place(w.Path, w.items)], e.byKey[w.Key] = w, w
}

// find returns what a step did at a place, unless a task has taken that.
func (e *Earlier) find(step, place string) (work, bool) {
	w, found := e.steps[step][place]
	_, taken := e.claimed.Load(w.Key)
	return w, found && !taken
}

// match returns what a step did that a task would do again. It is not sure of work that may as well be another item's or round's.
func (e *Earlier) match(step string, job *engine.Job) (w work, found, sure bool) {
	ids := itemsOf(job)
	if w, found = e.find(step, place(job.Path, ids)); found || !job.Writes {
		return w, found, true
	}
	loop := step + " " + place(ir.FirstPath(job.Path), ids[:max(len(ids)-1, 0)])
	if _, settled := e.settled.Load(loop); !settled {
		for place := range e.steps[step] {
			if w, found = e.find(step, place); found && w.mayBe(job) {
				return w, true, false
			}
		}
	}
	e.settled.Store(loop, true)
	return work{}, false, true
}

// mayBe reports whether work at another place may be a writer's own: a loop was put around its step or taken away,
// its item is not known, or its item is gone from the list, perhaps only to come in another form.
func (w work) mayBe(job *engine.Job) bool {
	_, isInline := ir.CutInline(job.Path)
	_, wasInline := ir.CutInline(w.Path)
	items := job.Items()
	switch {
	case isInline != wasInline:
		return false
	case len(items) != len(w.items), nesting(job.Path) != nesting(w.Path):
		return true
	}
	for i, item := range items {
		if item.ID() != w.items[i] {
			return !item.ListHas(w.items[i])
		}
	}
	return false
}

// nesting is the same for paths that lie in the same kinds of loops.
func nesting(path string) string {
	step, _ := ir.CutInline(path)
	return ir.Counters(ir.FirstPath(step))
}

// displace notes that a writer is not the one that its path had, and returns the key of displaced work that is the writer's own, or "".
func (e *Earlier) displace(job *engine.Job) (key string) {
	if w, found := e.find(stepOf(job.Path), place(job.Path, nil)); found {
		e.displaced.Store(w.Key, w)
	}
	for _, value := range e.displaced.Range {
		w, task := value.(work), *job.Task
		if task.Path = w.Path; stepOf(w.Path) == stepOf(job.Path) && Key(&task) == w.Key && e.claim(w.Key) {
			e.displaced.Delete(w.Key)
			return w.Key
		}
	}
	return ""
}

// isFor reports whether the entry of a key is work that a writer may take for its own, and takes it.
func (e *Earlier) isFor(key string, job *engine.Job) bool {
	w, found := e.byKey[key]
	return found && (slices.Equal(w.items, itemsOf(job)) || w.mayBe(job)) && e.claim(key)
}

// claim reports whether no task of this resume has had an entry yet.
func (e *Earlier) claim(key string) bool {
	_, taken := e.claimed.LoadOrStore(key, true)
	return !taken
}
