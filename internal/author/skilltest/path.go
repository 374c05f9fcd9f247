package skilltest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
	"skillrun/planner"
)

// open stands for an item, round, inline command or attempt that a path does not name.
const open = -1

// A path names runs of a step, as in reviews[2].found, fix#2, notes!1 and fetch@2.
// One that a case has may leave out the steps at its start, and any of the numbers.
type path struct {
	hops            []hop
	inline, attempt int
}

type hop struct {
	step        *ir.Step
	item, round int
}

var (
	pathForm = lazy.Regexp(`(?s)^(.*?)(?:!(\d{1,9}))?(?:@(\d{1,9}))?$`)
	hopForm  = lazy.Regexp(`^([^\[#]+)(?:\[(?:(\d{1,9})|\*)\])?(?:#(\d{1,9}))?$`)
)

// number reads the digits that a pattern matched. Without any it is open.
func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return open
	}
	return n
}

func parsePath(text string, plan *planner.Plan) (p path, err error) {
	m := pathForm().FindStringSubmatch(text)
	p = path{inline: number(m[2]), attempt: number(m[3])}
	if inPreamble := m[1] == "" && p.inline != open; !inPreamble {
		p.hops, err = findHops(m[1], plan)
	}
	return p, err
}

// findHops follows ids from the top of the plan or, failing that, from the one step that they fit into.
func findHops(text string, plan *planner.Plan) ([]hop, error) {
	parts := strings.Split(text, ".")
	hops, err := descend(ir.Root(plan), parts)
	if err == nil {
		return hops, nil
	}
	first := parts[0][:strings.IndexAny(parts[0]+"[", "[#")]
	if ids := allIDs(plan); !slices.Contains(ids, first) {
		return nil, fmt.Errorf("there is no step %q%s", first, suggest.Cure(first, ids))
	}
	var places []string
	for _, around := range ir.Steps(plan) {
		if !slices.Contains(idsOf(around.Steps), first) {
			continue
		}
		if inside, problem := descend(around, parts); problem != nil {
			err = problem
		} else {
			hops, places = inside, append(places, around.ID)
		}
	}
	switch len(places) {
	case 0:
		return nil, err
	case 1:
		return hops, nil
	}
	return nil, fmt.Errorf("%s is in %s alike; put the step around it in front, with a dot", text, strings.Join(places, " and "))
}

// allIDs lists the ids of a plan's steps at any depth, with those of the skills that it calls.
func allIDs(plan *planner.Plan) (ids []string) {
	for _, around := range ir.Steps(plan) {
		ids = append(ids, idsOf(around.Steps)...)
	}
	return ids
}

func idsOf(steps []*ir.Step) (ids []string) {
	for _, step := range steps {
		ids = append(ids, step.ID)
	}
	return ids
}

// descend follows the parts of a path down from a step, and checks each one's numbers.
func descend(around *ir.Step, parts []string) (hops []hop, err error) {
	steps := around.Steps
	for _, part := range parts {
		m := hopForm().FindStringSubmatch(part)
		if m == nil {
			return nil, fmt.Errorf("%q is no part of a path; write id, id[0] for an item, id#1 for a round, or id@1 for an attempt", part)
		}
		i := slices.IndexFunc(steps, func(step *ir.Step) bool { return step.ID == m[1] })
		if i < 0 {
			return nil, fmt.Errorf("there is no step %q in %s%s", m[1], cmp.Or(path{hops: hops}.general(), "the skill"), suggest.Cure(m[1], idsOf(steps)))
		}
		h := hop{steps[i], number(m[2]), number(m[3])}
		switch {
		case h.item != open && h.step.For == nil && around.For != nil:
			return nil, fmt.Errorf("the items are those of %s; write %[1]s[%d].%s", around.ID, h.item, m[1])
		case h.round != open && h.step.Until == nil && around.Until != nil:
			return nil, fmt.Errorf("the rounds are those of %s; write %[1]s#%d.%s", around.ID, h.round, m[1])
		case h.item != open && h.step.For == nil:
			return nil, fmt.Errorf("%s has no `for`, and so no items; leave out [%d]", m[1], h.item)
		case h.round != open && h.step.Until == nil:
			return nil, fmt.Errorf("%s has no `until`, and so no rounds; leave out #%d", m[1], h.round)
		}
		hops = append(hops, h)
		around, steps = h.step, h.step.Steps
		if h.step.Callee != nil {
			steps = ir.Root(h.step.Callee).Steps
		}
	}
	return hops, nil
}

// pathOf reads a path of the engine's.
func pathOf(text string, plan *planner.Plan) path {
	p, _ := parsePath(text, plan) // the engine's paths are whole
	return p
}

// last is the step that the path ends in. For a command of the preamble there is none.
func (p path) last() hop {
	if len(p.hops) == 0 {
		return hop{}
	}
	return p.hops[len(p.hops)-1]
}

// command is the one that a path of the engine's ends in: a step's own, or one in its text.
func (p path) command(plan *planner.Plan) *ir.Command {
	step := p.last().step
	switch {
	case p.inline == open:
		return step.Command
	case step == nil:
		step = ir.Root(plan)
	case step.Callee != nil:
		step = ir.Root(step.Callee)
	}
	return step.Inline[p.inline-1]
}

// covers reports whether a run is one of those that the path names.
func (p path) covers(run path) bool {
	fits := func(wanted, n int) bool { return wanted == open || wanted == n }
	if p.last().step != run.last().step || p.inline != run.inline || !fits(p.attempt, run.attempt) || len(p.hops) > len(run.hops) {
		return false
	}
	return slices.EqualFunc(p.hops, run.hops[len(run.hops)-len(p.hops):], func(a, b hop) bool {
		return a.step == b.step && fits(a.item, b.item) && fits(a.round, b.round)
	})
}

// compare puts the more exact path last: the one with more numbers, and then the longer one.
func (p path) compare(other path) int {
	return cmp.Or(p.numbers()-other.numbers(), len(p.hops)-len(other.hops))
}

func (p path) numbers() int {
	all := []int{p.attempt}
	for _, h := range p.hops {
		all = append(all, h.item, h.round)
	}
	return len(slices.DeleteFunc(all, func(n int) bool { return n == open }))
}

// general is the path of all items, rounds and attempts.
func (p path) general() string {
	ids := make([]string, len(p.hops))
	for i, h := range p.hops {
		ids[i] = h.step.ID
	}
	if p.inline > 0 {
		return ir.InlinePath(strings.Join(ids, "."), p.inline)
	}
	return strings.Join(ids, ".")
}
