package engine

import (
	"errors"
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/lang/shape"
	"skillrun/planner"
)

var seeds = flag.Uint64("seeds", 1000, "how many skills the property test generates")

// A taskInput is all that a task was handed.
type taskInput struct {
	Kind, System, Text string
	History            []string
	Readonly, Writes   bool
	Workspace          int // the writers that ran before it
}

// A fakeWorker does tasks. What comes of one depends on its path, its attempt and what it was given.
type fakeWorker struct {
	seed    uint64
	writers int
	calls   map[string][]taskInput
}

func newFakeWorker(seed uint64) *fakeWorker {
	return &fakeWorker{seed: seed, calls: map[string][]taskInput{}}
}

func hash(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprint(h, parts...)
	return h.Sum64() >> 16
}

// digest is a short word whose length varies too.
func digest(texts []string) string {
	word := strconv.FormatUint(hash(strings.Join(texts, "|"), "spread the last byte")|1<<40, 36)
	return word[len(word)-3-int(word[len(word)-1])%3:]
}

func agrees(answer string) bool { return len(answer)%3 != 0 }

func (w *fakeWorker) do(path string, g taskInput) (answer string, ok bool) {
	if g.Workspace = w.writers; g.Writes {
		w.writers++
	}
	w.calls[path] = append(w.calls[path], g)
	fate := hash(path, w.seed, "spread the last byte") % 100
	return digest([]string{path, g.Text}), fate >= 22 || fate >= 7 && len(w.calls[path]) > 1
}

func formatExchange(e Exchange) string {
	return fmt.Sprintf("%s turn=%t text=%q result=%s failed=%t", e.Step, e.Turn, e.Text, shape.Text(e.Result), e.Error != "")
}

// answer has the world do a task of the scheduler's.
func (w *fakeWorker) answer(task *Task) completion {
	g := taskInput{Readonly: task.Readonly, Writes: task.Writes}
	switch {
	case task.Command != nil:
		g.Kind, g.Text = "run", "Do "+task.Command.Values[0]
	case task.Action != nil:
		g.Kind, g.Text = "uses", task.Action.With.(map[string]any)["text"].(string)
	case task.Question != nil && task.Question.Output.IsBool():
		g.Kind, g.Text = "confirm", task.Question.Text
	case task.Question != nil:
		g.Kind, g.Text = "ask", task.Question.Text
	default:
		if g.Kind, g.System, g.Text = "turn", task.Prompt.System, task.Prompt.Text; task.Prompt.Fork {
			g.Kind = "fork"
		}
		for _, e := range task.Prompt.History {
			g.History = append(g.History, formatExchange(e))
		}
	}
	answer, ok := w.do(task.Path, g)
	switch {
	case g.Kind == "run" && (ok || len(answer) > 3):
		return completion{task: task, value: exited(map[bool]int{false: 1}[ok], answer+"\n")}
	case !ok:
		return completion{task: task, err: errors.New("scripted failure")}
	case g.Kind == "confirm":
		return completion{task: task, value: agrees(answer)}
	}
	return completion{task: task, value: answer}
}

// An observation is what must not depend on the order in which tasks complete.
type observation struct {
	Status       Status
	Value, Cause string
	Calls        map[string][]taskInput
}

func (r *reference) run(top *stepSpec, arguments string) observation {
	whole := r.skill(top, "", refScope{arguments: arguments})
	v := observation{Status: whole.status, Value: shape.Text(whole.value), Cause: whole.cause, Calls: r.calls}
	r.reach("failed run with a result", whole.status == Failed && whole.value != nil)
	if r.reach("rejected run", whole.status == OK && whole.rejected) {
		v.Status = Rejected
	} else if r.reach("partial run", whole.status == OK && whole.partial) {
		v.Status = Partial
	}
	return v
}

