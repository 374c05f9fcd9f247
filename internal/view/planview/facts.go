package planview

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/text/plaintext"
	"skillrun/internal/text/term"
)

// A fact is one line about a step: a key with its source, and what the dry run found. Its text is safe for a terminal.
type fact struct {
	key, source string
	results     []string
	items       []string
}

const maxSourceWidth = 200

func (n *Node) label() string {
	switch {
	case n.Fork:
		return strings.TrimSpace("fork " + term.Line(n.Does))
	case n.Does != "":
		return string(n.Kind) + " " + term.Shorten(oneLine(n.Does), 48)
	}
	return string(n.Kind)
}

func oneLine(source string) string { return plaintext.Squeeze(term.Line(source)) }

func (n *Node) facts() (facts []fact) {
	add := func(key, source string, results ...string) {
		for i, result := range results {
			results[i] = term.Line(result)
		}
		facts = append(facts, fact{key: key, source: term.Shorten(oneLine(source), maxSourceWidth), results: results})
	}
	if n.For != nil {
		add("for", n.For.Source, n.For.describe()...)
		facts[0].items = n.For.sample(n.scope.repeated)
	}
	if n.When != nil {
		add("when", n.When.Condition, n.When.describe(n.scope.repeated || n.For != nil)...)
	}
	for _, gate := range n.Conditionals {
		if !gate.undecided() || gate.WaitsFor != nil {
			add("if", gate.Condition, gate.describe(n.scope.repeated || gate.True+gate.False > 1)...)
		}
	}
	if n.Max > 0 {
		add("until", n.Until+", at most "+term.Count(n.Max, "round"), n.UntilGate.describeRounds()...)
	} else if n.UntilGate != nil {
		add("until", n.Until, n.UntilGate.describeRounds()...)
	}
	if n.Writer != "" && n.State != stateSkipped {
		add("writer", "as "+n.Writer)
	}
	if n.Isolation != "" && n.State != stateSkipped {
		add("in", n.describeIsolation())
	}
	if n.Folded {
		add("folded", "its steps are left out, as the plan has over "+term.Count(maxNodes, "step"))
	}
	if n.Prompts > 0 {
		add("sends", term.Count(n.Prompts, "prompt")+", about "+term.Count(n.Tokens, "token"))
	} else if n.Kind == ir.Prompt && n.runs > 1 {
		add("sends", term.Count(n.runs, "prompt"))
	}
	if n.Error != "" {
		add("FAILED", n.Error)
	}
	return facts
}

func (n *Node) describeIsolation() string {
	switch {
	case n.For == nil && n.Merge == "":
		return "a worktree, merged when it is done"
	case n.For == nil:
		return "a worktree, kept as a patch"
	case n.Merge == "":
		return "a worktree for each item, merged in order"
	}
	return "a worktree for each item, kept as patches"
}

func (f *FanOut) describe() []string {
	pace := "side by side"
	switch {
	case f.AtOnce == 1:
		pace = "one at a time"
	case f.AtOnce > 1:
		pace = fmt.Sprint(f.AtOnce, " at a time")
	}
	switch {
	case !f.Known && f.AtOnce > 0 && f.WaitsFor != nil:
		return []string{describeWaits(f.WaitsFor)[0] + "; then " + pace}
	case !f.Known:
		return describeWaits(f.WaitsFor)
	case f.Items < 2:
		return []string{term.Count(f.Items, "item")}
	}
	return []string{term.Count(f.Items, "item") + ", " + pace}
}

func (f *FanOut) sample(repeated bool) (lines []string) {
	for i, item := range f.Sample {
		lines = append(lines, fmt.Sprintf("[%d] %s", i, term.Line(item)))
	}
	if more := f.Items - len(f.Sample); more > 0 && repeated {
		lines = append(lines, "and "+term.Count(more, "other")+", over all the items around it")
	} else if more > 0 {
		lines = append(lines, "and "+term.Count(more, "other"))
	}
	return lines
}

// describe says whether a gate holds, with counts if it is evaluated more than once.
func (g *Gate) describe(counted bool) (lines []string) {
	for _, way := range []struct {
		word, why string
		count     int
	}{{"true", g.WhyTrue, g.True}, {"false", g.WhyFalse, g.False}} {
		switch {
		case way.why == "":
		case way.why == g.Condition+" = "+way.word && !counted, way.why == way.word:
			lines = append(lines, way.word)
		case !counted || way.count == 0:
			lines = append(lines, way.word+": "+way.why)
		case way.count == 1:
			lines = append(lines, way.word+" for 1 item: "+way.why)
		default:
			lines = append(lines, way.word+" for "+term.Count(way.count, "item")+", as in "+way.why)
		}
	}
	return append(lines, describeWaits(g.WaitsFor)...)
}

// describeRounds says in how many rounds an `until` held.
func (g *Gate) describeRounds() (lines []string) {
	if g.False > 0 {
		lines = append(lines, "false in "+term.Count(g.False, "round")+", first as "+g.WhyFalse)
	}
	if g.True > 0 {
		lines = append(lines, "true in "+term.Count(g.True, "round")+": "+g.WhyTrue)
	}
	return append(lines, describeWaits(g.WaitsFor)...)
}

var waitLabels = map[string]string{
	"model": "a model's answer in", "person": "your answer to", "writer": "the writer", "action": "the action", "failure": "the failed step",
}

// describeWaits returns one line, or none if nothing is waited for.
func describeWaits(waits []Wait) []string {
	var kinds, parts []string
	byKind := map[string][]string{}
	for _, w := range waits {
		if byKind[w.On] == nil {
			kinds = append(kinds, w.On)
		}
		byKind[w.On] = append(byKind[w.On], ir.LastStep(w.Path))
	}
	for _, kind := range kinds {
		parts = append(parts, waitLabels[kind]+" "+joinWords(byKind[kind]))
	}
	if parts == nil {
		return nil
	}
	return []string{"waits for " + strings.Join(parts, ", and for ")}
}

// joinWords lists things as a sentence does, and only counts the end of a long list.
func joinWords(things []string) string {
	const maxListed = 6
	if len(things) > maxListed {
		things = append(slices.Clip(things[:maxListed-1]), term.Count(len(things)-maxListed+1, "other"))
	}
	if last := len(things) - 1; last > 0 {
		return strings.Join(things[:last], ", ") + " and " + things[last]
	}
	return strings.Join(things, "")
}
