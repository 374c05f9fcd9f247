package term

import (
	"fmt"
	"io"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Guard returns a writer through which no text can give a command to GitHub Actions,
// whose runner executes a line that starts with "::", or holds "##[", on either stream.
// The last character of those becomes an escape that leaves JSON's values as they are.
func Guard(w io.Writer) io.Writer {
	if g, ok := w.(*guard); ok {
		return g
	}
	return &guard{w: w}
}

// Unguarded returns the writer behind a [Guard], for commands of our own. Any other is returned as it is.
func Unguarded(w io.Writer) io.Writer {
	if g, ok := w.(*guard); ok {
		return g.w
	}
	return w
}

// A guard remembers the line so far, so it holds nothing back between writes.
type guard struct {
	w io.Writer

	mu     sync.Mutex
	begun  bool // the line holds more than indentation
	colon  bool // it is indentation and one colon
	hashes int  // at its end
}

func (g *guard) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	safe := make([]byte, 0, len(p))
	for rest := p; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if g.completesCommand(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = append(safe, rest[:size]...)
		}
		rest = rest[size:]
	}
	if _, err := g.w.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (g *guard) completesCommand(r rune) bool {
	completes := r == ':' && g.colon || r == '[' && g.hashes >= 2
	switch {
	case r == '\n' || r == '\r':
		g.begun, g.colon, g.hashes = false, false, 0
	case r == utf8.RuneError || unicode.In(r, unicode.C, unicode.M): // a comparison of text may pass over these
	case r == '#':
		g.begun, g.colon, g.hashes = true, false, g.hashes+1
	default:
		g.begun, g.colon, g.hashes = g.begun || !unicode.IsSpace(r), r == ':' && !g.begun, 0
	}
	return completes
}
