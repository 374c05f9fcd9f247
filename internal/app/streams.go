package app

import (
	"io"

	"skillrun/internal/report"
)

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// guard keeps all that is written from here on from giving commands to GitHub Actions.
func (s *streams) guard() { s.out, s.err = report.Guard(s.out), report.Guard(s.err) }
