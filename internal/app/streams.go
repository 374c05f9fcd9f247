package app

import (
	"io"

	"skillrun/internal/term"
)

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// guard keeps all that is written from here on from giving commands to GitHub Actions.
func (s *streams) guard() { s.out, s.err = term.Guard(s.out), term.Guard(s.err) }
