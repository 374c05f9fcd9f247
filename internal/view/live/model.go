package live

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"skillrun/internal/text/term"
)

// The messages from a view to its model, beside a *promptRequest.
type (
	nextFrame       struct{}
	promptCancelled struct{}
	closing         struct{}
)

// A model is the Bubble Tea model, which the keys act on. The line belongs to the open prompt, or else to a
// message for the running agents.
type model struct {
	view   *View
	run    *watchedRun
	line   *editor
	hidden bool // it is closed or suspended

	open       *promptRequest
	waiting    *promptRequest // a question, which must not take the rest of a half-typed message for its answer
	inChat     bool           // a conversation's prompt has been open, and will be again
	typedAhead []string       // the messages that were entered while it was closed

	cursor    string // the id of the option that the person moved to
	dismissed string // the line at which they closed the menu
	messageDraft
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	m.view.locked(func() { m.run = m.view.run })
	switch msg := msg.(type) {
	case closing:
		m.hidden, cmd = true, tea.Quit
	case tea.ResumeMsg:
		m.hidden = false
	case *promptRequest:
		m.waiting = msg
	case promptCancelled:
		if m.open != nil {
			m.line.set("")
		}
		m.open, m.waiting = nil, nil
	case tea.PasteMsg:
		if m.acceptsText(msg.Content) {
			m.line.paste(msg.Content)
		}
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	}
	m.followAgents()
	m.openWaiting()
	return m, cmd
}

// openWaiting gives the line to the prompt that waits, once no message is being typed on it.
func (m *model) openWaiting() {
	r := m.waiting
	if r == nil || m.to != nil || m.line.typed() != "" && !r.isChat() {
		return
	}
	m.open, m.waiting, m.cursor = r, nil, ""
	if !r.isChat() {
		return
	}
	m.inChat = true
	if len(m.typedAhead) > 0 {
		m.deliver(m.typedAhead[0])
		m.typedAhead = m.typedAhead[1:]
	}
}

// asking reports whether the line is the answer to a question.
func (m *model) asking() bool { return m.open != nil && !m.open.isChat() }

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	if name == "ctrl+j" && (m.asking() || !m.inChat) {
		name = "enter" // as it arrives when it was typed before the view took the terminal
	}
	switch {
	case name == "ctrl+c":
		return m.interrupt()
	case name == "ctrl+z":
		m.hidden = true
		return tea.Suspend
	case name == "ctrl+d" && m.open != nil && m.line.typed() == "":
		close(m.open.entered)
		m.open = nil
	case name == "esc":
		m.escape()
	case (name == "up" || name == "down") && m.move(name == "down"): // or else the key moves within the line
	case name == "space" && m.picking():
		m.toggle()
	case name == "tab":
		m.complete(true)
	case name == "enter":
		if !m.complete(false) {
			m.enter()
		}
	case m.acceptsText(key.Text):
		var cmd tea.Cmd
		m.line.area, cmd = m.line.area.Update(key)
		m.cursor = ""
		return cmd
	}
	return nil
}

// acceptsText reports whether the line takes more text, and ends the picking of agents if so.
// Outside a conversation, only >> begins a message.
func (m *model) acceptsText(text string) bool {
	if m.picking() && text != "" {
		m.pickRecipients()
		return m.to != nil
	}
	return m.open != nil || m.inChat || m.to != nil || strings.HasPrefix(steerSign, m.line.typed()+text)
}

func (m *model) interrupt() tea.Cmd {
	switch run := m.run; {
	case run == nil && m.line.typed() == "" && m.open != nil:
		fmt.Fprintln(m.view, m.view.Style().Dim("To leave, press Ctrl-D or type /exit."))
	case run == nil:
	case run.stopping:
		return func() tea.Msg {
			m.view.Close()
			run.Abort()
			return nil
		}
	default:
		run.stopping = true
		run.stop()
	}
	m.line.set("")
	m.messageDraft, m.typedAhead = messageDraft{}, nil
	return nil
}

func (m *model) escape() {
	if m.open != nil && m.open.isChat() {
		m.dismissed = m.line.typed()
	} else {
		m.line.set("")
	}
	m.messageDraft, m.cursor = messageDraft{}, ""
}

// menu returns what is on offer, and the index of the option at the cursor, or -1.
func (m *model) menu() (offered menu, cursor int) {
	typed := m.line.typed()
	switch {
	case m.picking():
		offered = m.running
	case m.open != nil && (typed == "" || typed != m.dismissed):
		offered = m.open.menu(typed)
	}
	cursor = offered.index(m.cursor)
	switch {
	case cursor >= 0 || len(offered.options) == 0:
	case !m.asking(), typed != "" && len(offered.options) == 1:
		cursor = 0
	}
	return offered, cursor
}

func (m *model) move(down bool) bool {
	offered, cursor := m.menu()
	switch count := len(offered.options); {
	case count > 0 && down:
		m.cursor = offered.options[(cursor+1)%count].ID
	case count > 0:
		m.cursor = offered.options[(max(cursor, 0)+count-1)%count].ID
	case down:
		return m.line.recall(-1)
	default:
		return m.line.recall(1)
	}
	return true
}

// complete takes the option at the cursor, and reports whether the line still lacks something.
func (m *model) complete(always bool) bool {
	if m.picking() {
		m.pickRecipients()
		return true
	}
	offered, cursor := m.menu()
	if cursor < 0 {
		return false
	}
	text := offered.start + offered.options[cursor].ID
	endsLine := strings.HasSuffix(offered.start, " ") // the option is a command's argument
	if m.asking() || endsLine {
		m.line.set(text)
		return false
	}
	if !always && text == m.line.typed() && m.open.Menus[text+" "] == nil {
		return false
	}
	m.line.set(text + " ")
	m.cursor = ""
	return true
}

func (m *model) enter() {
	switch {
	case m.asking():
		m.deliver(m.line.take())
	case strings.TrimSpace(m.line.typed()) == "":
	case m.to != nil:
		m.send()
	case m.open != nil:
		m.line.remember()
		m.deliver(m.line.take())
	case m.inChat:
		m.line.remember()
		m.typedAhead = append(m.typedAhead, m.line.take())
	default:
		m.line.set("")
	}
}

// deliver closes the prompt, which stays in the scrollback with its text.
func (m *model) deliver(text string) {
	style := m.view.Style()
	fmt.Fprintln(m.view, style.Cyan(m.open.Label)+term.Clean(strings.TrimRight(text, "\n")))
	m.open.entered <- text
	m.open, m.dismissed = nil, ""
}
