package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A reference runs a stepSpec top to bottom, one step at a time. It shares no logic with the
// scheduler or the planner.
type reference struct {
	*fakeWorker
	fix     bool
	records map[string]refResult // by path
	begun   map[string][]int     // how many items each run of a loop began, which after a fail is the scheduler's choice
	reached map[string]int
}

// A refResult is how a step ended.
type refResult struct {
	status                       Status
	value                        any // nil for none
	cause                        string
	failedItems                  []string
	continued, partial, rejected bool
	stopped, failed              bool // by a stop, and by a fail
	exchanges                    []Exchange
}

func (r refResult) passed() bool { return r.status != Blocked && (r.status != Failed || r.continued) }

// add counts a part's troubles towards the whole.
func (r *refResult) add(part refResult) {
	r.partial, r.rejected, r.failed = r.partial || part.partial, r.rejected || part.rejected, r.failed || part.failed
	if !part.passed() && r.status != Failed {
		r.status, r.cause = part.status, part.cause
	}
}

// A refScope is what a step sees.
type refScope struct {
	variables        map[string]string
	paths, verdicts  map[string]string // by id: the step's path, and that of the step that decides whether it failed
	above            []refResult
	skill            *stepSpec
	intro, arguments string
	skillArguments   string
	readonly         bool
}

func (p refScope) with(name, value string) refScope {
	p.variables = maps.Clone(p.variables)
	p.variables[name] = value
	return p
}

// apart keeps the ids of a repeating group to itself.
func (p refScope) apart() refScope {
	p.paths, p.verdicts = maps.Clone(p.paths), maps.Clone(p.verdicts)
	return p
}

func (r *reference) reach(feature string, reached bool) bool {
	count := r.reached[feature]
	if reached {
		count++
	}
	r.reached[feature] = count
	return reached
}

func (r *reference) off(s *stepSpec) bool { return s.switched && !r.fix }

func (r *reference) writes(s *stepSpec) bool {
	switch {
	case r.off(s) || s.readonly:
		return false
	case s.kind == "skill":
		return r.writes(s.callee)
	}
	return s.kind == "run" || s.edits && (s.kind == "fork" || s.kind == "turn") || slices.ContainsFunc(s.steps, r.writes)
}

// interrupts reports whether one of these kinds of step holds up the neighbours of s from within it.
func (r *reference) interrupts(s *stepSpec, kinds ...string) bool {
	only := func(names ...string) {
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !slices.Contains(names, kind) })
	}
	if s.each {
		only("fail")
	}
	steps := s.steps
	if s.kind == "skill" {
		steps = s.callee.steps
		only("ask", "confirm")
	}
	return !r.off(s) && (slices.Contains(kinds, s.kind) || slices.ContainsFunc(steps, func(s *stepSpec) bool { return r.interrupts(s, kinds...) }))
}

func (r *reference) eval(t term, p refScope) string {
	switch t.form {
	case "literal":
		return t.name
	case "round":
		return p.variables["round"]
	case "variable":
		r.reach("previous with a value", t.name == "previous" && p.variables[t.name] != "")
		return p.variables[t.name]
	}
	step := r.records[p.paths[t.name]]
	switch {
	case t.form == "status":
		r.reach("status of a failed step", step.status == Failed)
		return string(step.status)
	case t.form == "failures" && r.reach("failures of a step", step.status == Failed && step.failedItems == nil):
		return "!"
	case t.form == "failures":
		r.reach("failures of items", step.failedItems != nil)
		return strings.Join(step.failedItems, "")
	case t.isList():
		return strings.Join(step.items(), ",")
	}
	r.reach("empty value", step.status != OK)
	return step.text()
}

func (r refResult) text() string {
	if text, ok := r.value.(string); ok && r.status == OK {
		return text
	}
	return ""
}

func (r refResult) items() []string {
	if items, ok := r.value.([]string); ok && r.status == OK {
		return items
	}
	return nil
}

func (r *reference) all(terms []term, p refScope) []string {
	var texts []string
	for _, t := range terms {
		texts = append(texts, r.eval(t, p))
	}
	return texts
}

