package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"skillrun/internal/sys/secret"
)

// A Launch is a sub-agent about to start.
type Launch struct {
	AgentID, AgentName string
	Prompt             string
	Dir                string      // the workspace
	Keys               secret.Keys // which a hook does not inherit
}

// Matches reports whether the hook is meant for a launch. A built-in agent answers to our name for it, and
// to that of the program which the hook was written for.
func (h Hook) Matches(l Launch) bool {
	return h.Event == BeforeLaunch && (h.matches(snowFields(l)) || h.matches(snowFields(h.dialect.translate(l))))
}

// translate gives a built-in agent the name that it has in the dialect's program.
func (d *dialect) translate(l Launch) Launch {
	if builtin, ok := d.builtins[l.AgentID]; ok {
		l.AgentID, l.AgentName = builtin.id, builtin.name
	}
	return l
}

// Run returns the prompt that the agent is to start with. If the hook fails, that is the launch's, unchanged.
func (h Hook) Run(ctx context.Context, l Launch) (prompt string, err error) {
	out, err := h.runForLaunch(ctx, h.dialect.translate(l))
	if err != nil {
		return l.Prompt, fmt.Errorf("the hook %q in %s failed: %w", h.Command, h.File, err)
	}
	if h.dialect == snow && strings.TrimSpace(out.Prompt) != "" {
		return out.Prompt, nil
	}
	if added := strings.TrimSpace(cmp.Or(out.AdditionalContext, out.HookSpecificOutput.AdditionalContext)); added != "" {
		return added + "\n\n" + l.Prompt, nil
	}
	return l.Prompt, nil
}

// launchOutput is the JSON that a hook prints before a launch, in either dialect.
type launchOutput struct {
	Prompt, AdditionalContext string
	HookSpecificOutput        struct{ AdditionalContext string }
}

func (h Hook) runForLaunch(ctx context.Context, l Launch) (out launchOutput, err error) {
	if h.Command == "" {
		if json.Unmarshal([]byte(h.text), &out) != nil || out == (launchOutput{}) {
			out = launchOutput{AdditionalContext: h.text}
		}
		return out, nil
	}
	result, err := h.runCommand(ctx, l.Dir, l.Keys, h.dialect.launchInput(l))
	if err != nil || result.Code != 0 {
		return out, cmp.Or(err, exitError(result))
	}
	_, err = decodeOutput(result, &out)
	return out, err
}
