package planview

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"skillrun/internal/text/term"
)

const (
	maxTitleWidth = 80
	wideLabels    = `%%{init: {"flowchart": {"wrappingWidth": 440}}}%%`
)

var mermaidStyles = map[State]string{stateSkipped: "stroke-dasharray:4 4,opacity:0.6", stateFailed: "stroke:red,stroke-width:2px"}

// Mermaid shows the graph as a flowchart.
func (g *Graph) Mermaid() string {
	var boxes, rest strings.Builder
	var write func(nodes []*Node, indent string)
	write = func(nodes []*Node, indent string) {
		for _, n := range nodes {
			for _, other := range n.nearest {
				fmt.Fprintf(&rest, "  s%d --> s%d\n", other.number, n.number)
			}
			title, lines := "<b>"+mermaidText(term.Shorten(cmp.Or(oneLine(n.Title), n.ID), maxTitleWidth))+"</b>", n.mermaidFacts()
			if len(n.Steps) == 0 {
				lines = append([]string{title, mermaidText(n.label())}, lines...)
				fmt.Fprintf(&boxes, "%ss%d[\"%s\"]\n", indent, n.number, strings.Join(lines, "<br>"))
			} else {
				fmt.Fprintf(&boxes, "%ssubgraph s%d[\"%s\"]\n", indent, n.number, title)
				if lines != nil { // a subgraph's title has room for one line only
					fmt.Fprintf(&boxes, "%s  f%d(\"%s\")\n", indent, n.number, strings.Join(lines, "<br>"))
				}
				write(n.Steps, indent+"  ")
				fmt.Fprintf(&boxes, "%send\n", indent)
			}
			if style := mermaidStyles[n.State]; style != "" {
				fmt.Fprintf(&rest, "  style s%d %s\n", n.number, style)
			}
		}
	}
	write(g.Steps, "  ")
	var estimates []string
	for _, f := range g.estimates() {
		estimates = append(estimates, "<b>"+f.key+"</b> "+mermaidText(f.source))
	}
	if estimates != nil {
		fmt.Fprintf(&boxes, "  estimate(\"%s\")\n", strings.Join(estimates, "<br>"))
	}
	return "flowchart TD\n  " + wideLabels + "\n" + boxes.String() + rest.String()
}

func (n *Node) mermaidFacts() (lines []string) {
	for _, f := range n.facts() {
		lines = append(lines, mermaidText(f.key+" "+f.source))
		for _, outcome := range f.results {
			lines = append(lines, mermaidText("→ "+outcome))
		}
		for _, item := range f.items {
			lines = append(lines, mermaidText(item))
		}
	}
	return lines
}

// mermaidText writes all that Mermaid might read as syntax, HTML or Markdown as entity codes.
func mermaidText(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ,.()=/'?!+-", r),
			r == 'ﬂ' || r == '¶',                     // its own stand-ins for the marks of an entity
			strings.HasPrefix(text[i:], "direction"), // a statement, even inside quotes
			strings.HasPrefix(text[i:], "www."):      // a link
			fmt.Fprintf(&b, "#%d;", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
