package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"skillrun/engine"
	"skillrun/internal/shape"
	"skillrun/internal/term"
)

// A person answers a run's questions, on the command line or at the terminal.
type person struct {
	streams
	answers map[string]string // by the step's path
	present bool
	lines   *bufio.Reader
	turn    chan struct{} // held while a question is open
	reading chan typed
}

func newPerson(s streams, answers map[string]string) *person {
	in, ok := s.in.(*os.File)
	return &person{s, answers, ok && xterm.IsTerminal(int(in.Fd())), bufio.NewReader(s.in), make(chan struct{}, 1), nil}
}

func (p *person) ask(ctx context.Context, path string, q *engine.Question) (any, error) {
	if answer, given := p.answers[path]; given {
		value, err := q.Output.Parse(answer)
		if err != nil {
			return nil, engine.Fatal(fmt.Errorf("--answer %s: %w", path, err))
		}
		return value, nil
	}
	unanswered := fmt.Errorf("%w: there is no terminal to ask %q; run again with --answer '%s=%s'", engine.ErrPaused, q.Text, path, choices(q.Output))
	if !p.present {
		return nil, unanswered
	}
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		fmt.Fprintf(p.err, "%s [%s] ", term.StyleFor(p.err).Bold(term.Clean(q.Text)), term.Line(choices(q.Output)))
		line, err := p.readLine(ctx)
		if err != nil {
			fmt.Fprintln(p.err)
			return nil, unanswered
		}
		if value, err := q.Output.Parse(line); err == nil {
			return value, nil
		}
	}
}

// readLine gives up when ctx ends. A read cannot be cancelled, so the next question gets its line.
func (p *person) readLine(ctx context.Context) (string, error) {
	if p.reading == nil {
		p.reading = make(chan typed, 1)
		go func(into chan<- typed) {
			line, err := p.lines.ReadString('\n')
			into <- typed{strings.TrimRight(line, "\r\n"), err}
		}(p.reading)
	}
	select {
	case t := <-p.reading:
		p.reading = nil
		return t.line, t.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type typed struct {
	line string
	err  error
}

func choices(t *shape.Type) string {
	switch {
	case t.Kind == shape.KindBool:
		return "yes|no"
	case t.Choices != nil:
		return strings.Join(t.Choices, "|")
	}
	return "TEXT"
}