func (r *reference) holds(c *condition, p refScope) (holds, broken bool) {
	holds = len(r.eval(c.term, p))%3 != 0
	return holds, r.reach("condition that cannot be evaluated", c.fragile && !holds)
}

// allPassed reports whether all steps above that the terms refer to have passed.
func (r *reference) allPassed(terms []term, p refScope) bool {
	return !slices.ContainsFunc(terms, func(t term) bool {
		path, visible := p.verdicts[t.name]
		return t.of != nil && visible && !r.records[path].passed()
	})
}

// needs lists what a step needs in order to start.
func (s *stepSpec) needs() []term {
	terms := slices.Clone(s.list)
	if s.kind != "group" {
		terms = append(terms, s.reads...)
	}
	for _, c := range []*condition{s.when, s.until} {
		if c != nil {
			terms = append(terms, c.term)
		}
	}
	if s.arguments != nil {
		terms = append(terms, *s.arguments)
	}
	return slices.DeleteFunc(terms, func(t term) bool { return s.holds(func(inner *stepSpec) bool { return inner == t.of }) })
}

func inside(path, id string) string { return strings.TrimPrefix(path+"."+id, ".") }

func (r *reference) skill(s *stepSpec, path string, outer refScope) refResult {
	r.reach("called skill", path != "")
	whole := r.group(s, path, refScope{
		variables: map[string]string{}, paths: map[string]string{}, verdicts: map[string]string{},
		skill: s, arguments: outer.arguments, skillArguments: outer.arguments, readonly: outer.readonly,
	})
	r.reach("fail in a called skill", path != "" && whole.failed)
	whole.failed, whole.exchanges = false, []Exchange{{Step: strings.TrimPrefix(s.id, "callee-"), Result: whole.value}}
	if whole.value == nil {
		whole.exchanges = nil
	}
	return whole
}

func (r *reference) group(group *stepSpec, path string, p refScope) refResult {
	if group.hasText {
		p.intro += "About " + group.id + ".\n\n"
	}
	whole, inHistory := refResult{status: OK}, false
	stopped, allPassed, barriersPassed := false, true, true
	for _, s := range group.steps {
		sc := inside(path, s.id)
		writes := r.writes(s) && !p.readonly
		barrier := writes || r.interrupts(s, "ask", "confirm", "stop", "fail")
		r.reach("writer that the inputs switch off", r.off(s) && s.kind == "run" && !s.readonly && !p.readonly && !allPassed)
		step, known := r.records[sc]
		switch {
		case r.reach("step kept under retry", known && step.passed()):
		case r.reach("step after a stop", stopped), r.reach("step after a fail", whole.failed):
			step = r.without(s, sc, Skipped)
		case r.reach("blocked by a barrier", !barriersPassed),
			r.reach("blocked as a barrier", barrier && !allPassed),
			r.reach("blocked by a reference", !r.allPassed(s.needs(), p)),
			r.reach("blocked as a turn", s.kind == "turn" && slices.ContainsFunc(p.above, func(r refResult) bool { return !r.passed() })):
			step = r.without(s, sc, Blocked)
		case s.each:
			step = r.settle(s, sc, r.each(s, sc, p, writes))
		default:
			r.reach("reader beside a failure", !allPassed)
			step = r.settle(s, sc, r.once(s, sc, p))
		}
		p.bind(s, sc, "")
		p.above = append(slices.Clip(p.above), step)
		allPassed, barriersPassed = allPassed && step.passed(), barriersPassed && (!barrier || step.passed())
		stopped, whole.exchanges = stopped || step.stopped, append(whole.exchanges, step.exchanges...)
		whole.add(step)
		switch {
		case !step.passed():
			whole.value = nil
		case step.continued && !s.silent():
			whole.value, inHistory = "", true
		case step.status == OK && step.value != nil:
			whole.value, inHistory = step.value, step.exchanges != nil
		}
	}
	if group.hasResult {
		if whole.value, inHistory = nil, false; r.allPassed(group.reads, p) {
			r.reach("result after a stop", stopped)
			whole.value = digest(r.all(group.reads, p))
		} else {
			whole.add(refResult{status: Blocked})
		}
	}
	if whole.value != nil && !inHistory {
		whole.exchanges = append(whole.exchanges, Exchange{Step: group.id, Result: whole.value})
	}
	whole.stopped = stopped
	return whole
}

