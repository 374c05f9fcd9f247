// Package live is the part of a terminal that changes while a run goes on: the steps under
// way, the open question and the line that is being typed. It lies below the ordinary
// output, which stays in the scrollback.
//
// Observing an event and writing text only record it, and a ticker draws what has been
// recorded, so a run never waits for the terminal. A run that ends quickly never takes the
// terminal at all.
package live

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"skillrun/engine"
	"skillrun/internal/harness/steering"
	"skillrun/internal/text/term"
	"skillrun/planner"
)

const (
	// showDelay is how long a run may take before it is shown.
	showDelay = 250 * time.Millisecond
	// maxBytesPerFrame is about how many bytes of text a frame prints, so that a flood cannot hold up Close.
	maxBytesPerFrame = 8 << 10
)

// A View shares a terminal between text that stays and a frame that changes. It is safe for concurrent use.
type View struct {
	keys   *os.File
	screen *screen

	control sync.Mutex    // held while taking the terminal, printing to it and giving it back
	program *tea.Program  // nil until it has the terminal
	ended   chan struct{} // closed when the program has given it back
	closed  bool

	mu        sync.Mutex
	run       *watchedRun
	buffering bool // text goes into buffer until the next frame
	buffer    bytes.Buffer
}

// A Run is what a view shows and steers.
type Run struct {
	Plan *planner.Plan
	Mail *steering.Mailbox // nil if its agents take no messages
	// Abort is called for a second Ctrl-C, once the terminal is restored.
	Abort func()
}

type watchedRun struct {
	Run
	*tree
	stop     context.CancelFunc
	stopping bool // only the model touches it
}

// New returns a view, which must be closed, on streams for which [Possible] is true.
func New(keys, display *os.File) *View {
	return &View{keys: keys, screen: &screen{File: display}, ended: make(chan struct{})}
}

// Style is that of the terminal as it is now.
func (v *View) Style() term.Style { return term.StyleFor(v.screen.File) }

// Write puts lines above the frame.
func (v *View) Write(text []byte) (int, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.buffering {
		return v.buffer.Write(text)
	}
	return v.screen.File.Write(text)
}

// Watch shows a run until end is called, which returns a line for each top-level step that ran.
// Ctrl-C ends the context that it returns.
func (v *View) Watch(ctx context.Context, run Run) (_ context.Context, observe func(engine.Event), end func() string) {
	ctx, stop := context.WithCancel(ctx)
	w := &watchedRun{Run: run, stop: stop, tree: newTree(run.Plan, time.Now())}
	v.locked(func() { v.run = w })
	timer := time.AfterFunc(showDelay, func() { v.open() })
	observe = func(e engine.Event) { v.locked(func() { w.observe(e) }) }
	return ctx, observe, func() string {
		stop()
		timer.Stop()
		v.locked(func() { v.run = nil })
		return strings.Join(append(w.summary(v.Style()), ""), "\n")
	}
}

func (v *View) locked(do func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	do()
}

// Read returns what the person enters, or io.EOF for Ctrl-D. One prompt is open at a time.
func (v *View) Read(ctx context.Context, prompt Prompt) (string, error) {
	p := v.open()
	if p == nil {
		return "", io.EOF
	}
	r := &promptRequest{Prompt: prompt, entered: make(chan string, 1)}
	for more := true; more && ctx.Err() == nil; {
		more = v.print() // the text that the question is about must be printed before it
	}
	p.Send(r)
	select {
	case text, ok := <-r.entered:
		if ok {
			return text, nil
		}
	case <-v.ended:
	case <-ctx.Done():
		p.Send(promptCancelled{})
	}
	return "", cmp.Or(ctx.Err(), io.EOF)
}

// open takes the terminal, unless the view has it already or is closed.
func (v *View) open() *tea.Program {
	v.control.Lock()
	defer v.control.Unlock()
	if v.program != nil || v.closed || !inForeground(v.keys) {
		return v.program
	}
	v.locked(func() { v.buffering = true })
	v.program = tea.NewProgram(&model{view: v, line: newEditor()},
		tea.WithInput(v.keys), tea.WithOutput(v.screen), tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	go func() {
		defer close(v.ended)
		_, err := v.program.Run()
		v.stopBuffering()
		if err != nil {
			fmt.Fprintln(v, "The live view has ended:", term.Line(err.Error()))
		}
	}()
	go v.animate()
	return v.program
}

func (v *View) animate() {
	for frames := time.Tick(frameTime); ; {
		select {
		case <-frames:
			v.print()
		case <-v.ended:
			return
		}
	}
}

// print brings the frame up to date, moves buffered text above it, and reports whether there was any.
func (v *View) print() bool {
	v.control.Lock()
	defer v.control.Unlock()
	if v.closed {
		return false
	}
	v.program.Send(nextFrame{})
	var text string
	v.locked(func() {
		text = string(v.buffer.Next(maxBytesPerFrame))
		rest, _ := v.buffer.ReadString('\n') // of the line, if there is any
		text += rest
	})
	if text == "" {
		return false
	}
	// Bubble Tea can insert only as many rows at once as fit on the screen beside the frame.
	width, height := v.screen.size()
	text = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\t", "    ")
	for rows := range slices.Chunk(strings.Split(ansi.Hardwrap(text, width, true), "\n"), max(1, height-frameHeight(height))) {
		v.program.Println(ansi.ResetStyle + strings.Join(rows, "\n")) // an empty text would be dropped
	}
	return true
}

// stopBuffering lets text go straight to the terminal again.
func (v *View) stopBuffering() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.buffering = false
	_, _ = v.buffer.WriteTo(v.screen.File) // it is only progress
	_, _ = v.screen.WriteString(ansi.ShowCursor)
}

// Close removes the frame and restores the terminal. Text may still be written, and it may be called again.
func (v *View) Close() {
	v.control.Lock()
	defer v.control.Unlock()
	v.closed = true
	if v.program != nil {
		v.program.Send(closing{})
		<-v.ended
	}
}
