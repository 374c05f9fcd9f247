package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// A Worktree is the copy of the workspace that an isolated step or item has to itself.
type Worktree struct {
	// Name is the same on a resume, also if the item has moved in its list.
	Name string `json:"name"`
	// Outer names the worktree that it is a copy of, or is "" for the workspace.
	Outer string `json:"outer,omitempty"`
	// Origin is shared by the items of one run of a loop, which all begin with the same files.
	Origin string `json:"origin,omitempty"`
}

// An Isolation is something to do with a task's Worktree. Doing it again must change nothing more.
type Isolation struct {
	Do IsolationKind `json:"do"`
	// Reuse, for CloseWorktree, says that another worktree is about to be opened, which could take over its folder.
	Reuse bool `json:"reuse,omitempty"`
	// The others are for MergePatches. Step is the same each time that one step merges.
	Patches []string `json:"patches,omitempty"` // their ids
	Step    string   `json:"step,omitempty"`
	Final   bool     `json:"final,omitempty"` // a patch that is merged need not be kept
}

// IsolationKind says what an Isolation does.
type IsolationKind string

// The kinds, with their results. A Journal sees only MergePatches.
const (
	OpenWorktree  IsolationKind = "open"  // the name that the worktree has, which may differ from the one that was asked for
	CloseWorktree IsolationKind = "close" // its patch: an object of id, files, text and path
	MergePatches  IsolationKind = "merge" // for each patch, why it was left out, or ""; without a Worktree they go into the workspace
)

// journaled reports whether a Journal is told of the task. A worktree keeps its own state, which changes without its task changing.
func (t *Task) journaled() bool { return t.Isolation == nil || t.Isolation.Do == MergePatches }

var errNoWorktrees = errors.New("the run's Runner makes no worktrees")

func shortHash(parts ...any) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(shape.JSON(parts))))
}

// place names a run of a step by what the items around it are, and not by where they stand in their lists.
func (sc scope) place(n *node) string {
	return shortHash(sc.items, ir.WithoutItems(n.path), sc.worktreeName())
}

func (sc scope) worktreeName() string { return cmp.Or(sc.worktree, &Worktree{}).Name }

// isolates reports whether a step asks for worktrees.
func (s *Scheduler) isolates(step *ir.Step, sc scope) (bool, error) {
	if step.Isolation == nil {
		return false, nil
	}
	value, err := step.Isolation.Eval(sc.lookup)
	return value == ir.InWorktree || value == ir.PreferablyInWorktree && !s.spread, err
}

// isolateItems gives each item of the loop a worktree, if its step asks for that. Such items need not take turns.
func (l *forLoop) isolateItems() error {
	isolated, err := l.isolates(l.n.step, l.sc)
	if isolated {
		l.n.attempts++
		l.origin = shortHash(l.sc.place(l.n), l.n.attempts, l.sc.callers)
		l.spares[l.origin] = &spares{loop: l}
		l.width = max(DefaultConcurrency, l.concurrency) // each takes room on the disk
	} else if l.sc.skill.order.Writes(l.n.step, l.sc.readonly) {
		l.serial = true
	}
	return err
}

// spares counts the closed worktrees of a loop that wait for an item. It is nil for a step that is no loop.
type spares struct {
	loop  *forLoop
	count int
}

func (s *spares) take() {
	if s != nil && s.count > 0 {
		s.count--
	}
}

// keep reports whether an item that is not open yet has use for one more, and if so counts it.
func (s *spares) keep() bool {
	if s == nil || len(s.loop.items)-len(s.loop.values) <= s.count {
		return false
	}
	s.count++
	return true
}

// identify adds an item to those that a scope is in, if a worktree will be named after it.
func (l *forLoop) identify(sc scope, item any) scope {
	sc.origin = l.origin
	if l.n.step.Traits&ir.Isolates != 0 {
		if l.alike == nil {
			l.alike = map[string]int{}
		}
		name := shortHash(item)
		l.alike[name]++
		sc.items = shortHash(sc.items, name, l.alike[name])
	}
	return sc
}

