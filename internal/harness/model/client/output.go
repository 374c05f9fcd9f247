package client

import (
	"cmp"

	"skillrun/internal/harness/model/anthropic"
)

// An outputLimit is the most tokens that a request allows its answer. The Messages API requires one, and refuses
// it if it is more than the model can write, or than the prompt leaves of the context.
type outputLimit struct {
	tokens     int
	guessed    bool // the user has not chosen it, so it may be lowered
	overModels bool // an earlier one was too high whatever the prompt
}

func (c *Client) newOutputLimit() outputLimit {
	if e := c.endpoint; e.API == "anthropic" && e.MaxOutput == 0 {
		return outputLimit{tokens: cmp.Or(int(c.maxOutput.Load()), anthropic.MaxTokens(e)), guessed: true}
	}
	return outputLimit{tokens: c.endpoint.MaxOutput}
}

// lower halves the limit if that may cure a failure, and reports whether it did.
func (l *outputLimit) lower(f *failure) bool {
	const minTokens = 8000 // an answer and its thinking need that much
	if !l.guessed || l.tokens/2 < minTokens || f.kind != refused && f.kind != tooLong || !f.mentions("max_tokens") {
		return false
	}
	l.tokens, l.overModels = l.tokens/2, f.kind == refused
	return true
}
