package live

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"skillrun/internal/text/plaintext"
	"skillrun/internal/text/term"
)

const (
	maxInlinePaste = 500 // the bytes of a paste that is put into the line itself
	maxLines       = 10_000
)

// An editor is the line that is being typed.
type editor struct {
	area    textarea.Model
	pastes  []string // pairs of a token in the line and the text that it stands for
	history []string // what was entered before
	back    int      // how many entries back in the history the line is from
}

func newEditor() *editor {
	area := textarea.New()
	area.ShowLineNumbers, area.DynamicHeight, area.MinHeight, area.MaxContentHeight = false, true, 1, maxLines
	area.KeyMap.InsertNewline = key.NewBinding(key.WithKeys("shift+enter", "alt+enter", "ctrl+j"))
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}}) // use the terminal's own cursor
	area.SetVirtualCursor(false)                                               // an input method opens at the real cursor
	area.Focus()
	return &editor{area: area}
}

func (e *editor) typed() string { return e.area.Value() }

func (e *editor) set(text string) { e.area.SetValue(text) }

// paste keeps a long text, or one with lines or tabs, as it is behind a short token.
func (e *editor) paste(text string) {
	text = plaintext.WithLF(text)
	if len(text) > maxInlinePaste || strings.ContainsAny(text, "\n\t") {
		lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
		token := fmt.Sprintf("[paste %d: %s]", len(e.pastes)/2+1, term.Count(lines, "line"))
		e.pastes, text = append(e.pastes, token, text), token
	}
	e.area.InsertString(text)
}

// take empties the line, and returns its whole text.
func (e *editor) take() string {
	text := strings.NewReplacer(e.pastes...).Replace(e.typed())
	e.area.Reset()
	return text
}

func (e *editor) remember() { e.history, e.back = append(e.history, e.typed()), 0 }

// recall moves through the history, unless that would lose what has been typed.
func (e *editor) recall(steps int) bool {
	entry := func(back int) string {
		if back == 0 {
			return ""
		}
		return e.history[len(e.history)-back]
	}
	if e.typed() == "" {
		e.back = 0
	}
	if e.typed() != entry(e.back) {
		return false
	}
	e.back = max(0, min(e.back+steps, len(e.history)))
	e.set(entry(e.back))
	return true
}

// draw returns the rows of the line after its label, and the place of the cursor in them.
func (e *editor) draw(style term.Style, height int, label, hint string) ([]string, *tea.Cursor) {
	label = term.Shorten(label, style.Width/2)
	e.area.MaxHeight = height
	e.area.SetPromptFunc(term.Width(label), func(row textarea.PromptInfo) string {
		if row.LineNumber > 0 {
			return ""
		}
		return label
	})
	e.area.SetWidth(style.Width)
	if e.typed() == "" {
		return []string{label + style.Dim(hint)}, e.area.Cursor()
	}
	return strings.Split(e.area.View(), "\n"), e.area.Cursor()
}
