package agents

import (
	"strings"
	"unicode/utf8"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/plaintext"
)

// markShared marks where the part of an agent's last opening message ends that other agents may start with too. The message ends with text.
// Outside a loop, a turn of the skill's conversation has no mark, since the next step repeats it in one piece.
func (s *session) markShared(m *model.Message, text string) {
	shared := s.prompt.Text[:min(s.job.Shared, len(s.prompt.Text))]
	if !s.prompt.Fork && !ir.InItem(s.job.Path) || !strings.HasPrefix(text, shared) || text == "" { // a hook may have rewritten it
		return
	}
	end := len(m.Content) - len(text) + len(shared)
	switch {
	case strings.TrimSpace(m.Content[:end]) == "":
		return
	case strings.TrimSpace(m.Content[end:]) == "":
		end = len(m.Content)
	case !utf8.RuneStart(m.Content[end]):
		return
	}
	m.Shared = len(plaintext.Escape(m.Content[:end])) // as recordRequest will leave it
}
