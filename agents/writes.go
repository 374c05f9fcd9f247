package agents

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/replay"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/lazy"
)

// A writeLog has the writes that were finished for one step, by all its attempts and their delegates.
// It keeps a retry, or a conversation that starts over, from repeating one unasked: the nth time
// that an attempt makes a call, it gets the output of the nth such write, if there was one.
type writeLog struct {
	step string

	mu     sync.Mutex // also guards the attempts that share the log
	writes []replay.Write
}

// An attempt is one worker's place in its step's log, and the tally of its calls.
type attempt struct {
	log    *writeLog
	name   string         // its path and number, after the name of its caller's attempt
	made   map[string]int // how often it has made each call, with its callers and the delegates that succeeded
	reused bool           // a command of the skill that it is calling was not run again
	told   int            // of the log's writes, how many its model has heard of
	tally  tally
}

// work does the worker's prompt or command as an attempt at its step.
func (w *worker) work(ctx context.Context, do func(context.Context) (any, error)) (any, error) {
	command := w.job.Command
	if command != nil && (!w.job.Writes || !command.Inline && w.caller == nil) {
		return w.command(ctx) // the engine repeats a `run` step only if that step failed
	}
	if err := w.beginAttempt(); err != nil {
		return nil, err
	}
	value, err := do(ctx)
	switch {
	case err != nil:
	case w.caller != nil:
		w.log.mu.Lock()
		defer w.log.mu.Unlock()
		for call, times := range w.made {
			w.caller.made[call] = max(w.caller.made[call], times)
		}
	case command == nil:
		w.logs.Delete(w.job.Path)
	}
	return value, err
}

// beginAttempt opens the step's log, with what other processes have added to it.
func (w *worker) beginAttempt() error {
	w.name = fmt.Sprintf("|%s@%d", w.job.Path, w.job.Attempt)
	if w.caller != nil {
		w.log, w.name = w.caller.log, w.caller.name+w.name
		w.log.mu.Lock()
		defer w.log.mu.Unlock()
		w.made = maps.Clone(w.caller.made)
		return nil
	}
	if w.job.Attempt == 1 { // each turn of a chat has the same path
		w.logs.Delete(w.job.Path)
	}
	log, _ := w.logs.LoadOrStore(w.job.Path, &writeLog{step: w.job.Path})
	w.log, w.made = log.(*writeLog), map[string]int{}
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	more, err := w.Memory.Writes(w.log.step, len(w.log.writes))
	w.log.writes = append(w.log.writes, more...)
	return err
}

// earlier returns the finished write that a call would repeat, or nil. A command
// in a prompt's text also repeats the one in an earlier attempt at that prompt.
func (w *worker) earlier(call string) *replay.Write {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	anyAttempt := w.name[:strings.LastIndexByte(w.name, '@')+1]
	for _, write := range w.log.writes {
		if write.Call == call && (write.Number == w.made[call]+1 || write.Command && strings.HasPrefix(write.By, anyAttempt)) {
			return &write
		}
	}
	return nil
}

// outdatedOutput stands for the output of a command that ran before an edit, such as a run of the tests.
const outdatedOutput = "(The output is left out: files have been edited since, so it may no longer be true.)"

var failedCommand = lazy.Regexp(`\(Exit code [1-9]\d*\.[^\n]*\)$`)

