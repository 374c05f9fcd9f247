package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrTooMuchOutput reports a command that was ended for printing more than [Command.MaxOutput].
var ErrTooMuchOutput = errors.New("the command printed too much")

// limitedBuffer keeps what is written up to a limit, and cancels the command there.
type limitedBuffer struct {
	text   strings.Builder
	limit  int
	full   bool
	cancel context.CancelCauseFunc
}

func (h *limitedBuffer) Write(p []byte) (int, error) {
	room := h.limit - h.text.Len()
	if h.limit <= 0 || len(p) <= room {
		return h.text.Write(p)
	}
	h.text.Write(p[:room])
	h.full = true
	h.cancel(fmt.Errorf("%w: the limit is %d bytes; filter its output, or send it to a file", ErrTooMuchOutput, h.limit))
	return room, ErrTooMuchOutput
}
