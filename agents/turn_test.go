package agents

import (
	"testing"

	"skillrun/internal/harness/model/scripted"
)

func TestAPlainSkillHasTurnsForALongPlan(t *testing.T) {
	for skill, reason := range map[string]string{"Do it.": "", "---\ncontext: fork\n---\nDo it.": "ran out of turns"} {
		turns := 0
		result := run(t, skill, Config{Model: "scripted"}, nil, func(scripted.Request) scripted.Answer {
			if turns++; turns == defaultTurns {
				return scripted.Answer{Text: "Done."}
			}
			return scripted.Call("Glob", `{"pattern": "*"}`)
		})
		wantShortfall(t, result, reason)
	}
}
