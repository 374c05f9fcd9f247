package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ErrTooMuchOutput reports a command that was ended for printing more than [Command.MaxOutput].
var ErrTooMuchOutput = errors.New("the command printed too much")

// head keeps what is written up to a limit, and cancels the command there.
type head struct {
	text   strings.Builder
	limit  int
	full   bool
	cancel context.CancelCauseFunc
}

func (h *head) Write(p []byte) (int, error) {
	room := h.limit - h.text.Len()
	if h.limit <= 0 || len(p) <= room {
		return h.text.Write(p)
	}
	h.text.Write(p[:room])
	h.full = true
	h.cancel(fmt.Errorf("%w: the limit is %d bytes; filter its output, or send it to a file", ErrTooMuchOutput, h.limit))
	return room, ErrTooMuchOutput
}

const tailSize = 64 << 10

// tail keeps the end of what is written.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	if len(t.text) > 4*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *tail) String() string {
	if len(t.text) <= tailSize {
		return string(t.text)
	}
	end := t.text[len(t.text)-tailSize:]
	for len(end) > 0 && !utf8.RuneStart(end[0]) {
		end = end[1:]
	}
	return "…" + string(end)
}
