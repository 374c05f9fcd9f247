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

func (b *limitedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.text.Len()
	if b.limit <= 0 || len(p) <= room {
		return b.text.Write(p)
	}
	b.text.Write(p[:room])
	b.full = true
	b.cancel(fmt.Errorf("%w: the limit is %d bytes; filter its output, or send it to a file", ErrTooMuchOutput, b.limit))
	return room, ErrTooMuchOutput
}
