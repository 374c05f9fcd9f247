package wire

import (
	"errors"
	"fmt"
	"strings"
)

// The limits of one answer.
const (
	MaxAnswer = 8 << 20       // bytes of text, reasoning and calls
	MaxCalls  = 1000          // tool calls
	MaxEvent  = 2 * MaxAnswer // bytes in one event, which may hold a whole answer that JSON's escapes make longer
	MaxValues = 100_000       // JSON values in one event
)

// ErrWebPage says that the server answered with HTML.
var ErrWebPage = errors.New("answered with a web page")

// A ServerError is the JSON of an error that a server sent after it had reported success.
type ServerError string

func (ServerError) Error() string { return "the server sent an error" }

// An AnswerError says why an answer cannot be used.
type AnswerError struct {
	What      string // what the model did, as the rest of a sentence that begins with its name
	Detail    string // the server's own words, which may hold credentials
	Transient bool   // another try may succeed
}

func (e *AnswerError) Error() string { return e.What }

// Declined is the error for a model's refusal to answer.
func Declined(reason string) error { return &AnswerError{What: "declined to answer", Detail: reason} }

// TooLarge is the error for something that has more bytes than its limit.
func TooLarge(what string, limit int) error {
	return &AnswerError{What: fmt.Sprintf("sent %s past the limit of %d MiB", what, limit>>20)}
}

// CheckSize returns an error if an answer is past a limit. Its size is the bytes of its text, reasoning and calls.
func CheckSize(size, calls int) error {
	switch {
	case size > MaxAnswer:
		return TooLarge("an answer", MaxAnswer)
	case calls > MaxCalls:
		return &AnswerError{What: fmt.Sprintf("sent an answer past the limit of %d tool calls", MaxCalls)}
	}
	return nil
}

// CheckFinish returns nil if a finish reason marks a whole answer.
func CheckFinish(reason string) error {
	class, _, _ := strings.Cut(strings.ToLower(reason), ":") // Gemini adds its own reason, as in "content_filter: RECITATION"
	switch class {
	case "stop", "tool_calls", "tool_call", "function_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token":
		return nil
	case "length", "max_tokens", "max_output_tokens", "model_length":
		return &AnswerError{What: "was cut off at its length limit: ask for a shorter answer, or raise the profile's max_output, or the server's output limit or context size"}
	case "content_filter", "recitation", "safety", "prohibited_content":
		return &AnswerError{What: "had its answer withheld by the provider's content filter", Detail: "finish reason " + reason}
	case "function_call_filter", "malformed_function_call":
		return &AnswerError{Transient: true, What: "keeps writing tool calls that its server cannot read", Detail: "finish reason " + reason}
	}
	return &AnswerError{Transient: true, What: "stopped without finishing its answer", Detail: "finish reason " + reason}
}
