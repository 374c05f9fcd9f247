package live

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"skillrun/internal/text/term"
)

const (
	maxOptions  = 8
	defaultKeys = ">> steers · ctrl+c stops"
)

// frameHeight returns the rows that the frame may take, which leaves some of the screen to earlier output.
func frameHeight(screen int) int { return max(1, screen*5/6) }

// View draws the frame. The input line comes first, so that the cursor is on the top row; see screen for why.
func (m *model) View() tea.View {
	style := m.view.Style()
	_, height := m.view.screen.size()
	height = frameHeight(height)
	style.Width-- // a row that fills the last column may wrap

	rows, cursor := []string{""}, tea.NewCursor(0, 0)
	label, hint := m.label()
	typing := label != "" && !m.hidden
	if typing {
		rows, cursor = m.line.draw(style, max(1, height/3), style.Cyan(label), hint)
		offered, at := m.menu()
		rows = append(rows, offered.draw(style, min(maxOptions, height/2), at, m.checkbox)...)
		switch {
		case m.picking() && m.run.Mail == nil:
			rows = append(rows, style.Dim("  agents on workers take no messages"))
		case m.picking() && at < 0:
			rows = append(rows, style.Dim("  no agent is running now"))
		}
	}
	if m.run != nil && !m.hidden {
		if typing {
			rows = append(rows, "")
		}
		m.view.locked(func() {
			now := time.Now()
			rows = append(rows, m.heading(style, now))
			rows = append(rows, m.run.draw(style, max(0, height-len(rows)), now)...)
		})
	}
	rows = rows[:min(len(rows), height)]
	for i, row := range rows {
		rows[i] = term.Shorten(row, style.Width)
	}
	m.view.screen.hidesCursor.Store(!typing && !m.hidden)
	view := tea.NewView(strings.Join(rows, "\n") + " ") // without content, the last frame would stay
	view.Cursor = cursor
	return view
}

// label is what stands before the line, or "" when there is no line to show.
func (m *model) label() (label, hint string) {
	switch {
	case m.open != nil:
		return m.open.Label, m.open.Hint
	case len(m.to) == 1:
		return steerSign + " " + term.Line(m.to[0]) + ": ", "your message"
	case m.to != nil:
		return steerSign + " " + term.Count(len(m.to), "agent") + ": ", "your message"
	case m.line.typed() != "":
		return "› ", ""
	}
	return "", ""
}

// keys says what can be done now.
func (m *model) keys() string {
	switch {
	case m.run.stopping:
		return "stopping · ctrl+c ends at once"
	case m.waiting != nil:
		return "a question waits · enter or esc first"
	case m.picking() && m.run.Mail != nil:
		return "space marks · enter writes · esc"
	case m.to != nil:
		return "enter sends · esc"
	case len(m.typedAhead) > 0:
		return term.Count(len(m.typedAhead), "message") + " next · ctrl+c stops"
	case m.open != nil, m.run.Mail == nil:
		return "ctrl+c stops"
	}
	return defaultKeys
}

// heading has the run's statistics on the left and the keys on the right.
// If both do not fit, the default keys are left out, and any other keys shorten the statistics.
func (m *model) heading(style term.Style, now time.Time) string {
	stats, keys := m.run.stats(style, now), m.keys()
	if keys != defaultKeys {
		stats = term.Shorten(stats, style.Width-term.Width(keys)-2)
	}
	if gap := style.Width - term.Width(stats) - term.Width(keys); gap >= 2 {
		return stats + strings.Repeat(" ", gap) + style.Dim(keys)
	}
	return stats
}