// driveRandomly drives a scheduler with so many tasks open at most, and completes them in a random order.
func driveRandomly(t *testing.T, s *Scheduler, w *fakeWorker, random *rand.Rand, room int) observation {
	var open []completion
	succeeded := map[string]bool{}
	for {
		if len(open) < room {
			if task := s.Next(); task != nil {
				if len(open) > 0 && (task.Writes || open[0].task.Writes) {
					t.Errorf("%s overlaps %s, and one of them writes", task.Path, open[0].task.Path)
				}
				if succeeded[task.Path] {
					t.Errorf("%s is repeated after it succeeded", task.Path)
				}
				if open = append(open, w.answer(task)); task.Attempt != len(w.calls[task.Path]) {
					t.Errorf("attempt %d of %s is numbered %d", len(w.calls[task.Path]), task.Path, task.Attempt)
				}
				continue
			}
		}
		if len(open) == 0 {
			break
		}
		i := random.IntN(len(open))
		c := open[i]
		open = slices.Delete(open, i, i+1)
		status, isCommand := c.value.(map[string]any)
		succeeded[c.task.Path] = c.err == nil && (!isCommand || status["code"] == 0)
		s.Complete(c.task, c.value, c.err)
	}
	result, ended := s.Result()
	if !ended {
		t.Error("no task is left, and the run has not ended")
	}
	v := observation{Status: result.Status, Value: "null", Calls: w.calls}
	if result.HasValue {
		v.Value = shape.Text(result.Value)
	}
	if step, ok := errors.AsType[*StepError](result.Err); ok {
		v.Cause = step.Path
	}
	return v
}

func TestSchedulerMeansWhatTheSkillReadsLike(t *testing.T) {
	vocabulary, workspace, reached := echoVocabulary(), t.TempDir(), map[string]int{}
	vocabulary.AddFunction("digest", digest)
	for seed := range *seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
		top := g.skill("main", 0)
		plan := compileIn(t, workspace, g.files, vocabulary)
		for variant := range uint64(2) {
			r := &reference{fakeWorker: newFakeWorker(2*seed + variant), fix: variant == 1, reached: reached}
			compare(t, plan, r, top, []string{"", "the arguments"}[g.IntN(2)])
			if t.Failed() {
				t.Fatalf("seed %d, fix %t:\n%s", seed, r.fix, strings.Join(slices.Sorted(maps.Values(g.files)), "\n\n"))
			}
		}
	}
	for _, feature := range slices.Sorted(maps.Keys(reached)) {
		if t.Logf("%6d %s", reached[feature], feature); reached[feature] < 3 {
			t.Errorf("the generator hardly reaches this: %s", feature)
		}
	}
}

func compare(t *testing.T, plan *planner.Plan, r *reference, top *stepSpec, arguments string) {
	shuffled := func(order uint64, room int) (events []Event) {
		observe := func(e Event) { events = append(events, e) }
		s := newScheduler(Options{Concurrency: room, Observe: observe}, func() error { return nil })
		s.begin(&node{}, plan, map[string]any{"fix": r.fix}, scope{arguments: arguments})
		got := driveRandomly(t, s, newFakeWorker(r.seed), rand.New(rand.NewPCG(order, r.seed)), room)
		r.fakeWorker, r.records, r.begun = newFakeWorker(r.seed), map[string]refResult{}, itemsBegun(events)
		if want := r.run(top, arguments); !reflect.DeepEqual(got, want) {
			t.Errorf("with %d tasks at a time (-reference +scheduler):\n%s", room, cmp.Diff(want, got))
		}
		checkAllFinish(t, events)
		return events
	}
	for order, room := range []int{1, 3, 1000} {
		if shuffled(uint64(order), room); t.Failed() {
			return
		}
	}
	if first, second := shuffled(9, 1000), shuffled(9, 1000); !reflect.DeepEqual(first, second) {
		t.Errorf("the same order gave other events:\n%s", cmp.Diff(first, second))
	}
}

// itemsBegun counts, for each run of each loop, the items that it or an earlier attempt began.
func itemsBegun(events []Event) map[string][]int {
	begun := map[string][]int{}
	for _, e := range events {
		if e.Kind == FannedOut {
			begun[e.Path] = append(begun[e.Path], slices.Max(append([]int{0}, begun[e.Path]...)))
		} else if e.Kind == StepFinished && strings.HasSuffix(e.Path, "]") {
			runs := begun[e.Path[:strings.LastIndexByte(e.Path, '[')]]
			runs[len(runs)-1] = max(runs[len(runs)-1], e.Order[len(e.Order)-1]+1)
		}
	}
	return begun
}
