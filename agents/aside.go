package agents

import (
	"errors"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/lazy"
)

// An aside is what an agent wrote beside its latest calls. That may be narration, or else the
// answer, to which the agent then only points. Their words cannot tell, so the agent is asked.
type aside struct {
	text string
	// idle says that its calls since then told it nothing new.
	idle  bool
	asked bool
}

const longestPointer, shortestReport, shortestIdleReport = 400, 400, 100 // bytes

var errPointer = errors.New("it only pointed to an answer that it never gave")

const wholeAnswer = "Only your last message is read, and nothing that you wrote before it. " +
	"Give your whole answer now. If that message was all of it, repeat it as it is."

// pointer matches an answer that says nothing but where the answer is.
var pointer = lazy.Regexp(`^(?i)(?:done\W+)?(?:please )?(?:(?:(?:see|refer to)(?: \w+){0,4}|as \w+|` +
	`(?:the|my)(?: \w+)? (?:answer|report|summary|review|analysis|results?|findings) (?:is|are)(?: \w+)?) above|` +
	`(?:see|refer to) my (?:previous|last|earlier) \w+)\W*$`)

// note takes a reply that called tools.
func (a *aside) note(reply model.Message) {
	text := strings.TrimSpace(model.WithoutThoughts(reply.Content))
	idle := !slices.ContainsFunc(reply.Calls, func(call model.Call) bool {
		return call.Name != "TodoWrite" && !slices.Contains(toolname.Resolve(call.Name), "TodoWrite")
	})
	if !idle || len(text) > len(a.text) {
		a.text, a.idle = text, idle
	}
}

// mayHoldAnswer reports whether the aside could be what a pointer means. Beside real work, a short one is narration.
func (a *aside) mayHoldAnswer() bool {
	return a.idle && a.text != "" || len(a.text) > shortestIdleReport
}

// outweighs reports whether an answer is so much shorter than the aside that it may only point to it.
func (a *aside) outweighs(answer string) bool {
	if len(answer) > longestPointer {
		return false
	}
	return pointer().MatchString(answer) || a.idle && len(a.text) > max(shortestIdleReport, 2*len(answer)) || len(a.text) > max(shortestReport, 3*len(answer))
}

// settle returns the answer that stands once the agent has been asked. What it wrote when its work
// was done is kept before a short one, unless that is a bare value, such as a number or a name.
func (a *aside) settle(answer string) string {
	bare := !strings.ContainsAny(answer, " \n") && strings.TrimRight(answer, ".!。！") == answer && strings.Contains(a.text, answer)
	if pointer().MatchString(answer) || a.idle && a.outweighs(answer) && !bare {
		return paragraphs(a.text, answer)
	}
	return answer
}
