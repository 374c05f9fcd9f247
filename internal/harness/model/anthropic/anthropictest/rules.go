package anthropictest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

const (
	maxMarks  = 4
	maxOutput = 64_000 // the lowest limit among the current models
)

var identifier = lazy.Regexp(`^[a-zA-Z0-9_-]{1,128}$`)

// check returns the first rule that a request breaks.
func (r *request) check(header http.Header) error {
	switch {
	case header.Get("Anthropic-Version") != "2023-06-01":
		return errors.New("the header anthropic-version is required")
	case r.Model == "" || !r.Stream:
		return errors.New("this endpoint wants a model, and only streams")
	case r.MaxTokens < 1 || r.MaxTokens > maxOutput:
		return fmt.Errorf("max_tokens: %d is not between 1 and %d", r.MaxTokens, maxOutput)
	case !slices.Contains([]string{"", "low", "medium", "high", "xhigh", "max"}, r.OutputConfig.Effort):
		return errors.New("output_config.effort: not a level")
	case !slices.Contains([]string{"", "auto", "none"}, r.ToolChoice.Type):
		return errors.New("tool_choice: this model cannot be forced to use a tool")
	case r.ToolChoice.Type != "" && len(r.Tools) == 0:
		return errors.New("tool_choice: needs tools")
	case len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != "user":
		return errors.New("messages: the conversation must end with a user message")
	case len(r.marks()) > maxMarks:
		return fmt.Errorf("at most %d blocks may have cache_control", maxMarks)
	}
	return cmp.Or(r.checkBlocks(), r.checkTurns(), r.checkThinking())
}

func (r *request) checkBlocks() error {
	types := map[string][]string{"tools": {"", "custom"}, "system": {"text"}, "user": {"text", "tool_result"}, "assistant": {"text", "thinking", "tool_use"}}
	taken := map[string]bool{}
	for _, b := range r.prompt() {
		var schema struct{ Type string }
		name := cmp.Or(b.ID, b.Name) // of a call or a tool
		switch {
		case !slices.Contains(types[b.role], b.Type):
			return fmt.Errorf("%s: no place for a block of type %q", b.role, b.Type)
		case slices.ContainsFunc(append(content{b}, b.Content...), func(b block) bool { return b.Type == "text" && strings.TrimSpace(b.Text) == "" }):
			return errors.New("text content blocks must contain non-whitespace text")
		case b.Mark != nil && (b.Mark.Type != "ephemeral" || b.Type == "thinking"):
			return errors.New("cache_control: must be ephemeral, and not on a thinking block")
		case b.Type == "thinking" && b.Thinking == nil:
			return errors.New("thinking: field required")
		case b.Type == "tool_use" && !strings.HasPrefix(string(b.Input), "{"):
			return errors.New("tool_use.input: must be an object")
		case b.role == "tools" && (json.Unmarshal(b.Schema, &schema) != nil || schema.Type != "object"):
			return errors.New("input_schema.type: must be object")
		case (b.role == "tools" || b.Type == "tool_use") && (taken[name] || !identifier().MatchString(name)):
			return fmt.Errorf("%q: ids and names must be unique, and match %s", name, identifier())
		}
		taken[name] = true
	}
	return nil
}

// checkTurns wants each turn to have content, and to begin with the results of all calls in the turn before it.
func (r *request) checkTurns() error {
	var open []string
	for i, t := range r.Messages {
		switch {
		case t.Role != "user" && t.Role != "assistant":
			return fmt.Errorf("messages.%d: unexpected role %q", i, t.Role)
		case len(t.Content) == 0:
			return fmt.Errorf("messages.%d: all messages must have non-empty content", i)
		case t.Content[len(t.Content)-1].Type == "thinking":
			return fmt.Errorf("messages.%d: the final block of a message cannot be `thinking`", i)
		}
		var calls []string
		for _, b := range t.Content {
			switch at := slices.Index(open, b.ToolUseID); {
			case b.Type == "tool_result" && at < 0:
				return fmt.Errorf("messages.%d: the `tool_result` for %q has no `tool_use` in the previous message", i, b.ToolUseID)
			case b.Type == "tool_result":
				open = slices.Delete(open, at, at+1)
			case len(open) > 0:
				return fmt.Errorf("messages.%d: `tool_result` blocks must come first", i)
			case b.Type == "tool_use":
				calls = append(calls, b.ID)
			}
		}
		if len(open) > 0 {
			return fmt.Errorf("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %v", i, open)
		}
		open = calls
	}
	return nil
}

// chain returns the hash of a prefix with one more block. Cache marks are no part of it.
func chain(prefix string, b block) string {
	b.Mark = nil
	data, _ := json.Marshal(b) // it was decoded from JSON
	return digest(prefix + b.role + string(data))
}

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// A position is what a thinking block is bound to: all other kinds of blocks before it, and the last thinking block.
type position struct{ prefix, previous string }

func (p position) after(b block) position {
	if b.Type == "thinking" {
		return position{p.prefix, digest(b.Signature)}
	}
	return position{chain(p.prefix, b), p.previous}
}

func (p position) signature(thinking string) string { return digest(p.prefix+thinking) + p.previous }

// sign returns the signature of the thinking block with which the answer begins.
func (r *request) sign(thinking string) string {
	var p position
	for _, b := range r.prompt() {
		p = p.after(b)
	}
	return p.signature(thinking)
}

// checkThinking wants nothing changed before a thinking block. The oldest such blocks may be left out, but none between two others.
func (r *request) checkThinking() error {
	var p position
	for _, b := range r.prompt() {
		if b.Type == "thinking" {
			want := p.signature(*cmp.Or(b.Thinking, new("")))
			if b.Signature != want && (p.previous != "" || !strings.HasPrefix(b.Signature, want)) {
				return errors.New("invalid `signature` in `thinking` block. The block is bound to a different conversation")
			}
		}
		p = p.after(b)
	}
	return nil
}
