package report

import (
	"fmt"
	"strings"

	"skillrun/internal/term"
	"skillrun/planner"
)

// Text shows the graph as a tree.
func (g *Graph) Text(style term.Style) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", style.Bold("Plan for "+term.Line(g.Skill)))
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			fmt.Fprintf(&b, "%s%s  %s", indent, style.Bold(n.ID), n.label())
			if len(n.After) > 0 {
				b.WriteString(style.Dim(", after " + strings.Join(n.After, ", ")))
			}
			b.WriteString("\n")
			for _, fact := range n.facts() {
				fmt.Fprintf(&b, "%s  %s %s\n", indent, style.Dim("·"), fact)
			}
			write(n.Steps, indent+"    ")
		}
	}
	write(g.Steps, "")
	b.WriteString("\nSteps that do not wait for one another run at once. ")
	if g.Prompts > 0 {
		fmt.Fprintf(&b, "The run starts with %s, of about %s.\n", Count(g.Prompts, "prompt"), Count(g.Tokens, "token"))
	}
	b.WriteString("No model was called, and nothing was changed.\n")
	return b.String()
}

func (n *Node) label() string {
	switch {
	case n.Kind == planner.Prompt && n.Does != "":
		return "fork " + term.Line(n.Does)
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
		case gate.True == 1:
			fell = "true"
		case gate.False == 1:
			fell = "false, so it is skipped"
		}
		facts = append(facts, "when "+gate.Condition+" → "+fell)
	}
	if n.Until != "" {
		facts = append(facts, "until "+n.Until)
	}
	if n.Writer != "" {
		facts = append(facts, "a writer, as "+n.Writer)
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
	count := 0
	names := map[string]string{} // a step refers to the nearest id above it
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			count++
			name := fmt.Sprintf("s%d", count)
			for _, id := range n.After {
				fmt.Fprintf(&edges, "  %s --> %s\n", names[id], name)
			}
			lines := []string{mermaidText(term.Line(n.Title)), mermaidText(n.label())}
			for _, fact := range n.facts() {
				lines = append(lines, mermaidText(fact))
			}
			if len(n.Steps) == 0 {
				fmt.Fprintf(&boxes, "%s%s[\"%s\"]\n", indent, name, strings.Join(lines, "<br>"))
			} else {
				fmt.Fprintf(&boxes, "%ssubgraph %s[\"%s\"]\n", indent, name, strings.Join(append(lines[:1], lines[2:]...), ", "))
				outer := names
				if n.Kind == planner.Skill {
					names = map[string]string{}
				}
				write(n.Steps, indent+"  ")
				names = outer
				fmt.Fprintf(&boxes, "%send\n", indent)
			}
			names[n.ID] = name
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
