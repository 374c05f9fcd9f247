package agents

import (
	"errors"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/text/lazy"
)

// An interimText is what an agent wrote along with its latest tool calls. That may be narration, or the real answer,
// to which its last message then only refers ("See above."). The words alone cannot show which, so the agent is asked.
type interimText struct {
	text string
	// idle says that the agent has only updated its to-do list since, and so has learned nothing new.
	idle bool
	// asked says that the agent has been asked for its whole answer.
	asked bool
}

const maxReference, minReport, minIdleReport = 400, 400, 100 // bytes

var errSeeAbove = errors.New("it only pointed to an answer that it never gave")

const askForWholeAnswer = "Only your last message is read, and nothing that you wrote before it. " +
	"Give your whole answer now. If that message was all of it, repeat it as it is."

// seeAbove matches an answer that says nothing but where the answer is.
var seeAbove = lazy.Regexp(`^(?i)(?:done\W+)?(?:please )?(?:(?:(?:see|refer to)(?: \w+){0,4}|as \w+|` +
	`(?:the|my)(?: \w+)? (?:answer|report|summary|review|analysis|results?|findings) (?:is|are)(?: \w+)?) above|` +
	`(?:see|refer to) my (?:previous|last|earlier) \w+)\W*$`)

// record keeps the text of a reply that called tools.
func (t *interimText) record(reply model.Message) {
	text := strings.TrimSpace(model.WithoutThoughts(reply.Content))
	idle := !slices.ContainsFunc(reply.Calls, func(call model.Call) bool { return call.Name != "TodoWrite" })
	if !idle || len(text) > len(t.text) {
		t.text, t.idle = text, idle
	}
}

// mayHoldAnswer reports whether the text could be what "See above." means. Beside real work, a short text is only narration.
func (t *interimText) mayHoldAnswer() bool {
	return t.idle && t.text != "" || len(t.text) > minIdleReport
}

// overshadows reports whether an answer is so much shorter than the text that it may only point to it.
func (t *interimText) overshadows(answer string) bool {
	if len(answer) > maxReference {
		return false
	}
	return seeAbove().MatchString(answer) || t.idle && len(t.text) > max(minIdleReport, 2*len(answer)) || len(t.text) > max(minReport, 3*len(answer))
}

// finalAnswer returns the step's result. It puts the interim text before an answer that only refers to it,
// or that is far shorter although no work came between, unless that is a bare value such as a number or a name.
func (t *interimText) finalAnswer(answer string) string {
	bare := !strings.ContainsAny(answer, " \n") && strings.TrimRight(answer, ".!。！") == answer && strings.Contains(t.text, answer)
	if seeAbove().MatchString(answer) || t.idle && t.overshadows(answer) && !bare {
		return paragraphs(t.text, answer)
	}
	return answer
}
