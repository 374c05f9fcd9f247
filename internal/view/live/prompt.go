package live

import (
	"slices"
	"strings"

	"skillrun/internal/text/term"
)

// A Prompt asks for a text.
type Prompt struct {
	Label string // clean, and before the text
	Hint  string // stands where nothing is typed yet
	// Answers are offered below the line. None is chosen until the person types or moves.
	Answers []string
	// Menus complete the word that follows a start of the line, such as "#". A prompt with
	// menus is a conversation's: it takes several lines, and what was typed before it opened.
	Menus map[string][]Option
}

func (p Prompt) isChat() bool { return p.Menus != nil }

// An Option is an entry of a menu.
type Option struct {
	ID, Name, Description string
}

// promptRequest is the message that opens a prompt. Entered is closed for Ctrl-D.
type promptRequest struct {
	Prompt
	entered chan string
}

// A menu is the options that fit what has been typed.
type menu struct {
	start   string // of the line, before the option's id
	options []Option
}

func (p Prompt) menu(typed string) (m menu) {
	for _, answer := range p.Answers {
		if strings.HasPrefix(strings.ToLower(answer), strings.ToLower(strings.TrimSpace(typed))) {
			m.options = append(m.options, Option{ID: answer})
		}
	}
	for start, options := range p.Menus {
		if word, ok := strings.CutPrefix(typed, start); ok && !strings.ContainsAny(word, " \n") {
			return menu{start, filter(options, word)}
		}
	}
	return m
}

// filter returns the options that mention a word, those whose id is or starts with it first.
func filter(options []Option, word string) []Option {
	word = strings.ToLower(word)
	var ranks [4][]Option
	for _, o := range options {
		id := strings.ToLower(o.ID)
		fits := []bool{
			id == word, strings.HasPrefix(id, word),
			strings.Contains(id+"\n"+strings.ToLower(o.Name), word), strings.Contains(strings.ToLower(o.Description), word),
		}
		if rank := slices.Index(fits, true); rank >= 0 {
			ranks[rank] = append(ranks[rank], o)
		}
	}
	return slices.Concat(ranks[:]...)
}

func (m menu) index(id string) int {
	return slices.IndexFunc(m.options, func(o Option) bool { return o.ID == id })
}

// draw shows at most height options around the one at the cursor. Mark goes before an id.
func (m menu) draw(style term.Style, height, cursor int, mark func(id string) string) []string {
	first := max(0, min(cursor-height/2, len(m.options)-height))
	shown := m.options[first:min(first+height, len(m.options))]
	var rows [][]string
	for i, o := range shown {
		pointer, id, about := " ", term.Line(o.ID), brief(o.Description)
		if o.Name != "" && !strings.EqualFold(o.Name, o.ID) && !strings.HasPrefix(about, o.Name+":") {
			about = strings.TrimSuffix(term.Line(o.Name)+": "+about, ": ")
		}
		switch {
		case first+i == cursor:
			pointer, id = style.Cyan("❯"), style.Cyan(style.Bold(id))
		case i == len(shown)-1 && first+height < len(m.options):
			pointer = style.Dim("↓")
		case i == 0 && first > 0:
			pointer = style.Dim("↑")
		}
		rows = append(rows, []string{pointer + " " + mark(o.ID) + id, style.Dim(about)})
	}
	return strings.Split(term.Table(rows), "\n")[:len(rows)]
}
