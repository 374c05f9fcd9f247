package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
)

// whyMissed says of each path why no agent was there to get a message.
func (a *app) whyMissed(ctx context.Context, runs *store.Store, info store.Info, paths []string) error {
	c := course{statuses: map[string]engine.Status{}, widths: map[string]int{}}
	if err := journal.Replay(runs, info.ID, c.observe); err != nil {
		return fmt.Errorf("not sent to %s: %w", strings.Join(paths, ", "), err)
	}
	if kept, err := a.env.Restore(ctx, info); err == nil {
		c.steps = ir.Root(kept.Target.Plan).Steps // without them, a step that has not started passes for an unknown one
	}
	var lines []string
	for _, path := range paths {
		lines = append(lines, "not sent: "+c.explain(path))
	}
	return fmt.Errorf("%s\n`skillrun send %s` lists the agents that are running", strings.Join(lines, "\n"), info.ID)
}

// A course is how far a run has come.
type course struct {
	steps    []*ir.Step
	statuses map[string]engine.Status // "" while a step is under way
	widths   map[string]int
}

func (c course) observe(e engine.Event) {
	switch e.Kind {
	case engine.StepStarted, engine.StepFinished:
		c.statuses[e.Path] = e.Status
	case engine.FannedOut:
		c.widths[e.Path] = e.Count
	}
}

var item, round = lazy.Regexp(`\[\d+\]`), lazy.Regexp(`#\d+`)

func (c course) explain(path string) string {
	switch status, known := c.statuses[path]; {
	case known && status == "":
		return path + " has no agent at work right now; it is running a command, or waiting for its turn"
	case status == engine.OK:
		return path + " has already finished"
	case status == engine.Failed:
		return path + " has already finished, with a failure"
	case status == engine.Skipped:
		return path + " was skipped"
	}
	first := round().ReplaceAllString(item().ReplaceAllString(path, "[0]"), "#1")
	planned := outline(c.steps, "", first)
	if slices.Contains(planned, first) && c.mayCome(path) {
		return path + " has not started yet; send again when it has"
	}
	names := slices.Concat(slices.Sorted(maps.Keys(c.statuses)), planned)
	if nearest := suggest.Nearest(path, slices.DeleteFunc(names, func(name string) bool { return name == path })); nearest != "" {
		return fmt.Sprintf("this run has no step %s; did you mean %s?", path, nearest)
	}
	return "this run has no step " + path
}

// mayCome reports whether nothing around a path has ended, and each loop around it has such an item.
func (c course) mayCome(path string) bool {
	for i, r := range path {
		if !strings.ContainsRune(".[#", r) {
			continue
		}
		var index int
		_, notAnItem := fmt.Sscanf(path[i:], "[%d]", &index)
		width, fanned := c.widths[path[:i]]
		if status := c.statuses[path[:i]]; status != "" && status != engine.Blocked || notAnItem == nil && fanned && index >= width {
			return false
		}
	}
	return true
}

// outline lists the paths of steps, with their first item and round, and of those inside them on the way to a path.
func outline(steps []*ir.Step, prefix, toward string) (paths []string) {
	for _, step := range steps {
		path := prefix + step.ID
		paths = append(paths, path)
		if step.For != nil {
			path += "[0]"
			paths = append(paths, path)
		}
		if step.Until != nil {
			path += "#1"
			paths = append(paths, path)
		}
		inner := step.Steps
		if step.Callee != nil {
			inner = ir.Root(step.Callee).Steps
		}
		if ir.Under(toward, prefix+step.ID) {
			paths = append(paths, outline(inner, path+".", toward)...)
		}
	}
	return paths
}
