package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/run"
	"skillrun/internal/text/term"
	"skillrun/internal/view/live"
)

// A prompter gets the answers to a run's questions: from --answer, from an MCP client or at the terminal.
// Progress is written through it, and held back while a question is open.
type prompter struct {
	*streams
	interactive bool
	view        *live.View // nil where progress is plain lines
	// askClient, if set, takes questions to an MCP client, which may give no answer.
	askClient func(context.Context, *engine.Question) (answer any, given bool)
	lines     *bufio.Reader
	asking    chan struct{} // taken by the open question
	reading   chan inputLine

	mu         sync.Mutex
	answers    map[string]string // by the question's path
	used       map[string]bool
	missing    map[string]string // what each unanswered question takes
	heldOutput *bytes.Buffer
}

func newPrompter(s *streams) *prompter {
	return &prompter{
		streams: s, interactive: term.IsTerminal(s.in), lines: bufio.NewReader(s.in), asking: make(chan struct{}, 1),
		used: map[string]bool{}, missing: map[string]string{},
	}
}

func (p *prompter) Write(progress []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.heldOutput != nil {
		return p.heldOutput.Write(progress)
	}
	return p.err.Write(progress)
}

// runOptions returns the options of a run whose questions go to the prompter.
func (p *prompter) runOptions() run.Options {
	return run.Options{Ask: p.ask, Attended: p.interactive || p.askClient != nil}
}

// Style is that of stderr, so that term.StyleFor sees through the prompter.
func (p *prompter) Style() term.Style { return term.StyleFor(p.err) }

func (p *prompter) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *prompter) ask(ctx context.Context, path string, q *engine.Question) (any, error) {
	if answer, given := p.answers[path]; given {
		p.locked(func() { p.used[path] = true })
		value, err := q.Output.Parse(answer)
		if err != nil && q.Output.IsBool() {
			err = fmt.Errorf("%q is neither yes nor no", answer)
		}
		if err != nil {
			p.locked(func() { p.missing[path] = answerSyntax(q.Output) })
			return nil, fmt.Errorf("%w, as --answer %s does not fit: %w", engine.ErrPaused, path, err)
		}
		return value, nil
	}
	if p.askClient != nil {
		if answer, given := p.askClient(ctx, q); given || ctx.Err() != nil {
			return answer, ctx.Err()
		}
		if path == "" { // a grant, which is refused, and for which a resume takes no --answer
			return nil, engine.ErrPaused
		}
	}
	if p.interactive {
		if value, err := p.askAtTerminal(ctx, q); err == nil || ctx.Err() != nil {
			return value, err
		}
	}
	p.locked(func() { p.missing[path] = answerSyntax(q.Output) })
	return nil, fmt.Errorf("%w for an answer: %s", engine.ErrPaused, q.Text)
}

func (p *prompter) askAtTerminal(ctx context.Context, q *engine.Question) (any, error) {
	select {
	case p.asking <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p.locked(func() { p.heldOutput = &bytes.Buffer{} })
	defer p.locked(func() {
		_, _ = io.Copy(p.err, p.heldOutput) // it is only progress
		p.heldOutput = nil
		<-p.asking
	})
	fmt.Fprintln(p.err, p.Style().Bold(term.Clean(q.Text)))
	for {
		line, err := p.read(ctx, live.Prompt{Label: strings.TrimPrefix(term.Line(answerSyntax(q.Output)), anyText) + "> ", Answers: validAnswers(q.Output)})
		if err != nil {
			return nil, err
		}
		if value, err := q.Output.Parse(expandChoice(line, q.Output.Choices())); err == nil {
			return value, nil
		}
		fmt.Fprintln(p.err, "That is none of the answers.")
	}
}

// expandChoice returns the one choice that starts with what was typed, or else what was typed.
func expandChoice(line string, choices []string) string {
	start := strings.ToLower(strings.TrimSpace(line))
	matching := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !strings.HasPrefix(strings.ToLower(choice), start) })
	if start != "" && len(matching) == 1 {
		return matching[0]
	}
	return line
}

// read returns what the user enters at a prompt, or else the next line of the input.
func (p *prompter) read(ctx context.Context, prompt live.Prompt) (string, error) {
	if p.view != nil {
		return p.view.Read(ctx, prompt)
	}
	if p.interactive {
		fmt.Fprint(p.err, prompt.Label)
	}
	line, err := p.readLine(ctx)
	if err != nil && p.interactive {
		fmt.Fprintln(p.err)
	}
	return line, err
}

type inputLine struct {
	line string
	err  error
}

// readLine gives up when ctx ends. A read cannot be cancelled, so the next question gets its line.
func (p *prompter) readLine(ctx context.Context) (string, error) {
	if p.reading == nil {
		p.reading = make(chan inputLine, 1)
		go func(into chan<- inputLine) {
			line, err := p.lines.ReadString('\n')
			if line != "" && !p.interactive {
				err = nil // a file's last line may lack its newline
			}
			into <- inputLine{strings.TrimRight(line, "\r\n"), err}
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

const anyText = "TEXT"

// validAnswers lists all that a question takes, or nothing if it takes any text.
func validAnswers(t *engine.Shape) []string {
	if t.IsBool() {
		return []string{"yes", "no"}
	}
	return t.Choices()
}

func answerSyntax(t *engine.Shape) string { return cmp.Or(strings.Join(validAnswers(t), "|"), anyText) }

// missingAnswers returns the flags that would answer the questions that paused the run.
func (p *prompter) missingAnswers() string {
	var flags strings.Builder
	for _, path := range slices.Sorted(maps.Keys(p.missing)) {
		flags.WriteString(" --answer " + shellWord(path+"="+p.missing[path]))
	}
	return flags.String()
}

// unusedAnswers lists the paths of the answers that no question took.
func (p *prompter) unusedAnswers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.answers)), func(path string) bool { return p.used[path] })
}
