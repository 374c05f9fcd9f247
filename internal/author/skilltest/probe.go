package skilltest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/suggest"
	"skillrun/planner"
)

// A probe is one thing that an expectation asks about the run.
type probe struct {
	source string
	t      *shape.Type
	read   func(*trace) (any, error)
	err    error // why it cannot be asked
}

// probeOfName is for `result`, `message` or a step's id.
func probeOfName(name string, plan *planner.Plan) probe {
	ids := allIDs(plan)
	switch {
	case name == "result":
		return probe{t: ir.Root(plan).Type, read: func(t *trace) (any, error) {
			if !t.result.HasValue {
				return nil, errors.New("the run has no result")
			}
			return t.result.Value, nil
		}}
	case slices.Contains(ids, name):
		return probeOfCall("result", name, plan)
	case name == "message":
		return probe{t: shape.String, read: func(t *trace) (any, error) { return t.messages(), nil }}
	case name == "status":
		return probe{err: errors.New("the run's status is a key of the case, as in `status: rejected`; a step's is status(ID)")}
	}
	return probe{err: fmt.Errorf("there is no step %q%s", name, suggest.Cure(name, append(ids, "result", "message")))}
}

// probeOfCall is for a call such as runs(fix#2.check).
func probeOfCall(function, argument string, plan *planner.Plan) probe {
	if function == "file" {
		return probe{t: shape.String, read: func(t *trace) (any, error) { return t.file(argument) }}
	}
	p, err := parsePath(argument, plan)
	switch last := p.last(); {
	case err != nil:
		return probe{err: err}
	case p.inline != wildcard || p.attempt != wildcard && function != "prompt":
		return probe{err: fmt.Errorf("%s knows no attempts and no inline commands; end the path before its @ or ! sign", function)}
	case function == "runs":
		return probe{t: shape.Int, read: func(t *trace) (any, error) { return t.runs(p), nil }}
	case function == "status":
		return probeOfNode(p, ir.StatusType, func(_ *trace, n *node) any { return string(n.Status) })
	case function == "error":
		return probeOfNode(p, shape.String, func(_ *trace, n *node) any { return n.Error })
	case function == "failures":
		return probeOfNode(p, last.step.FailuresType(), (*trace).failures)
	case function == "patches" && last.step.Isolation == nil:
		return probe{err: fmt.Errorf("%s has no `isolation`, and so no patches", argument)}
	case function == "patches":
		return probeOfNode(p, last.step.PatchesType(), func(_ *trace, n *node) any { return append([]any{}, n.patches...) })
	case function == "result" && last.step.Silent():
		return probe{err: fmt.Errorf("%s has no result; ask for status(%[1]s)", argument)}
	case function == "result":
		return probeOfNode(p, last.resultType(), (*trace).value)
	case last.step.Kind != ir.Prompt && last.step.Kind != ir.Ask:
		return probe{err: fmt.Errorf("%s is neither a prompt nor a question; name a step that is", argument)}
	}
	return probe{t: shape.String, read: func(t *trace) (any, error) { return t.prompt(p) }}
}

// probeOfNode asks about the one node that a path must name. A loop's own id names the whole loop.
func probeOfNode(p path, result *shape.Type, read func(*trace, *node) any) probe {
	return probe{t: result, read: func(t *trace) (any, error) {
		var named []*node
		for _, n := range t.inOrder {
			if p.covers(n.path) && p.last() == n.path.last() {
				named = append(named, n)
			}
		}
		switch len(named) {
		case 0:
			return nil, errors.New("the run never came to such an item or round")
		case 1:
			return read(t, named[0]), nil
		}
		return nil, fmt.Errorf("there are %d of these; name one, such as %s", len(named), named[0].name)
	}}
}

func (t *trace) runs(p path) (count int) {
	for _, n := range t.nodes {
		if p.covers(n.path) {
			count += n.starts
		}
	}
	return count
}

// failures is what the skill's own failures(ID) gives: the items of a loop that failed or fell short, or else the step if it did.
func (t *trace) failures(n *node) any {
	list := []any{}
	for i, item := range n.items {
		if inner := t.nodes[ir.ItemPath(n.name, i)]; inner != nil && inner.HasProblem() {
			list = append(list, map[string]any{"item": item, "error": inner.Error})
		}
	}
	if len(list) == 0 && n.HasProblem() {
		list = append(list, map[string]any{"item": n.path.last().step.ItemType().Empty(), "error": n.Error})
	}
	return list
}

func (t *trace) value(n *node) any {
	if n.value == nil {
		return n.path.last().resultType().Empty()
	}
	return n.value
}

func (s segment) resultType() *shape.Type {
	if s.item != wildcard || s.round != wildcard {
		return s.step.Each
	}
	return s.step.Type
}

// prompt is all that the agents at a path were given, or what the person was asked.
func (t *trace) prompt(p path) (any, error) {
	var parts []string
	for _, task := range t.tasks {
		switch prompt := task.Prompt; {
		case !p.covers(task.path):
		case prompt == nil:
			parts = append(parts, task.Question.Text)
		default:
			parts = append(parts, prompt.System)
			for _, e := range prompt.History {
				parts = append(parts, e.Text, e.Error)
				if e.Result != nil {
					parts = append(parts, shape.Text(e.Result))
				}
			}
			parts = append(parts, prompt.Text)
		}
	}
	if parts == nil {
		return nil, errors.New("no such prompt was sent")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"), nil
}

// file is a file of the workspace as the run left it, without its last line end.
func (t *trace) file(name string) (any, error) {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	content, err := root.ReadFile(name)
	if os.IsNotExist(err) {
		return nil, errors.New("the run left no such file")
	}
	return strings.TrimSuffix(string(content), "\n"), err
}