// isolate runs a step, or an item of it, in a worktree if it asks for one. The result then has its patch.
// A step that is no loop is merged here, and the items of a loop by mergeItems.
func (s *Scheduler) isolate(n *node, sc scope, then func(stepResult)) {
	step, origin := n.step, sc.origin
	sc.origin = ""
	asked, err := origin != "", error(nil)
	if step.For == nil {
		asked, err = s.isolates(step, sc)
	}
	if err != nil {
		then(n.failed(err))
		return
	}
	if !asked || s.dryRun || !sc.skill.order.Writes(step, sc.readonly) { // it needs no worktree
		s.repeat(n, sc, func(r stepResult) {
			then(r.withPatch(step, map[string]any{"id": "", "files": []any{}, "text": "", "path": ""}))
		})
		return
	}
	inside := sc
	inside.worktree = &Worktree{Name: sc.nameWorktree(n), Outer: sc.worktreeName(), Origin: origin}
	spares := s.spares[origin]
	spares.take()
	s.manage(n, inside, Isolation{Do: OpenWorktree}, func(opened stepResult) {
		name, _ := opened.value.(string)
		if opened.status == OK && !strings.HasPrefix(name, inside.worktree.Name) {
			opened = n.failed(errNoWorktrees)
		}
		if opened.status != OK {
			then(opened)
			return
		}
		inside.worktree = &Worktree{Name: name, Outer: sc.worktreeName()}
		s.queue(n.order, func() {
			s.repeat(n, inside, func(r stepResult) {
				s.manage(n, inside, Isolation{Do: CloseWorktree, Reuse: spares.keep()}, func(closed stepResult) { s.closed(n, sc, r, closed, then) })
			})
		})
	})
}

// nameWorktree names the worktree of a step or an item. A step that merges nothing starts afresh if it is given other values.
func (sc scope) nameWorktree(n *node) string {
	parts := []any{sc.place(n), sc.arguments}
	if n.step.KeepsPatches && n.step.For == nil {
		for _, id := range n.step.After {
			value, _ := sc.lookup(expression.Ref{Kind: expression.Value, Name: id})
			patches, _ := sc.lookup(expression.Ref{Kind: expression.Patches, Name: id})
			parts = append(parts, value, patches)
		}
	}
	return shortHash(parts...)
}

// closed goes on with the result of an isolated step or item, once its worktree is closed.
func (s *Scheduler) closed(n *node, sc scope, r, closed stepResult, then func(stepResult)) {
	patch, _ := closed.value.(map[string]any)
	switch {
	case closed.status != OK:
		if r.status == OK && closed.status == Failed {
			s.emit(Event{Kind: Patched, Path: n.path, Status: Failed})
		}
		r.include(closed)
	case r.status == OK && !r.rejected:
		r = r.withPatch(n.step, patch)
		if n.step.KeepsPatches {
			s.report(n.path, patch, "kept")
		} else if n.step.For == nil {
			s.merge(n, sc, r.patches, true, func(problems []error, merged stepResult) {
				r.include(merged)
				then(s.merged(n, r, problems[0], merged))
			})
			return
		}
	case patch["path"] == "":
	case r.status == Failed:
		r.err = &StepError{r.err.Path, keptError{r.err.Err, patch}}
	default:
		s.emit(Event{Kind: Warned, Path: n.path, Message: keptError{errors.New("it did not end well"), patch}.Error()})
	}
	then(r)
}

// withPatch gives a result its patch, as patches(ID) lists it.
func (r stepResult) withPatch(step *ir.Step, patch map[string]any) stepResult {
	if r.status == OK {
		patch["item"], patch["result"] = "", r.valueAs(step.Each)
		r.patches = []any{patch}
	}
	return r
}

// A keptError says why a patch was not merged, and where it is.
type keptError struct {
	error
	patch map[string]any
}

func (e keptError) Unwrap() error { return e.error }

func (e keptError) Error() string {
	return fmt.Sprintf("%v; its changes are not merged, and are kept in %s", e.error, e.patch["path"])
}

// manage hands out an Isolation. It is no part of the step's own work, so no timeout and no split applies.
func (s *Scheduler) manage(n *node, sc scope, isolation Isolation, then func(stepResult)) {
	sc.timeouts, sc.split = nil, nil
	s.queue(n.order, func() {
		if s.halted != nil { // the worktree stays for a resume
			then(stepResult{status: Blocked})
			return
		}
		s.submit(n, sc, &Task{Isolation: &isolation}, then)
	})
}

