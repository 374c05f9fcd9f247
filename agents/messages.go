package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
)

// opening is the conversation up to the model's first answer. The results of steps
// that were no turns go before the text of the turn that follows them.
func opening(system string, history []engine.Exchange, text string) []model.Message {
	var messages []model.Message
	if system != "" {
		messages = append(messages, model.Message{Role: model.RoleSystem, Content: system})
	}
	var pending []string
	say := func(text string) {
		text = paragraphs(append(pending, text)...)
		messages = append(messages, user(cmp.Or(text, "Begin.")))
		pending = nil
	}
	for _, e := range history {
		if e.Turn {
			say(e.Text)
			messages = append(messages, model.Message{Role: model.RoleAssistant, Content: shape.Text(e.Result)})
		} else {
			pending = append(pending, account(e))
		}
	}
	say(text)
	return messages
}

func account(e engine.Exchange) string {
	var lines []string
	if e.Text != "" {
		lines = append(lines, e.Text)
	}
	if e.Result != nil {
		lines = append(lines, shape.Text(e.Result))
	}
	if e.Error != "" {
		lines = append(lines, "FAILED: "+e.Error)
	}
	// A result cannot end its own frame and go on as the skill's voice.
	content := strings.ReplaceAll(strings.Join(lines, "\n"), "</result>", `<\/result>`)
	return fmt.Sprintf("<result of=\"%s\">\n%s\n</result>", e.Step, content)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

func user(text string) model.Message { return model.Message{Role: model.RoleUser, Content: text} }

const dropped = "[This output was dropped to make room. Ask again for just the part that you still need.]"

// dropOldOutput blanks the older half of the tool output, and reports whether there was any.
func dropOldOutput(messages []model.Message) bool {
	droppable := func(m model.Message) bool { return m.Role == model.RoleTool && len(m.Content) > len(dropped) }
	total := 0
	for _, m := range messages {
		if droppable(m) {
			total += len(m.Content)
		}
	}
	for i, freed := 0, 0; freed*2 < total; i++ {
		if droppable(messages[i]) {
			freed += len(messages[i].Content)
			messages[i].Content = dropped
		}
	}
	return total > 0
}
