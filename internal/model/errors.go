package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// ErrContextFull matches the error for a request that is too long for the model.
// Only a shorter one can succeed.
var ErrContextFull = errors.New("the conversation is too long for the model")

// ErrUnusable matches the error for an answer that came, and is paid for, but cannot be
// used: it was cut off at a length limit, withheld or declined.
var ErrUnusable = errors.New("the model's answer cannot be used")

// Fatal reports whether err would fail every other call to its endpoint too, so
// that a run should stop instead of failing its steps one by one.
func Fatal(err error) bool {
	v, ok := errors.AsType[*verdict](err)
	return ok && v.kind >= throttled
}

// A verdict is the error that callers get when a failure will not be retried.
type verdict struct {
	kind kind
	text string
}

func (v *verdict) Error() string { return v.text }

func (v *verdict) Is(target error) bool {
	return target == ErrContextFull && v.kind == tooLong || target == ErrUnusable && v.kind == unusable
}

// A kind is what a failure means for its request, and for the run.
type kind int

const (
	refused    kind = iota // this request is no good
	unusable               // its answer is no good
	fussy                  // the server refuses an optional field
	tooLong                // the request does not fit the context
	flaky                  // a server's error, or an answer that broke off
	dropped                // the connection closed before any answer
	stalled                // nothing came for too long
	overloaded             // the server is busy, or still loading

	// The kinds from here on are fatal, once their retries are spent.
	throttled
	unreachable
	insecure
	wrongAddress
	wrongModel
	wrongKey
	noCredit
)

// A failure is a request that got no usable answer. It may hold credentials, and
// leaves the package only through explain.
type failure struct {
	kind   kind
	what   string // what the endpoint did, if its kind does not say it all
	status int
	code   string // the server's names for the error
	detail string // the server's words, or the network's
	wait   time.Duration
}

func (f *failure) Error() string { return "the request failed" }

// mentions reports whether the server used any of the lower-case phrases.
func (f *failure) mentions(phrases ...string) bool {
	said := strings.ToLower(f.code + " " + f.detail)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

// explain words the failure as one sentence: who, what, the evidence and the cure.
func (f *failure) explain(e Endpoint) error {
	var what, cure string
	switch f.kind {
	case refused, fussy:
		what = "refused the request"
	case tooLong:
		what, cure = "has too small a context for this conversation", "give the step less input, or use a model with a larger context"
	case flaky:
		what = "keeps failing"
	case dropped:
		what = "keeps closing the connection"
	case stalled:
		what, cure = fmt.Sprintf("sent nothing for %.0f minutes", stallTimeout.Minutes()), "check the server, or lower --concurrency"
	case overloaded:
		what, cure = "is still too busy to answer", "try again later"
	case throttled:
		what, cure = "is still limiting requests after many tries", "check the account's rate limits, lower --concurrency, or try again later"
	case unreachable:
		what, cure = "cannot be reached", "check that the server is running and that the address is right"
	case insecure:
		what, cure = "cannot be reached securely", "check the server's certificate, and whether its address starts with http:// or https://"
	case wrongAddress:
		what, cure = "does not speak this API", "check the base URL, which often ends in /v1"
	case wrongModel:
		what, cure = "was not found", "check the model's name, and the base URL, which often ends in /v1"
	case wrongKey:
		what, cure = "refused the key", "set "+cmp.Or(e.KeyVariable, "the key")+" to one that may use this model"
		if e.APIKey == "" {
			what, cure = "needs a key", "set "+cmp.Or(e.KeyVariable, "SKILLRUN_API_KEY and pass the address as --base-url")
		}
	case noCredit:
		what, cure = "says that the account's credit or quota is spent", "check its billing, or name another model"
	}

	var evidence []string
	if f.status != 0 {
		evidence = append(evidence, fmt.Sprint("HTTP ", f.status))
	}
	if detail := oneLine(e.redact(f.detail)); detail != "" {
		evidence = append(evidence, detail)
	}
	message := fmt.Sprintf("the model %s %s", e, cmp.Or(f.what, what))
	if len(evidence) > 0 {
		message += " (" + strings.Join(evidence, ": ") + ")"
	}
	if cure != "" {
		message += ": " + cure
	}
	return &verdict{f.kind, message}
}

// oneLine makes a stranger's text short and safe to print.
func oneLine(text string) string {
	const limit = 400
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}

func tooLarge() error {
	return &failure{kind: unusable, what: fmt.Sprintf("sent an answer past the limit of %d MiB, or of %d tool calls", maxAnswer>>20, maxCalls)}
}

func broken(err error) error {
	return &failure{kind: flaky, what: "sent a broken answer", detail: err.Error()}
}

func declined(reason string) error {
	return &failure{kind: unusable, what: "declined to answer", detail: reason}
}
