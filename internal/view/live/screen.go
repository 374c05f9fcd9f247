package live

import (
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	xterm "golang.org/x/term"

	"skillrun/internal/text/term"
)

// A screen is a terminal on which the frame can be found again after a resize.
//
// A terminal that gets narrower wraps the frame's rows, and only a cursor on the first still
// knows its place. Bubble Tea places only a cursor that it shows, so showing it is decided here.
type screen struct {
	*os.File
	hidesCursor atomic.Bool
}

// rewrites drops the codes that show the cursor. It also makes an erase start in the second column, as tmux copies a screen that is erased
// from its corner to the scrollback.
var rewrites = strings.NewReplacer(
	ansi.ShowCursor, "",
	ansi.EraseScreenBelow, ansi.EraseLineRight+ansi.SaveCursor+ansi.CursorForward(1)+ansi.EraseScreenBelow+ansi.RestoreCursor,
)

func (s *screen) Write(p []byte) (int, error) {
	cursor := ansi.ShowCursor
	if s.hidesCursor.Load() {
		cursor = ansi.HideCursor
	}
	if _, err := s.WriteString(rewrites.Replace(string(p)) + cursor); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *screen) size() (width, height int) {
	width, height, _ = xterm.GetSize(int(s.Fd())) // 0 when it cannot be told
	return width, height
}

// Possible reports whether a person is at a terminal that can show a view.
func Possible(in io.Reader, out io.Writer) bool {
	_, isFile := out.(*os.File)
	return isFile && term.StyleFor(out).Width > 0 && os.Getenv("TERM") != "dumb" && term.IsTerminal(in) && inForeground(in.(*os.File))
}
