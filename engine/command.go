package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/script"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/plaintext"
)

func (sc scope) command(command *ir.Command) (*Command, error) {
	if sc.scratch == "" && strings.Contains(command.Source, "SKILLRUN_SCRATCH") { // the shell would put nothing in its place
		return nil, errNoScratch
	}
	fill := command.Fill
	if sc.worktree != nil && command.InWorktree != nil {
		fill = command.InWorktree.Fill
	}
	script, values, err := fill(sc.lookup)
	dir, dirErr := command.Dir.Render(sc.lookup)
	filled := &Command{Source: command.Source, Script: script, Values: values, Dir: dir}
	for _, variable := range command.Env {
		value, valueErr := variable.Value.Render(sc.lookup)
		filled.Env, err = append(filled.Env, variable.Name+"="+value), cmp.Or(err, valueErr)
	}
	return filled, cmp.Or(err, dirErr)
}

func (s *Scheduler) run(n *node, sc scope, then func(stepResult)) error {
	command, err := sc.command(n.step.Command)
	if err != nil {
		return err
	}
	if len(command.Values) > 0 {
		s.emit(Event{Kind: Filled, Path: n.path, Value: script.Filled(command.Script, command.Values)})
	}
	s.submit(n, sc, &Task{Command: command}, func(r stepResult) {
		if r.status == OK {
			if r.value, err = commandResult(r.value, n.step.Command, n.step.Output); err != nil {
				r = n.failed(err)
			}
		}
		then(r)
	})
	return nil
}

// inline runs the commands in a step's text, one after another, and calls next with a scope that has
// what they printed. If a command fails, or next does, it calls failed.
func (s *Scheduler) inline(n *node, sc scope, commands []*ir.Command, failed func(stepResult), next func(scope) error) {
	i := len(sc.inline)
	if i == len(commands) {
		if err := next(sc); err != nil {
			failed(n.failed(err))
		}
		return
	}
	command, err := sc.command(commands[i])
	if err != nil {
		failed(n.failed(err))
		return
	}
	command.Inline = true
	s.submit(n, sc, &Task{Path: ir.InlinePath(n.path, i+1), Command: command}, func(r stepResult) {
		if r.status == Skipped { // the step goes on, as if the command had printed nothing
			r = succeeded(map[string]any{"code": 0})
		}
		if r.status != OK {
			failed(r)
			return
		}
		printed, err := commandResult(r.value, commands[i], nil)
		if err != nil {
			failed(n.failed(fmt.Errorf("!`%s`: %w", command.Source, err)))
			return
		}
		sc.inline = append(slices.Clip(sc.inline), shape.Text(printed))
		s.queue(n.order, func() {
			if s.halted != nil {
				failed(stepResult{status: Blocked})
				return
			}
			s.inline(n, sc, commands, failed, next)
		})
	})
}

// commandResult turns a command's exit code and output into the value that its format asks for.
func commandResult(value any, command *ir.Command, output *shape.Type) (any, error) {
	status, _ := value.(map[string]any)
	stdout, _ := status["stdout"].(string)
	stderr, _ := status["stderr"].(string)
	stdout, stderr = withoutLastNewline(stdout), withoutLastNewline(stderr)
	switch {
	case command.Format == ir.Status:
		return map[string]any{"code": status["code"], "stdout": stdout, "stderr": stderr}, nil
	case status["code"] != 0 && (status["code"] != 1 || !command.Searches):
		return nil, exitError(status["code"], stdout, stderr)
	case command.Format == ir.Stdout:
		return stdout, nil
	case command.Format == ir.Lines:
		lines := []any{}
		for line := range strings.Lines(stdout) {
			lines = append(lines, withoutLastNewline(line))
		}
		return lines, nil
	}
	parsed, err := shape.ParseJSON(stdout)
	if _, quoted := parsed.(string); output.Kind == shape.KindString && !quoted {
		return stdout, nil
	} else if err != nil {
		return nil, fmt.Errorf("the command's output is not the JSON that `output` asks for: %w", err)
	}
	return parsed, nil
}

func withoutLastNewline(text string) string {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

// exitError quotes the end of what a failed command printed, where the reason usually is.
func exitError(code any, stdout, stderr string) error {
	const maxLines, maxBytes = 10, 2000
	message := fmt.Sprintf("the command exited with code %v", code)
	if printed := cmp.Or(strings.TrimSpace(stderr), strings.TrimSpace(stdout)); printed != "" {
		printed = plaintext.Escape(printed[max(0, len(printed)-2*maxBytes):])
		lines := strings.Split(strings.ToValidUTF8(printed[max(0, len(printed)-maxBytes):], ""), "\n") // the cut may split a character
		message += ": " + strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
	}
	return errors.New(message)
}
