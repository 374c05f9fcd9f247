package planview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/text/term"
)

// A planText builds the text that shows a graph.
type planText struct {
	strings.Builder
	style term.Style
}

// Text shows the graph as a tree.
func (g *Graph) Text(style term.Style) string {
	style.Width = cmp.Or(style.Width, 80)
	t := &planText{style: style}
	t.write("", "", style.Bold("Plan for "+term.Line(g.Skill)))
	t.WriteString("\n")
	t.steps(g.Steps, "")
	t.WriteString("\n")
	t.legend(g.all)
	t.WriteString("\n")
	for _, f := range g.estimates() {
		t.write("", style.Bold(f.key)+strings.Repeat(" ", 10-len(f.key)), f.source)
	}
	if g.LeftOut != nil {
		t.WriteString("\n")
	}
	t.WriteString("No model was called, and nothing was changed.\n")
	return t.String()
}

// write wraps text into a column to the right of head. Each line begins with guide, which draws the tree.
func (t *planText) write(guide, head, text string) {
	narrow := term.Style{Width: max(t.style.Width-term.Width(guide+head), 20)}
	for line := range strings.SplitSeq(narrow.Wrap(text, ""), "\n") {
		t.WriteString(t.style.Dim(guide) + head + line + "\n")
		head = strings.Repeat(" ", term.Width(head))
	}
}

func (t *planText) steps(nodes []*Node, guide string) {
	for _, n := range nodes {
		line := t.style.Bold(term.Line(n.ID)) + "  " + n.label()
		if len(n.nearest) > 0 {
			line += t.style.Dim(", after " + joinWords(ids(n.nearest)))
		}
		t.write(guide, t.mark(n.State)+" ", line)

		inner := guide + "  "
		if len(n.Steps) > 0 {
			inner = guide + "│ "
		}
		facts := n.facts()
		if n.Overlaps != nil {
			facts = append(facts, fact{key: "beside", source: joinWords(n.Overlaps)})
		}
		for _, f := range facts {
			t.fact(inner, f)
		}
		t.steps(n.Steps, inner)
	}
}

func (t *planText) fact(guide string, f fact) {
	key, margin := fmt.Sprintf("  %-6s ", f.key), strings.Repeat(" ", 9)
	if len(f.results) == 1 && term.Width(guide+key+f.source+" → "+f.results[0]) <= t.style.Width {
		t.write(guide, t.style.Dim(key), f.source+t.style.Cyan(" → ")+f.results[0])
	} else {
		t.write(guide, t.style.Dim(key), f.source)
		for _, outcome := range f.results {
			t.write(guide, margin+t.style.Cyan("→ "), outcome)
		}
	}
	for _, item := range f.items {
		t.write(guide, margin, item)
	}
}

func (t *planText) mark(state State) string {
	switch state {
	case stateEvaluated:
		return t.style.Green("✓")
	case stateSkipped:
		return t.style.Dim("-")
	case stateFailed:
		return t.style.Red("✗")
	}
	return t.style.Yellow("○")
}

func (t *planText) legend(nodes []*Node) {
	meanings := map[State]string{stateEvaluated: "evaluated now", statePending: "left to the run", stateSkipped: "skipped", stateFailed: "failed"}
	var entries []string
	for _, state := range []State{stateEvaluated, statePending, stateSkipped, stateFailed} {
		if slices.ContainsFunc(nodes, func(n *Node) bool { return n.State == state }) {
			entries = append(entries, t.mark(state)+" "+t.style.Dim(meanings[state]))
		}
	}
	t.write("", "", strings.Join(entries, "   "))
	if slices.ContainsFunc(nodes, func(n *Node) bool { return n.Writer != "" && n.State != stateSkipped }) {
		t.write("", "", t.style.Dim("A writer waits for all steps above it, and holds up all below."))
		if len(nodes) > 1 {
			t.write("", "", t.style.Dim("Give `readonly: true` to one that changes nothing."))
		}
	}
}
