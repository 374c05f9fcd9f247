package live

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/steering"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

const steerSign = ">>"

// A messageDraft is a message to running agents: first they are picked, and then it is typed.
type messageDraft struct {
	running menu
	marked  []string
	to      []string // once they are picked
}

func (m *model) picking() bool {
	return m.open == nil && m.run != nil && m.to == nil && strings.TrimSpace(m.line.typed()) == steerSign
}

// followAgents keeps the picker up to date. A message that outlasts its run becomes an ordinary line.
func (m *model) followAgents() {
	if m.run == nil && m.to != nil {
		m.messageDraft = messageDraft{}
	}
	m.running = menu{}
	if !m.picking() || m.run.Mail == nil {
		return
	}
	recipients := m.run.Mail.Running()
	m.view.locked(func() {
		for _, r := range recipients {
			m.running.options = append(m.running.options, Option{ID: r.Path, Name: r.Agent, Description: m.run.describe(r.Path)})
		}
	})
}

func (m *model) toggle() {
	offered, cursor := m.menu()
	if cursor < 0 {
		return
	}
	path := offered.options[cursor].ID
	if i := slices.Index(m.marked, path); i >= 0 {
		m.marked = slices.Delete(m.marked, i, i+1)
	} else {
		m.marked = append(m.marked, path)
	}
}

// pickRecipients chooses the marked agents, or else the one at the cursor.
func (m *model) pickRecipients() {
	if len(m.marked) == 0 {
		m.toggle()
	}
	if len(m.marked) > 0 {
		m.to, m.marked = m.marked, nil
		m.line.set("")
	}
}

// send gives the line to the picked agents. A delegate gets it once, also if its caller is picked too.
func (m *model) send() {
	style, text := m.view.Style(), m.line.take()
	say := func(mark, text string) { fmt.Fprint(m.view, report.Message(style, mark, text)) }
	reached, err := m.run.Mail.Send(m.to, text)
	for _, path := range reached {
		say(style.Cyan(steerSign+" "+term.Line(path)+":"), text)
	}
	missed := slices.DeleteFunc(m.to, func(path string) bool { return slices.Contains(reached, path) })
	switch {
	case err != nil && !errors.Is(err, steering.ErrNobody):
		say(style.Yellow("not sent:"), err.Error()+": "+text)
	case len(missed) > 0:
		say(style.Yellow("not sent:"), strings.Join(missed, ", ")+" finished first: "+text)
	}
	m.messageDraft = messageDraft{}
}

// checkbox also marks the delegates of a marked agent, as its message reaches them.
func (m *model) checkbox(path string) string {
	switch {
	case !m.picking():
		return ""
	case slices.ContainsFunc(m.marked, func(marked string) bool { return ir.Under(path, marked) }):
		return "[x] "
	}
	return "[ ] "
}
