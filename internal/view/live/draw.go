package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/text/term"
)

const (
	// frameTime is the time from one frame to the next.
	frameTime = 100 * time.Millisecond
	// maxChildren is how many of a step's parts are shown when there is room.
	maxChildren = 8
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// A canvas draws the tree as it stands at one moment.
type canvas struct {
	term.Style
	now   time.Time
	limit int // how many of a step's parts are shown
	rows  []string
}

// draw returns at most height rows. It shows fewer parts of each step until all fits,
// and then leaves out the steps that are not under way.
func (t *tree) draw(style term.Style, height int, now time.Time) []string {
	c := &canvas{Style: style, now: now}
	steps := t.root.children
	if room := max(height/2, height-maxChildren-1); len(steps) > room {
		steps = stepsToShow(steps, room)
	}
	for c.limit = maxChildren; ; c.limit-- {
		c.rows = nil
		for _, n := range steps {
			c.node(n, "", term.Line(n.title))
		}
		if len(c.rows) <= height || c.limit == 0 {
			return c.rows[:min(len(c.rows), height)]
		}
	}
}

// stepsToShow picks as many steps as there is room for: those under way, and then those nearest to the first of them.
func stepsToShow(steps []*node, room int) []*node {
	first := max(0, slices.IndexFunc(steps, (*node).underWay))
	distance := func(n *node) int {
		if n.underWay() {
			return 0
		}
		return max(n.order[0]-first, first-n.order[0])
	}
	nearest := slices.SortedStableFunc(slices.Values(steps), func(a, b *node) int { return distance(a) - distance(b) })
	return slices.SortedFunc(slices.Values(nearest[:room]), topToBottom)
}

// summary returns a row for each top-level step that ran.
func (t *tree) summary(style term.Style) []string {
	c := &canvas{Style: style}
	for _, n := range t.root.children {
		if n.status == engine.Failed || n.status != "" && !n.started.IsZero() {
			c.node(n, "", term.Line(n.title))
		}
	}
	return c.rows
}

// node draws a step and its parts. An item or a round with only one step under way shares a row with that step.
func (c *canvas) node(n *node, indent, label string) {
	for n.number() != "" && len(n.children) == 1 && n.doing == "" {
		n = n.children[0]
		label += " " + c.label(n)
	}
	c.row(n, indent, label)
	shown, hidden, queued := 0, 0, 0
	for _, child := range n.children {
		switch {
		case child.idle():
			queued++
		case shown == c.limit:
			hidden++
		default:
			shown++
			c.node(child, indent+"  ", c.label(child))
		}
	}
	if n.items > 0 && n.status == "" {
		queued = n.items - n.done - shown - hidden
	}
	var rest []string
	if hidden > 0 {
		rest = append(rest, term.Number(hidden)+" more at work")
	}
	if queued > 0 {
		rest = append(rest, term.Number(queued)+" queued")
	}
	if rest != nil && c.limit > 0 {
		c.rows = append(c.rows, term.Shorten(indent+c.Dim("  · "+strings.Join(rest, ", ")), c.Width))
	}
}

func (c *canvas) label(n *node) string {
	if n.number() == "" {
		return term.Line(n.title)
	}
	return strings.TrimSpace(c.Dim(strings.Replace(n.number(), "#", "round ", 1)) + " " + n.task)
}

func (c *canvas) row(n *node, indent, label string) {
	mark, detail, took := c.Dim("·"), "", n.ended.Sub(n.started)
	switch {
	case n.status == engine.Failed, n.status == engine.OK && n.rejects:
		mark = c.Red("✗")
	case n.fellShort:
		mark, detail = c.Yellow("!"), c.Yellow("fell short")
	case n.status == engine.OK && n.failed > 0:
		mark = c.Yellow("!")
	case n.status == engine.OK:
		mark = c.Green("✓")
	case n.status == engine.Skipped:
		label, detail = c.Dim(label), c.Dim("skipped")
	case n.started.IsZero():
		label = c.Dim(label)
	case n.status == engine.Blocked:
		detail = c.Dim("not finished")
	case n.queued:
		detail, took = c.Dim("queued"), 0
	default:
		mark = c.Cyan(string(spinner[c.now.UnixNano()/int64(frameTime)%int64(len(spinner))]))
		detail, took = c.activity(n), c.now.Sub(n.started)
	}
	if note := n.worktreeNote(); note != "" {
		detail = strings.TrimSpace(c.Dim(note) + "  " + detail)
	}
	if n.items > 0 {
		detail = strings.TrimSpace(c.progress(n) + "  " + detail)
	}
	clock := ""
	if took >= time.Second && !n.started.IsZero() {
		clock = "  " + c.Dim(took.Truncate(time.Second).String())
	}
	room := c.Width - len(indent) - 2 - term.Width(clock)
	if detail != "" { // a long label gives way, down to half of the row
		label = term.Shorten(label, max(room/2, room-2-term.Width(detail))) + "  " + detail
	}
	c.rows = append(c.rows, indent+mark+" "+term.Shorten(label, room)+clock)
}

// worktreeNote says that a step works in worktrees, and later what became of their patches.
func (n *node) worktreeNote() string {
	switch {
	case n.patches > 0 && n.items > 0:
		return term.Number(n.patches) + " " + n.patched
	case n.patches > 0:
		return "patch " + n.patched
	case !n.isolated || !n.underWay():
		return ""
	case n.items > 0:
		return "in worktrees"
	}
	return "in a worktree"
}

// activity names an agent's latest tool also while it thinks, as most calls end within a frame.
func (c *canvas) activity(n *node) string {
	switch {
	case n.doing != "" && len(n.children) > 0:
		return c.Dim("delegating")
	case n.tool == "":
		return c.Dim(n.doing)
	case n.doing == n.tool:
		return strings.TrimSpace(c.Cyan(n.tool) + " " + c.Dim(n.subject))
	}
	return c.Dim(strings.TrimSpace(n.doing + " after " + n.tool + " " + n.subject))
}

func (c *canvas) progress(n *node) string {
	text := c.Dim(term.Number(n.done) + "/" + term.Number(n.items))
	if n.status == "" && n.items > 1 {
		width := max(0, c.Width/3-10)
		full := width * min(n.done, n.items) / n.items
		text = c.Cyan(strings.Repeat("━", full)) + c.Dim(strings.Repeat("─", width-full)) + " " + text
	}
	if n.failed > 0 {
		text += "  " + c.Red(term.Number(n.failed)+" failed")
	}
	return text
}

// stats says how long the run has taken, and what it has spent.
func (t *tree) stats(style term.Style, now time.Time) string {
	facts, u := []string{now.Sub(t.began).Truncate(time.Second).String()}, t.usage
	if u.Calls > 0 {
		facts = append(facts, term.Count(u.Calls, "call"), abbreviate(u.InputTokens+u.OutputTokens)+" tokens")
	}
	if u.Calls > 0 && u.PricedCalls == u.Calls {
		facts = append(facts, fmt.Sprintf("$%.3f", u.Cost))
	}
	if u.CachedCalls > 0 {
		facts = append(facts, term.Number(u.CachedCalls)+" cached")
	}
	return style.Bold(term.Line(t.name)) + "  " + style.Dim(strings.Join(facts, " · "))
}

// abbreviate writes a large number as 1.2k or 3.4M.
func abbreviate(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return term.Number(n)
}

// describe says what the agent at a path was asked.
func (t *tree) describe(path string) string {
	n := t.byPath[path]
	switch {
	case n == nil:
		return ""
	case n.number() != "" || n.parent == &t.root:
		return cmp.Or(n.task, term.Line(n.title))
	}
	return term.Line(n.title)
}
