package engine

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A fakeTree maps the names of files to their text.
type fakeTree map[string]string

// mergeInto applies the changes from base to t, unless ours has another change to one of their files.
func (t fakeTree) mergeInto(ours, base fakeTree) bool {
	for name, text := range t {
		if text != base[name] && ours[name] != base[name] && ours[name] != text {
			return false
		}
	}
	for name, text := range t {
		if text != base[name] {
			ours[name] = text
		}
	}
	return true
}

// write does the command of a step for some items. What it writes depends on all that it sees.
func (t fakeTree) write(seed uint64, what string) (ok bool) {
	t[fmt.Sprint("file", hash(seed, what, "spread the last byte")%8)] = digest([]string{what, fmt.Sprint(t)})
	return hash(what, seed, "spread the last byte")%6 != 0
}

// A writerSpec is a generated command, or a group of them. Each has `on_error: continue`, or else fails all around it.
type writerSpec struct {
	id                         string
	items                      int // 0 without `for`
	isolated, keeps, continues bool
	steps                      []*writerSpec
}

func generateWriters(g *generator, depth int) (specs []*writerSpec) {
	for range 1 + g.IntN(2) {
		s := &writerSpec{id: g.id(), items: g.IntN(5), isolated: g.chance(65), continues: g.chance(70)}
		if s.keeps = s.isolated && g.chance(15); depth < 2 && g.chance(40) {
			s.steps = generateWriters(g, depth+1)
		}
		specs = append(specs, s)
	}
	return specs
}

func (s *writerSpec) lines(level int, items string) []string {
	line := strings.Repeat("#", level) + " " + s.id + " | id: " + s.id
	if s.items > 0 {
		line, items = line+fmt.Sprintf(" | for: x%s in 1..%d", s.id, s.items), items+"-{{ x"+s.id+" }}"
	}
	for _, key := range []struct {
		set  bool
		text string
	}{{s.isolated, "isolation: worktree"}, {s.keeps, "merge: none"}, {s.continues, "on_error: continue"}, {s.steps == nil, "run: echo " + items}} {
		if key.set {
			line += " | " + key.text
		}
	}
	lines := []string{line}
	for _, inner := range s.steps {
		lines = append(lines, inner.lines(level+1, items)...)
	}
	return lines
}

// interpretWriters runs steps from top to bottom, and one item after another.
func interpretWriters(specs []*writerSpec, t fakeTree, seed uint64, items string, reached map[string]int) bool {
	for _, s := range specs {
		base, passed := maps.Clone(t), true
		for i := 1; i <= max(s.items, 1) && (passed || s.isolated); i++ {
			own, items := t, items
			if s.items > 0 {
				items += fmt.Sprint("-", i)
			}
			if s.isolated {
				own = maps.Clone(base)
			}
			ok := s.steps == nil && own.write(seed, s.id+items) || s.steps != nil && interpretWriters(s.steps, own, seed, items, reached)
			if ok && s.isolated && !s.keeps {
				ok = own.mergeInto(t, base)
				reached[fmt.Sprint("merged ", ok)]++
			}
			passed = passed && (ok || s.continues)
		}
		if !passed {
			return false
		}
	}
	return true
}

// A fakeDisk has the workspace under "", and each worktree under its name.
type fakeDisk struct {
	trees, bases, closed map[string]fakeTree
	maxOpen              int
}

// do does a task at the moment of its completion.
func (d *fakeDisk) do(task *Task, seed uint64) (any, error) {
	name := ""
	if task.Worktree != nil {
		name = task.Worktree.Name
	}
	switch {
	case d.trees[name] == nil && (task.Isolation == nil || task.Isolation.Do != OpenWorktree):
		panic(task.Path + " has a worktree that is not open")
	case task.Command != nil:
		step := task.Path[strings.LastIndexByte(task.Path, '.')+1:]
		step, _, _ = strings.Cut(step, "[")
		if !d.trees[name].write(seed, strings.Join(append([]string{step}, task.Command.Values...), "-")) {
			return nil, errors.New("scripted failure")
		}
		return exited(0, ""), nil
	case task.Isolation.Do == OpenWorktree:
		if d.bases[name] != nil {
			panic(task.Path + " has the worktree of another item")
		}
		d.bases[name], d.trees[name] = maps.Clone(d.trees[task.Worktree.Outer]), maps.Clone(d.trees[task.Worktree.Outer])
		d.maxOpen = max(d.maxOpen, len(d.trees)-1)
		return name, nil
	case task.Isolation.Do == CloseWorktree:
		d.closed[name] = d.trees[name]
		delete(d.trees, name)
		return map[string]any{"id": name, "path": name, "files": []any{}, "text": ""}, nil
	}
	var problems []any
	for _, id := range task.Isolation.Patches {
		problems = append(problems, map[bool]string{false: "it conflicts"}[d.closed[id].mergeInto(d.trees[name], d.bases[id])])
	}
	return problems, nil
}

func TestIsolatedItemsGiveOneTreeInAnyOrderOfCompletion(t *testing.T) {
	workspace, reached := t.TempDir(), map[string]int{}
	for seed := range *seeds / 4 {
		specs := generateWriters(&generator{Rand: rand.New(rand.NewPCG(seed, 0))}, 0)
		var lines []string
		for _, s := range specs {
			lines = append(lines, s.lines(2, "")...)
		}
		plan, want := compileIn(t, workspace, map[string]string{"main": steps(lines...)}, nil), fakeTree{}
		passed := interpretWriters(specs, want, seed, "", reached)

		for order, room := range []int{1, 3, 1000, 1000} {
			d, random := &fakeDisk{trees: map[string]fakeTree{"": {}}, bases: map[string]fakeTree{}, closed: map[string]fakeTree{}}, rand.New(rand.NewPCG(seed, uint64(order)))
			s := newScheduler(Options{}, func() error { return nil })
			s.begin(&node{}, plan, nil, scope{})
			for open := []*Task{}; ; {
				for len(open) < room {
					task := s.Next()
					if task == nil {
						break
					}
					open = append(open, task)
				}
				if len(open) == 0 {
					break
				}
				i := random.IntN(len(open))
				value, err := d.do(open[i], seed)
				s.Complete(open[i], value, err)
				open = slices.Delete(open, i, i+1)
			}
			result, _ := s.Result()
			if diff := cmp.Diff(map[string]fakeTree{"": want}, d.trees); diff != "" || passed != (result.Status != Failed) {
				t.Fatalf("seed %d, with %d tasks at a time, ends as %s (-reference +scheduler):\n%s\n%s", seed, room, result.Status, diff, steps(lines...))
			}
			reached[fmt.Sprint("overlap ", d.maxOpen > 3)]++
		}
	}
	for _, feature := range []string{"merged true", "merged false", "overlap true"} {
		if reached[feature] < 3 {
			t.Errorf("the generator hardly reaches this: %s", feature)
		}
	}
}