// merge merges patches into the scope's worktree, or into the workspace. Then gets the problem of each patch or nil, and how the task ended.
func (s *Scheduler) merge(n *node, sc scope, patches []any, final bool, then func([]error, stepResult)) {
	problems, request := make([]error, len(patches)), Isolation{Do: MergePatches, Step: sc.place(n), Final: final}
	var asked []int
	for i, patch := range patches {
		if patch := patch.(map[string]any); patch["id"] != "" && patch["path"] != "" {
			asked, request.Patches = append(asked, i), append(request.Patches, shape.Text(patch["id"]))
		}
	}
	if asked == nil {
		then(problems, stepResult{status: OK})
		return
	}
	s.manage(n, sc, request, func(r stepResult) {
		whys, _ := r.value.([]any)
		if r.status == OK && len(whys) != len(asked) {
			r = n.failed(errNoWorktrees)
		}
		for j, i := range asked {
			if r.status == Failed {
				problems[i] = r.err.Err
			} else if r.status == OK && whys[j] != "" {
				problems[i] = errors.New(shape.Text(whys[j]))
			}
		}
		then(problems, stepResult{status: r.status, err: r.err})
	})
}

// merged returns the result of an isolated step or item after the merge of its patch.
func (s *Scheduler) merged(n *node, r stepResult, problem error, task stepResult) stepResult {
	patch := r.patches[0].(map[string]any)
	if problem != nil {
		s.emit(Event{Kind: Patched, Path: n.path, Status: Failed})
		return n.failed(keptError{problem, patch})
	}
	if task.status == OK {
		s.report(n.path, patch, "merged")
	}
	return r
}

// report says what became of a patch that has changes.
func (s *Scheduler) report(path string, patch map[string]any, outcome string) {
	if files, _ := patch["files"].([]any); len(files) > 0 {
		message := fmt.Sprintf("%s its changes to %d files", outcome, len(files))
		if len(files) == 1 {
			message = fmt.Sprintf("%s its change to %s", outcome, files[0])
		}
		if outcome == "kept" {
			message += fmt.Sprint(" in ", patch["path"])
		}
		s.emit(Event{Kind: Patched, Path: path, Status: OK, Message: message})
	}
}

// mergeItems merges the patches of the loop's items in their order, fails the items whose patch is left out, and ends the loop.
func (l *forLoop) mergeItems() {
	delete(l.spares, l.origin)
	items := l.patched
	slices.SortFunc(items, func(a, b isolatedItem) int { return a.index - b.index })
	var patches []any
	for _, item := range items {
		patches = append(patches, item.patches...)
	}
	end := func(merged stepResult) {
		r := l.merge()
		r.include(merged)
		for _, item := range items {
			if item.status == OK {
				r.patches = append(r.patches, item.patches...)
			}
		}
		l.then(r)
	}
	if l.n.step.KeepsPatches {
		end(stepResult{status: OK})
		return
	}
	l.Scheduler.merge(l.n, l.sc, patches, true, func(problems []error, merged stepResult) {
		for i, item := range items {
			if r := l.merged(item.node, item.stepResult, problems[i], merged); problems[i] != nil {
				l.finish(item.node, r)
				l.exceptions[item.index] = item.stepResult
			}
		}
		end(merged)
	})
}

// An isolatedItem is an item of a loop that has a patch.
type isolatedItem struct {
	*node
	index int
}

// collect notes an item that has finished.
func (l *forLoop) collect(item *node, i int) {
	if item.status == OK && item.patches != nil {
		item.patches[0].(map[string]any)["item"] = l.items[i]
		l.patched = append(l.patched, isolatedItem{item, i})
	}
}

// apply merges the patches that an `apply` step names. One that is left out makes the step fall short.
func (s *Scheduler) apply(n *node, sc scope, then func(stepResult)) error {
	value, err := s.compute(n, sc, n.step.Result)
	patches, isList := value.([]any)
	if err != nil {
		return err
	}
	if !isList || slices.ContainsFunc(patches, func(p any) bool { object, _ := p.(map[string]any); return object["id"] == nil }) {
		return fmt.Errorf("`apply` needs a list of patches, and `%s` gave %s", n.step.Result.Source, shape.Of(value))
	}
	if sc.readonly { // in a plan that a job called, which the planner did not see
		return errors.New("`apply` writes, and the step that called this skill may not")
	}
	s.merge(n, sc, patches, false, func(problems []error, r stepResult) {
		applied, conflicted := []any{}, []any{}
		for i, p := range patches {
			patch := p.(map[string]any)
			if problems[i] == nil {
				applied = append(applied, patch)
				continue
			}
			patch = maps.Clone(patch)
			patch["error"] = problems[i].Error()
			conflicted = append(conflicted, patch)
			r.partial, r.shortfall = true, cmp.Or(r.shortfall, &StepError{n.path, keptError{fmt.Errorf("a patch is left out, as %w", problems[i]), patch}})
		}
		r.value, r.hasValue = map[string]any{"applied": applied, "conflicted": conflicted}, r.status == OK
		then(r)
	})
	return nil
}
