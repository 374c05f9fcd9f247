package report

import (
	"fmt"
	"strings"

	"skillrun/internal/term"
)

// Text shows the graph as a tree.
func (g *Graph) Text(style term.Style) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", style.Bold("Plan for "+term.Line(g.Skill)))
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			line := style.Bold(n.ID) + "  " + n.label()
			if len(n.nearest) > 0 {
				line += style.Dim(", after " + ids(n.nearest))
			}
			b.WriteString(hanging(style, indent, line, "    "))
			for _, fact := range n.facts() {
				b.WriteString(hanging(style, indent+"  ", style.Dim("·")+" "+fact, "  "))
			}
			write(n.Steps, indent+"    ")
		}
	}
	write(g.Steps, "")
	b.WriteString("\nSteps that do not wait for one another run at once.\n")
	if g.Prompts > 0 {
		fmt.Fprintf(&b, "The run starts with %s, of about %s.\n", Count(g.Prompts, "prompt"), Count(g.Tokens, "token"))
	}
	b.WriteString("No model was called, and nothing was changed.\n")
	return b.String()
}

func ids(nodes []*Node) string {
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return strings.Join(ids, ", ")
}

func (n *Node) label() string {
	switch {
	case n.Fork:
		return strings.TrimSpace("fork " + term.Line(n.Does))
	case n.Does != "":
		return string(n.Kind) + " " + term.Shorten(term.Line(n.Does), 60)
	}
	return string(n.Kind)
}

func (n *Node) facts() []string {
	const later = "known in the run"
	var facts []string
	if n.For != nil {
		width := later
		if n.For.Known {
			width = Count(n.For.Items, "item")
		}
		facts = append(facts, "for "+n.For.Source+" → "+width)
	}
	if gate := n.When; gate != nil {
		fell := later
		switch {
		case gate.True+gate.False > 1:
			fell = fmt.Sprintf("true for %d, false for %d", gate.True, gate.False)
		case gate.False == 1, gate.ByInputs != nil && !*gate.ByInputs:
			fell = "false, so it is skipped"
		case gate.True == 1, gate.ByInputs != nil:
			fell = "true"
		}
		facts = append(facts, "when "+gate.Condition+" → "+fell)
	}
	if n.Max > 0 {
		facts = append(facts, "until "+n.Until+", at most "+Count(n.Max, "round"))
	} else if n.Until != "" {
		facts = append(facts, "until "+n.Until)
	}
	if n.Writer != "" {
		facts = append(facts, "a writer, as "+n.Writer)
	}
	if n.Folded {
		facts = append(facts, "its steps are left out, as the plan has over "+Count(mostNodes, "step"))
	}
	if n.Prompts > 0 {
		facts = append(facts, Count(n.Prompts, "prompt")+", about "+Count(n.Tokens, "token"))
	}
	if n.Error != "" {
		facts = append(facts, "FAILED: "+n.Error)
	}
	for i, fact := range facts {
		facts[i] = term.Line(fact)
	}
	return facts
}

// Mermaid shows the graph as a flowchart.
func (g *Graph) Mermaid() string {
	var boxes, edges strings.Builder
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			for _, other := range n.nearest {
				fmt.Fprintf(&edges, "  s%d --> s%d\n", other.number, n.number)
			}
			lines := []string{mermaidText(term.Line(n.Title)), mermaidText(n.label())}
			for _, fact := range n.facts() {
				lines = append(lines, mermaidText(fact))
			}
			if len(n.Steps) == 0 {
				fmt.Fprintf(&boxes, "%ss%d[\"%s\"]\n", indent, n.number, strings.Join(lines, "<br>"))
			} else {
				fmt.Fprintf(&boxes, "%ssubgraph s%d[\"%s\"]\n", indent, n.number, strings.Join(append(lines[:1], lines[2:]...), ", "))
				write(n.Steps, indent+"  ")
				fmt.Fprintf(&boxes, "%send\n", indent)
			}
		}
	}
	write(g.Steps, "  ")
	return "flowchart TD\n" + boxes.String() + edges.String()
}

// mermaidText writes what Mermaid would read as syntax, HTML or Markdown as entity codes.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\"#%&<>`*\\$:;{}", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