// review judges an earlier call of Bash by what was written after it. Its output is outdated if a file was edited.
// If its last run failed and another write followed, it is no finished write, and failedAt is that run's number.
func (l *writeLog) review(earlier *replay.Write) (outdated bool, failedAt int) {
	if earlier == nil || !strings.HasPrefix(earlier.Summary, "Bash ") {
		return false, 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	after := false
	for i, write := range l.writes {
		if write.Call != earlier.Call {
			outdated = outdated || after && (strings.HasPrefix(write.Summary, "Edit ") || strings.HasPrefix(write.Summary, "Write "))
			continue
		}
		after, failedAt = write.Number >= earlier.Number, 0
		if i < len(l.writes)-1 && failedCommand().MatchString(shape.Text(write.Output)) {
			failedAt = write.Number
		}
	}
	return outdated, failedAt
}

// wrote counts a write as the worker's, and logs it unless it is there.
func (w *worker) wrote(write replay.Write) error {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	w.made[write.Call]++
	write.Number, write.By = w.made[write.Call], w.name
	if slices.ContainsFunc(w.log.writes, func(old replay.Write) bool { return old.Call == write.Call && old.Number == write.Number }) {
		return nil
	}
	w.log.writes = append(w.log.writes, write)
	return w.Memory.Wrote(w.log.step, len(w.log.writes)-1, write)
}

// commandOnce runs a command in a text, or of a skill that a model called, unless an earlier attempt finished it.
func (w *worker) commandOnce(ctx context.Context) (any, error) {
	c := w.job.Command
	call := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q", c.Script, c.Values)))
	if write := w.earlier(call); write != nil {
		w.log.mu.Lock()
		defer w.log.mu.Unlock()
		if write.Number > w.made[call] && w.caller != nil {
			w.made[call], w.caller.reused = write.Number, true
		}
		return write.Output, nil
	}
	value, err := w.command(ctx)
	if status, _ := value.(map[string]any); err == nil && status["code"] == 0 {
		err = w.wrote(replay.Write{Call: call, Summary: "a skill's command: " + c.Source, Output: value, Command: true})
	}
	return value, err
}

// writeOnce returns an action that gives the output of an earlier attempt's write, if it would repeat one.
// Its outcome, be it replayed, goes to done.
func (c *conversation) writeOnce(call model.Call, a action) (_ action, done func(output string, err error) error) {
	write := describeWrite(call)
	earlier := c.earlier(write.Call)
	outdated, failedAt := c.log.review(earlier)
	run, began, finished := a.run, false, false
	a.run = func(ctx context.Context) (output string, err error) {
		switch {
		case failedAt > 0: // it runs again, and is logged after the failure
			c.log.mu.Lock()
			c.made[write.Call] = failedAt
			c.log.mu.Unlock()
		case outdated:
			return replay.DoneBefore + outdatedOutput, nil
		case earlier != nil:
			return replay.DoneBefore + shape.Text(earlier.Output), nil
		}
		began = true
		output, err = run(ctx)
		finished = err == nil
		return output, err
	}
	return a, func(output string, err error) error {
		output = strings.TrimPrefix(output, replay.DoneBefore)
		switch {
		case began && errors.Is(err, engine.ErrTimeout):
			output = "(It was cut off when the step's time was up, and may have taken effect in part or in full.)"
		case err != nil, strings.HasPrefix(output, failedCall) && !finished && (earlier == nil || earlier.Output != output):
			return nil // it did nothing
		}
		write.Output = output
		return c.wrote(write)
	}
}

// describeWrite gives the same Call to calls that differ only in how they are spelled.
func describeWrite(call model.Call) replay.Write {
	name := call.Name
	if meant := toolname.Resolve(name); len(meant) == 1 {
		name = meant[0]
	}
	var arguments map[string]any
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.UseNumber()
	text := call.Arguments
	if decoder.Decode(&arguments) == nil {
		var sorted bytes.Buffer
		encoder := json.NewEncoder(&sorted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(arguments) // it came from JSON
		text = sorted.String()
	}
	if command, ok := arguments["command"].(string); ok && name == "Bash" {
		text = command
	}
	summary := name + " " + strings.TrimSpace(text)
	return replay.Write{Call: fmt.Sprintf("%x", sha256.Sum256([]byte(summary))), Summary: shortLine(summary)}
}

// adopt counts the writes of a plan that the agent called as its own, which a replay of that
// plan has not done. Those of a failed agent stay an earlier attempt's. It returns what the model must know.
func (c *conversation) adopt(number int, succeeded bool) (notice string) {
	c.log.mu.Lock()
	defer c.log.mu.Unlock()
	under := fmt.Sprintf("%s|%s/%d", c.name, c.job.Path, number)
	for _, write := range c.log.writes {
		if (succeeded || write.Command) && (strings.HasPrefix(write.By, under+".") || strings.HasPrefix(write.By, under+"!")) {
			c.made[write.Call] = max(c.made[write.Call], write.Number)
		}
	}
	if c.reused {
		notice = "Commands that an earlier try at this task finished were not run now, and gave their old output. To run them once more, call it again."
	}
	c.reused = false
	return notice
}
