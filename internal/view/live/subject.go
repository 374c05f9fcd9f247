package live

import (
	"cmp"
	"encoding/json"
	"strings"

	"skillrun/engine"
	"skillrun/internal/text/term"
)

// maxSubjectBytes is more bytes than a row can show.
const maxSubjectBytes = 400

// Subject says in one clean line what a tool call with these arguments is about.
func Subject(arguments string) string {
	var a struct {
		FilePath                                               string `json:"file_path"`
		Command, Pattern, URL, Query, Description, Skill, Path string
	}
	_ = json.Unmarshal([]byte(arguments), &a) // what does not fit has no subject
	return brief(cmp.Or(a.FilePath, a.Command, a.Pattern, a.URL, a.Query, a.Description, a.Skill, a.Path))
}

// promptSummary is the first line of what an agent was asked, which tells one item from another.
func promptSummary(messages []engine.Message) string {
	if len(messages) == 0 {
		return ""
	}
	text := messages[len(messages)-1].Text
	const endOfResults = "</result>\n\n" // those of the steps above come first
	if i := strings.LastIndex(text, endOfResults); i >= 0 {
		text = text[i+len(endOfResults):]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return brief(line)
}

func brief(text string) string { return term.Line(term.Cut(text, maxSubjectBytes)) }