// bind shows a finished step to those below. A failure inside a group that retries or continues is the group's.
func (p refScope) bind(s *stepSpec, path, verdict string) {
	p.paths[s.id], p.verdicts[s.id] = path, cmp.Or(verdict, path)
	if verdict == "" && (s.continues || s.retry > 0) {
		verdict = path
	}
	for _, inner := range s.steps {
		if !s.repeats() {
			p.bind(inner, inside(path, inner.id), verdict)
		}
	}
}

// without records a step that does not run, and those in it that have not passed before.
func (r *reference) without(s *stepSpec, path string, status Status) refResult {
	for _, inner := range s.steps {
		if step, known := r.records[inside(path, inner.id)]; !s.repeats() && (!known || !step.passed()) {
			r.without(inner, inside(path, inner.id), status)
		}
	}
	r.records[path] = refResult{status: status}
	return r.records[path]
}

func (r *reference) settle(s *stepSpec, path string, step refResult) refResult {
	if step.continued = r.reach("continue", step.status == Failed && s.continues); step.continued {
		step.partial, step.exchanges = true, []Exchange{{Step: s.id, Error: "failed"}}
	}
	r.records[path] = step
	return step
}

func (r *reference) each(s *stepSpec, path string, p refScope, writes bool) refResult {
	items := r.all(s.list, p)
	if r.reach("for over a result", len(s.list) == 1 && s.list[0].isList()) {
		items = r.records[p.paths[s.list[0].name]].items()
	}
	r.reach("for over nothing", len(items) == 0)
	whole, results, previous := refResult{status: OK}, []string{}, ""
	begun := 0
	if runs := r.begun[path]; len(runs) > 0 {
		begun, r.begun[path] = runs[0], runs[1:]
	}
	for i, name := range items {
		sc := fmt.Sprintf("%s[%d]", path, i)
		if r.reach("item left out after a fail", whole.failed && (i >= begun || writes || s.chained)) {
			break
		}
		r.reach("item begun before a fail", whole.failed)
		if r.reach("item that waits for a failed one", (writes || s.chained) && !whole.passed()) {
			break
		}
		item, known := r.records[sc]
		if !r.reach("item kept under retry", known && item.passed()) {
			item = r.settle(s, sc, r.once(s, sc, p.apart().with("x"+s.id, name).with("previous", previous)))
		}
		whole.add(item)
		r.reach("item left out by when", item.status == Skipped)
		switch item.status {
		case OK:
			previous, results = item.text(), append(results, item.text())
		case Failed:
			whole.failedItems = append(whole.failedItems, "!"+name)
		}
	}
	if !s.silent() {
		whole.value = results
	}
	if !s.silent() && s.kind != "value" && s.kind != "uses" {
		if whole.exchanges = []Exchange{{Step: s.id, Result: results}}; whole.failedItems != nil {
			whole.exchanges[0].Error = "failed"
		}
	}
	return whole
}

func (r *reference) once(s *stepSpec, path string, p refScope) refResult {
	if r.off(s) {
		return r.without(s, path, Skipped)
	}
	if s.when != nil {
		if holds, broken := r.holds(s.when, p); broken {
			r.without(s, path, Blocked)
			return refResult{status: Failed, cause: path}
		} else if !holds {
			return r.without(s, path, Skipped)
		}
	}
	run := r.retry
	if s.until != nil {
		run = r.repeat
	}
	step := run(s, path, p)
	step.stopped = step.stopped && s.kind != "group"
	return step
}

