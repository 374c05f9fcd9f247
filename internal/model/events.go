package model

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
)

// events rewrites a response body as bare "data:" lines, the only input that
// go-openai reads without loss: it counts comments and blank lines against a limit,
// swallows an event that starts with an error, and cannot read a body of plain JSON.
type events struct {
	io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer
	started bool
}

func newEvents(body io.ReadCloser) *events {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxAnswer)
	return &events{Closer: body, lines: lines}
}

func (e *events) Read(p []byte) (int, error) {
	for e.pending.Len() == 0 {
		if !e.lines.Scan() {
			return 0, cmp.Or(e.err(), io.EOF)
		}
		if _, long := errors.AsType[*http.MaxBytesError](e.lines.Err()); long {
			return 0, tooLarge() // not the piece of a line that came before the limit
		}
		if err := e.take(bytes.TrimSpace(e.lines.Bytes())); err != nil {
			return 0, err
		}
	}
	return e.pending.Read(p)
}

func (e *events) take(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	first := !e.started
	e.started = true

	data, isData := bytes.CutPrefix(line, []byte("data:"))
	switch {
	case isData:
		e.emit(bytes.TrimSpace(data))
	case first && line[0] == '<':
		return &failure{kind: wrongAddress, what: "answered with a web page"}
	case first && (line[0] == '{' || line[0] == '['):
		// The server ignored the request to stream, so its whole body is one event.
		body := bytes.Clone(line)
		for e.lines.Scan() {
			if body = append(body, e.lines.Bytes()...); len(body) > maxAnswer {
				return tooLarge()
			}
		}
		e.emit(body)
		return e.err()
	}
	return nil
}

func (e *events) emit(data []byte) {
	if len(data) == 0 {
		return
	}
	e.pending.WriteString("data:")
	if bytes.HasPrefix(data, []byte(`{"error"`)) {
		e.pending.WriteString("{ ") // the same JSON, which go-openai lets through
		data = data[1:]
	}
	e.pending.Write(data)
	e.pending.WriteByte('\n')
}

func (e *events) err() error {
	if errors.Is(e.lines.Err(), bufio.ErrTooLong) {
		return tooLarge()
	}
	return e.lines.Err()
}
