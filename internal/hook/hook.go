// Package hook runs the hooks that come before a sub-agent starts: Snow CLI's beforeSubAgentStart and
// Claude Code's SubagentStart.
//
// Loading runs nothing. A hook can change the task but never stop the launch. It inherits no model or forge
// key, and the task reaches it only on its standard input.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"skillrun/internal/jsonfile"
	"skillrun/internal/shell"
)

const (
	maxOutput = 1 << 20
	maxStderr = 1 << 10
)

// A Hook is one action of a hook file.
type Hook struct {
	Project bool // it comes from a repository, not from the user's home
	File    string
	Command string // empty if the hook only adds a fixed text
	// ReplacedBy is the project's file that takes the place of this hook of the user's, if the project's hooks may run.
	ReplacedBy string

	dialect *dialect
	text    string
	dir     string // the project's folder that holds the file
	timeout time.Duration
	matcher string
	matches func(Launch) bool
}

// A Launch is a sub-agent about to start.
type Launch struct {
	AgentID, AgentName string
	Prompt             string
	Dir                string // the workspace
}

// Matches reports whether the hook is meant for a launch. A built-in agent answers to our name for it, and
// to that of the program which the hook was written for.
func (h Hook) Matches(l Launch) bool { return h.matches(l) || h.matches(h.dialect.rename(l)) }

// Run returns the prompt that the agent is to start with. If the hook fails, that is the launch's, unchanged.
func (h Hook) Run(ctx context.Context, l Launch) (prompt string, err error) {
	a, err := h.ask(ctx, h.dialect.rename(l))
	if err != nil {
		return l.Prompt, fmt.Errorf("the hook %q in %s failed: %w", h.Command, h.File, err)
	}
	if h.dialect == snow && strings.TrimSpace(a.Prompt) != "" {
		return a.Prompt, nil
	}
	if added := strings.TrimSpace(cmp.Or(a.AdditionalContext, a.HookSpecificOutput.AdditionalContext)); added != "" {
		return added + "\n\n" + l.Prompt, nil
	}
	return l.Prompt, nil
}

type answer struct {
	Prompt, AdditionalContext string
	HookSpecificOutput        struct{ AdditionalContext string }
}

func (h Hook) ask(ctx context.Context, l Launch) (a answer, err error) {
	if h.Command == "" {
		if json.Unmarshal([]byte(h.text), &a) != nil || a == (answer{}) {
			a = answer{AdditionalContext: h.text}
		}
		return a, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, h.timeout, fmt.Errorf("it took longer than %v; its \"timeout\" is in %s", h.timeout, h.dialect.unitName))
	defer cancel()
	dir := cmp.Or(h.dir, l.Dir)
	out, err := shell.Run(ctx, shell.Command{
		Script: h.Command, Dir: dir, Env: []string{"CLAUDE_PROJECT_DIR=" + dir, "SNOW_CWD=" + l.Dir},
		Stdin: h.dialect.input(l), MaxOutput: maxOutput,
	})
	if err != nil {
		return a, err
	}
	if out.Code != 0 {
		last := strings.TrimSpace(strings.ToValidUTF8(out.Stderr[max(len(out.Stderr)-maxStderr, 0):], ""))
		return a, errors.New(strings.TrimSuffix(fmt.Sprintf("it exited with code %d: %s", out.Code, last), ": "))
	}
	// Output that does not try to be JSON is a log.
	if stdout := strings.TrimSpace(strings.TrimPrefix(out.Stdout, "\uFEFF")); strings.HasPrefix(stdout, "{") {
		if err := jsonfile.Decode([]byte(stdout), &a); err != nil {
			return a, fmt.Errorf("its output is not the JSON object of a hook: %w", err)
		}
	}
	return a, nil
}