func (r *reference) repeat(s *stepSpec, path string, p refScope) refResult {
	var round, earlier refResult
	number := 1
	for ; number <= s.max; number++ {
		sc, known := path+"#"+strconv.Itoa(number), false
		within := p.apart().with("round", strconv.Itoa(number)).with("previous", round.text())
		if round, known = r.records[sc]; !r.reach("round kept under retry", known && round.passed()) {
			round = r.settle(s, sc, r.retry(s, sc, within))
		}
		earlier.partial, earlier.rejected = earlier.partial || round.partial, earlier.rejected || round.rejected
		if !round.passed() || r.reach("stop in a round", round.stopped) || round.failed {
			break
		}
		p.above = append(slices.Clip(p.above), round)
		for _, inner := range s.steps {
			within.bind(inner, inside(sc, inner.id), "")
		}
		t := s.until.term
		rests := r.records[within.paths[t.name]]
		doubtful := t.form == "value" && strings.HasPrefix(within.paths[t.name], sc+".") &&
			(rests.status == Failed || rests.status == Blocked || rests.failedItems != nil)
		if r.reach("failed round", round.status == Failed) || r.reach("until on a failed step", doubtful) {
			continue
		}
		if holds, broken := r.holds(s.until, within.with(s.id, round.text())); broken {
			round = refResult{status: Failed, cause: path}
			break
		} else if r.reach("until satisfied", holds) {
			break
		}
	}
	if exhausted := number > s.max && round.status != Failed; !r.reach("last round accepted", exhausted && s.acceptsLast) && r.reach("max reached", exhausted) {
		round = refResult{status: Failed, cause: path}
	}
	round.partial, round.rejected = earlier.partial, earlier.rejected
	if s.kind == "group" {
		if round.exchanges = nil; round.value != nil {
			round.exchanges = []Exchange{{Step: s.id, Result: round.value}}
		}
	}
	return round
}

func (r *reference) retry(s *stepSpec, path string, p refScope) refResult {
	if p.readonly = p.readonly || s.readonly; s.arguments != nil {
		p.arguments = "<" + r.eval(*s.arguments, p) + ">"
	}
	step := r.attempt(s, path, p)
	for range s.retry {
		if step.status == Failed {
			step = r.attempt(s, path, p)
			r.reach("group mended by retry", step.status == OK && s.kind == "group")
		}
	}
	return step
}

func (r *reference) attempt(s *stepSpec, path string, p refScope) refResult {
	switch s.kind {
	case "group":
		return r.group(s, path, p)
	case "skill":
		step := r.skill(s.callee, path, p)
		step.stopped = false
		return step
	case "value":
		return refResult{status: OK, value: digest(r.all(s.reads, p))}
	case "stop":
		return refResult{status: OK, stopped: true}
	case "fail":
		return refResult{status: OK, failed: true, rejected: true}
	}
	g := taskInput{Kind: s.kind, Text: "Do " + digest(r.all(s.reads, p)), Readonly: p.readonly, Writes: !p.readonly && r.writes(s)}
	if s.kind == "fork" || s.kind == "turn" {
		r.addContext(&g, s, p)
	}
	answer, ok := r.do(path, g)
	step := refResult{status: OK, value: answer, exchanges: []Exchange{{Step: s.id, Result: answer}}}
	switch {
	case !ok:
		return refResult{status: Failed, cause: path}
	case s.kind == "confirm":
		return refResult{status: OK, stopped: r.reach("no to a question", !agrees(answer))}
	case s.kind == "uses":
		step.exchanges = nil
	case s.kind == "turn" || s.kind == "ask":
		step.exchanges[0].Turn, step.exchanges[0].Text = s.kind == "turn", g.Text
	}
	return step
}

// addContext adds what a model sees beside the step's own words.
func (r *reference) addContext(g *taskInput, s *stepSpec, p refScope) {
	inHistory := s.quotesArguments
	if g.Text = p.intro + g.Text; inHistory {
		g.Text += "\nwith (" + p.arguments + ")"
	}
	if s.kind == "turn" {
		g.System = "Preamble of " + p.skill.id + "."
		for _, above := range p.above {
			for _, e := range above.exchanges {
				g.History = append(g.History, formatExchange(e))
				inHistory = inHistory || e.Turn && p.arguments == p.skillArguments && strings.Contains(e.Text, p.arguments)
			}
		}
		r.reach("turn with history", len(g.History) > 1)
	}
	if r.reach("arguments appended", !inHistory && p.arguments != "") {
		g.Text += "\n\nARGUMENTS: " + p.arguments
	}
}
