package live

import (
	"bytes"
	"io"
	"os"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	xterm "golang.org/x/term"

	"skillrun/internal/term"
)

// A screen is a terminal whose cursor can be hidden and still have a place.
//
// A terminal that gets narrower wraps the rows that it shows, and then only their first
// can be found again. So the cursor waits there. Bubble Tea places only a cursor that it
// shows, which is why showing it is decided here.
type screen struct {
	*os.File
	hidesCursor atomic.Bool
}

func (s *screen) Write(p []byte) (int, error) {
	cursor := ansi.ShowCursor
	if s.hidesCursor.Load() {
		cursor = ansi.HideCursor
	}
	if _, err := s.File.Write(append(bytes.ReplaceAll(p, []byte(ansi.ShowCursor), nil), cursor...)); err != nil {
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
