package planview

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
)

// A fact is something to say of a step: a key with its source, and what came of it. Its text is clean.
type fact struct {
	key, source string
	outcomes    []string
	items       []string
}

const longestSource = 200

func (n *Node) label() string {
	switch {
	case n.Fork:
		return strings.TrimSpace("fork " + term.Line(n.Does))
	case n.Does != "":
		return string(n.Kind) + " " + term.Shorten(oneLine(n.Does), 48)
	}
	return string(n.Kind)
}

func oneLine(source string) string { return strings.Join(strings.Fields(term.Line(source)), " ") }

func (n *Node) facts() (facts []fact) {
	add := func(key, source string, outcomes ...string) {
		for i, outcome := range outcomes {
			outcomes[i] = term.Line(outcome)
		}
		facts = append(facts, fact{key: key, source: term.Shorten(oneLine(source), longestSource), outcomes: outcomes})
	}
	if n.For != nil {
		add("for", n.For.Source, n.For.outcome()...)
		facts[0].items = n.For.sample(n.in.repeated)
	}
	if n.When != nil {
		add("when", n.When.Condition, n.When.outcome(n.in.repeated || n.For != nil)...)
	}
	for _, gate := range n.Conditionals {
		if !gate.open() || gate.WaitsFor != nil {
			add("if", gate.Condition, gate.outcome(n.in.repeated || gate.True+gate.False > 1)...)
		}
	}
	if n.Max > 0 {
		add("until", n.Until+", at most "+term.Count(n.Max, "round"), n.UntilGate.rounds()...)
	} else if n.UntilGate != nil {
		add("until", n.Until, n.UntilGate.rounds()...)
	}
	if n.Writer != "" && n.State != stateSkipped {
		add("writer", "as "+n.Writer)
	}
	if n.Folded {
		add("folded", "its steps are left out, as the plan has over "+term.Count(mostNodes, "step"))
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

func (f *FanOut) outcome() []string {
	pace := "side by side"
	switch {
	case f.AtOnce == 1:
		pace = "one at a time"
	case f.AtOnce > 1:
		pace = fmt.Sprint(f.AtOnce, " at a time")
	}
	switch {
	case !f.Known && f.AtOnce > 0 && f.WaitsFor != nil:
		return []string{waiting(f.WaitsFor)[0] + "; then " + pace}
	case !f.Known:
		return waiting(f.WaitsFor)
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

// outcome says how a gate fell, with counts if it is asked again and again.
func (g *Gate) outcome(counted bool) (lines []string) {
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
	return append(lines, waiting(g.WaitsFor)...)
}

// rounds is the outcome of an `until`.
func (g *Gate) rounds() (lines []string) {
	if g.False > 0 {
		lines = append(lines, "false in "+term.Count(g.False, "round")+", first as "+g.WhyFalse)
	}
	if g.True > 0 {
		lines = append(lines, "true in "+term.Count(g.True, "round")+": "+g.WhyTrue)
	}
	return append(lines, waiting(g.WaitsFor)...)
}

var awaited = map[string]string{
	"model": "a model's answer in", "person": "your answer to", "writer": "the writer", "action": "the action", "failure": "the failed step",
}

// waiting is one line, or none if nothing is waited for.
func waiting(waits []Wait) []string {
	var kinds, parts []string
	byKind := map[string][]string{}
	for _, w := range waits {
		if byKind[w.On] == nil {
			kinds = append(kinds, w.On)
		}
		byKind[w.On] = append(byKind[w.On], ir.LastStep(w.Path))
	}
	for _, kind := range kinds {
		parts = append(parts, awaited[kind]+" "+inWords(byKind[kind]))
	}
	if parts == nil {
		return nil
	}
	return []string{"waits for " + strings.Join(parts, ", and for ")}
}

// inWords lists things as a sentence does, and only counts the end of a long list.
func inWords(things []string) string {
	const most = 6
	if len(things) > most {
		things = append(slices.Clip(things[:most-1]), term.Count(len(things)-most+1, "other"))
	}
	if last := len(things) - 1; last > 0 {
		return strings.Join(things[:last], ", ") + " and " + things[last]
	}
	return strings.Join(things, "")
}
